from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
import sqlalchemy as sa
from blog import Author, Base, Post
from sqlalchemy.dialects.postgresql import aggregate_order_by, insert
from sqlalchemy.orm import Session, joinedload, selectinload, subqueryload


@pytest.fixture(params=["psycopg", "psycopg2"])
def engine(database, request):
    engine = sa.create_engine(database.url("postgresql+" + request.param), pool_pre_ping=True)
    Base.metadata.create_all(engine)
    with Session(engine) as session, session.begin():
        posts = [Post(title="One", views=5, tags=["db"], meta={"lang": "en"}), Post(title="Two", state="live")]
        session.add_all([Author(name="Ann", posts=posts), Author(name="Bob")])
    yield engine
    engine.dispose()


def test_unit_of_work(engine):
    with Session(engine) as session:
        for load in joinedload, selectinload, subqueryload:
            ann = session.scalars(sa.select(Author).options(load(Author.posts)).order_by(Author.id).limit(1)).first()
            assert [(p.id, p.state, p.score) for p in ann.posts] == [(100, "draft", 10), (110, "live", 0)]
            session.expunge_all()
        assert (ann.fee, ann.active, ann.token.version) == (Decimal("1.50"), True, 4)

        with pytest.raises(sa.exc.IntegrityError, match="author_lower_name"), session.begin_nested():
            session.add(Author(name="ANN"))
        session.delete(session.get(Author, 1))
        session.commit()
        assert session.query(Post).count() == 0

        session.add(Post(author_id=99, title="Orphan"))
        session.flush()
        with pytest.raises(sa.exc.IntegrityError, match="post_author_id_fkey"):
            session.commit()


def test_bulk_insert_keeps_order(engine):
    with Session(engine) as session:
        authors = [Author(name=f"n{i * 7919 % 1200}") for i in range(1200)]
        session.add_all(authors)
        session.flush()
        assert [a.id for a in authors] == list(range(3, 1203))
        stored = session.scalars(sa.select(Author.name).order_by(Author.id).offset(2)).all()
        assert stored == [a.name for a in authors]


def test_queries(engine):
    with engine.begin() as conn:
        titles = sa.func.array_agg(aggregate_order_by(Post.title, Post.views)).filter(Post.id.is_not(None))
        query = sa.select(Author.name, titles).outerjoin(Post).group_by(Author.id).order_by(Author.name)
        assert conn.execute(query).all() == [("Ann", ["Two", "One"]), ("Bob", None)]
        for condition in (
            Post.meta["lang"].astext == "en",
            Post.meta.contains({"lang": "en"}),
            Post.meta.has_key("lang"),
            Post.tags.overlap(["db", "x"]),
            Post.state.in_(["draft"]),
            Post.title.istartswith("o") & Post.author.has(Author.name.regexp_match("^A")),
            sa.tuple_(Post.title, Post.views).in_([("One", 5), ("Two", 5)]),
        ):
            assert conn.scalars(sa.select(Post.id).where(condition)).all() == [100], str(condition)

        upsert = insert(Post).values(author_id=1, title="One", views=3)
        upsert = upsert.on_conflict_do_update("one_title", set_={"views": Post.views + upsert.excluded.views})
        assert conn.execute(upsert.returning(Post.id, Post.score)).one() == (100, 16)
        assert conn.execute(sa.update(Author).where(Author.id == Post.author_id).values(fee=2)).rowcount == 1
        streamed = conn.execution_options(yield_per=1).scalars(sa.select(Author.fee).order_by(Author.id))
        assert list(streamed) == [2, Decimal("1.5")]


