import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from blog import Base

ENV = """
from alembic import context

with context.config.attributes["engine"].connect() as conn:
    context.configure(conn, target_metadata=context.config.attributes["models"], compare_server_default=True)
    with context.begin_transaction():
        context.run_migrations()
"""


@pytest.fixture
def project(database, tmp_path):
    """An Alembic project whose first, generated revision has been applied, and which has one author."""
    engine = sa.create_engine(database.url("postgresql+psycopg"), poolclass=sa.NullPool)
    config = Config(tmp_path / "alembic.ini", attributes={"engine": engine, "models": Base.metadata})
    command.init(config, str(tmp_path / "migrations"))
    (tmp_path / "migrations" / "env.py").write_text(ENV)
    command.revision(config, autogenerate=True, rev_id="first")
    command.upgrade(config, "head")
    database.run("INSERT INTO author (name) VALUES ('Ann'); INSERT INTO post (author_id, title) VALUES (1, 'One')")
    return config


def revise(project):
    """Changes the models, and generates the revision that follows them."""
    models = project.attributes["models"] = sa.MetaData()
    author, post = (table.to_metadata(models) for table in Base.metadata.sorted_tables)
    sa.Table("topic", models, sa.Column("slug", sa.String(20), primary_key=True))
    post.append_column(sa.Column("topic", sa.String(20)))
    post.append_constraint(sa.ForeignKeyConstraint(["topic"], ["topic.slug"], name="post_topic", ondelete="SET NULL"))
    author.append_column(sa.Column("rank", sa.SmallInteger, nullable=False, server_default="3", index=True))
    author.c.name.type = sa.String(100)
    author.c.name.comment = "In full"
    author.c.fee.type = sa.Numeric(12, 4)
    author.c.joined.nullable = True
    post.append_constraint(sa.UniqueConstraint("title", name="unique_title"))
    command.revision(project, autogenerate=True, rev_id="second")


def test_upgrade_and_downgrade_leave_no_drift(project, database):
    command.check(project)
    revise(project)
    command.upgrade(project, "head")
    command.check(project)
    assert database.run("SELECT name, fee::text, rank FROM author") == [("Ann", "1.5000", 3)]

    command.downgrade(project, "first")
    assert database.run("SELECT name, fee::text FROM author") == [("Ann", "1.50")]
    command.downgrade(project, "base")
    assert sa.inspect(project.attributes["engine"]).get_table_names() == ["alembic_version"]


def test_failed_migration_rolls_back(project, database):
    revise(project)
    database.run("INSERT INTO author (name) VALUES ('Bob'); INSERT INTO post (author_id, title) VALUES (2, 'One')")
    with pytest.raises(sa.exc.IntegrityError, match="unique_title"):
        command.upgrade(project, "head")
    assert database.run("SELECT version_num FROM alembic_version") == [("first",)]

    project.attributes["models"] = Base.metadata
    command.stamp(project, "head")  # Alembic compares only at the head.
    command.check(project)
