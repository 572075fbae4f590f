"""A SQLAlchemy application's models."""

from datetime import datetime
from decimal import Decimal
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship


class Base(DeclarativeBase):
    pass


class Author(Base):
    __tablename__ = "author"
    __table_args__ = (
        sa.CheckConstraint("fee > 0", name="fee_positive"),
        sa.Index("author_lower_name", sa.text("lower(name::text)"), unique=True),
        {"comment": "People who write"},
    )
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(sa.String(40), comment="As printed")
    email: Mapped[str | None] = mapped_column(sa.Text, unique=True)
    fee: Mapped[Decimal] = mapped_column(sa.Numeric(8, 2), server_default="1.50")
    active: Mapped[bool] = mapped_column(server_default=sa.true())
    token: Mapped[UUID] = mapped_column(server_default=sa.func.gen_random_uuid())
    joined: Mapped[datetime] = mapped_column(sa.DateTime(timezone=True), server_default=sa.func.now())
    posts: Mapped[list["Post"]] = relationship(back_populates="author", order_by="Post.id", passive_deletes=True)


class Post(Base):
    __tablename__ = "post"
    __table_args__ = (
        sa.UniqueConstraint("author_id", "title", name="one_title"),
        sa.Index("post_popular", "author_id", sa.desc("views"), postgresql_where=sa.text("state = 'live'")),
        sa.Index("post_title", "title", postgresql_ops={"title": "varchar_pattern_ops"}, postgresql_include=["views"]),
        sa.Index("post_meta", "meta", postgresql_using="gin"),
    )
    id: Mapped[int] = mapped_column(sa.BigInteger, sa.Identity(start=100, increment=10), primary_key=True)
    author_id: Mapped[int] = mapped_column(
        sa.ForeignKey("author.id", ondelete="CASCADE", deferrable=True, initially="DEFERRED")
    )
    title: Mapped[str] = mapped_column(sa.String(80))
    state: Mapped[str] = mapped_column(sa.Enum("draft", "live", name="post_state"), server_default="draft")
    views: Mapped[int] = mapped_column(server_default="0")
    score: Mapped[int] = mapped_column(sa.Computed("views * 2", persisted=True))
    tags: Mapped[list[str]] = mapped_column(ARRAY(sa.Text), server_default="{}")
    meta: Mapped[dict | None] = mapped_column(JSONB)
    author: Mapped[Author] = relationship(back_populates="posts")
