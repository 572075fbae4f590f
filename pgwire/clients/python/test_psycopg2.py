import io
from contextlib import closing
from decimal import Decimal

import psycopg2
import pytest
from psycopg2 import errors, extras
from samples import CREATE_SAMPLES, NULL_ROW, SAMPLE_ROW

extras.register_uuid()


@pytest.fixture
def conn(database):
    database.run("CREATE TABLE item (id serial PRIMARY KEY, name text UNIQUE, n int)")
    with closing(psycopg2.connect(database.url())) as conn:
        yield conn


def rows(conn, sql, *args):
    with conn.cursor() as cursor:
        cursor.execute(sql, args or None)
        return [tuple(bytes(v) if isinstance(v, memoryview) else v for v in row) for row in cursor]


def test_literals_come_back(conn):
    conn.cursor().execute(CREATE_SAMPLES)
    assert rows(conn, "INSERT INTO samples VALUES %s, %s RETURNING *", SAMPLE_ROW, NULL_ROW) == [SAMPLE_ROW, NULL_ROW]
    assert rows(conn, "SELECT %s::jsonb -> 'a'", extras.Json({"a": ["\\", None]})) == [(["\\", None],)]
    span = extras.NumericRange(Decimal("1.5"), None)
    assert rows(conn, "SELECT %s::numrange", span) == [(span,)]


def test_session_characteristics_and_reset(conn):
    show = """SELECT current_setting('transaction_isolation'), current_setting('transaction_read_only'),
                     current_setting('transaction_deferrable')"""
    conn.set_session(isolation_level="SERIALIZABLE", readonly=True, deferrable=True)
    assert rows(conn, show) == [("serializable", "on", "on")]
    with pytest.raises(errors.ReadOnlySqlTransaction):
        conn.cursor().execute("DELETE FROM item")
    conn.reset()
    with conn:
        conn.cursor().execute("CREATE TEMP TABLE scratch (a int); SET application_name = 'job'")
    conn.reset()
    assert rows(conn, show) == [("read committed", "off", "off")]
    assert rows(conn, "SELECT to_regclass('scratch'), current_setting('application_name')") == [(None, "")]


def test_batches(conn):
    cursor = conn.cursor()
    upsert = (
        "INSERT INTO item (name, n) VALUES %s ON CONFLICT (name) DO UPDATE SET n = item.n + excluded.n RETURNING id"
    )
    ids = extras.execute_values(cursor, upsert, [(f"n{i}", i) for i in range(250)], fetch=True)
    assert ids == [(i,) for i in range(1, 251)]
    assert extras.execute_values(cursor, upsert, [("n9", 1000)], fetch=True) == [(10,)]
    extras.execute_batch(cursor, "UPDATE item SET n = -n WHERE id = %s", [(i,) for i in range(1, 11)])
    assert rows(conn, "SELECT min(n), count(*) FROM item WHERE id IN %s", (2, 10, 999)) == [(-1009, 2)]


def test_failed_transaction(conn):
    cursor = conn.cursor()
    cursor.execute("DROP TABLE IF EXISTS nope")
    assert conn.notices == ['NOTICE:  table "nope" does not exist, skipping\n']
    with pytest.raises(errors.UniqueViolation):
        cursor.execute("INSERT INTO item (name) VALUES ('a'), ('a')")
    with pytest.raises(errors.InFailedSqlTransaction):
        cursor.execute("SELECT 1")
    conn.commit()
    assert rows(conn, "SELECT count(*) FROM item") == [(0,)]


def test_named_cursor_and_callproc(conn):
    with conn.cursor("walk") as cursor:
        cursor.itersize = 7
        cursor.execute("SELECT generate_series(1, %s)", [20])
        assert [i for (i,) in cursor] == list(range(1, 21))
    cursor = conn.cursor()
    cursor.callproc("upper", ["abc"])
    assert cursor.fetchall() == [("ABC",)]


def test_copy(conn):
    cursor = conn.cursor()
    cursor.copy_from(io.StringIO('a,b|1\n"|\n'), "item", sep="|", null="", columns=["name", "n"])
    out = io.StringIO()
    cursor.copy_expert("COPY (SELECT * FROM item ORDER BY id) TO STDOUT WITH CSV HEADER", out)
    assert out.getvalue() == 'id,name,n\n1,"a,b",1\n2,"""",\n'


def test_row_type_lookup(conn):
    extras.register_composite("item", conn)
    [(item,)] = rows(conn, "INSERT INTO item (name) VALUES ('a b') RETURNING item")
    assert item._asdict() == {"id": 1, "name": "a b", "n": None}