def test_reflection_of_columns(engine):
    inspector = sa.inspect(engine)
    columns = {f"{t}.{c['name']}": c for t in ("author", "post") for c in inspector.get_columns(t)}
    assert {k: (c["type"].compile(engine.dialect), c["nullable"], c["default"]) for k, c in columns.items()} == {
        "author.id": ("INTEGER", False, "nextval('author_id_seq'::regclass)"),
        "author.name": ("VARCHAR(40)", False, None),
        "author.email": ("TEXT", True, None),
        "author.fee": ("NUMERIC(8, 2)", False, "1.50"),
        "author.active": ("BOOLEAN", False, "true"),
        "author.token": ("UUID", False, "gen_random_uuid()"),
        "author.joined": ("TIMESTAMP WITH TIME ZONE", False, "now()"),
        "post.id": ("BIGINT", False, None),
        "post.author_id": ("INTEGER", False, None),
        "post.title": ("VARCHAR(80)", False, None),
        "post.state": ("post_state", False, "'draft'::post_state"),
        "post.views": ("INTEGER", False, "0"),
        "post.score": ("INTEGER", False, None),
        "post.tags": ("TEXT[]", False, "'{}'::text[]"),
        "post.meta": ("JSONB", True, None),
    }
    assert columns["author.name"]["comment"] == "As printed"
    assert columns["post.state"]["type"].enums == ["draft", "live"]
    assert columns["post.score"]["computed"] == {"sqltext": "(views * 2)", "persisted": True}
    assert columns["post.id"]["identity"].items() >= {"always": False, "start": 100, "increment": 10}.items()


def test_reflection_of_constraints_and_indexes(engine):
    inspector = sa.inspect(engine)
    assert inspector.get_table_comment("author") == {"text": "People who write"}
    assert inspector.get_pk_constraint("post")["constrained_columns"] == ["id"]
    assert [c["sqltext"] for c in inspector.get_check_constraints("author")] == ["fee > 0::numeric"]
    assert [c["column_names"] for c in inspector.get_unique_constraints("post")] == [["author_id", "title"]]
    [key] = inspector.get_foreign_keys("post")
    assert (key["constrained_columns"], key["referred_table"]) == (["author_id"], "author")
    assert key["options"] == {"ondelete": "CASCADE", "deferrable": True, "initially": "DEFERRED"}

    indexes = {i["name"]: i for t in ("author", "post") for i in inspector.get_indexes(t)}
    assert indexes["author_lower_name"]["expressions"] == ["lower(name::text)"]
    assert indexes["one_title"]["duplicates_constraint"] == "one_title"
    assert indexes["post_popular"]["column_sorting"] == {"views": ("desc",)}
    assert indexes["post_popular"]["dialect_options"]["postgresql_where"] == "(state = 'live'::post_state)"
    assert indexes["post_title"]["dialect_options"] == {
        "postgresql_ops": {"title": "varchar_pattern_ops"},
        "postgresql_include": ["views"],
    }
    assert indexes["post_meta"]["dialect_options"]["postgresql_using"] == "gin"


def test_reflection_of_other_objects(engine, database):
    database.run("""
        CREATE SCHEMA "Shop";
        CREATE DOMAIN "Shop".code AS varchar(5) NOT NULL DEFAULT 'x' CHECK (VALUE <> '');
        CREATE TABLE "Shop"."Order" (code "Shop".code, author int REFERENCES author);
        CREATE VIEW live AS SELECT p.title FROM post p JOIN author a ON a.id = p.author_id WHERE a.active""")
    inspector = sa.inspect(engine)
    assert sorted(inspector.get_schema_names()) == ["Shop", "information_schema", "public"]
    assert sorted(inspector.get_table_names()) == ["author", "post"]
    assert sorted(inspector.get_sequence_names()) == ["author_id_seq", "post_id_seq"]
    assert inspector.get_view_definition("live") == (
        " SELECT p.title\n   FROM (post p\n     JOIN author a ON ((a.id = p.author_id)))\n  WHERE a.active;"
    )
    [domain] = inspector.get_domains("Shop")
    assert (domain["type"], domain["nullable"]) == ("character varying", False)
    assert domain["default"] == "'x'::character varying"
    assert domain["constraints"] == [{"name": "code_check", "check": "VALUE::text <> ''::text"}]
    order = sa.Table("Order", sa.MetaData(), schema="Shop", autoload_with=engine)
    assert [key.target_fullname for key in order.foreign_keys] == ["author.id"]


def test_concurrent_writes(engine):
    def write(i):
        with Session(engine) as session, session.begin():
            session.add(Post(author_id=1, title=f"p{i}"))
            session.flush()
            session.get(Post, 100, with_for_update=True).views += 1
            session.execute(sa.update(Author).where(Author.id == 1).values(fee=Author.fee + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(60)))
    with Session(engine) as session:
        ann = session.get(Author, 1)
        assert (ann.fee, len(ann.posts), ann.posts[0].views) == (Decimal("61.50"), 62, 65)
