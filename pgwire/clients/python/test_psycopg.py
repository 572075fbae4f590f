import enum
import threading
from datetime import date, datetime
from decimal import Decimal
from ipaddress import ip_address, ip_network
from zoneinfo import ZoneInfo

import psycopg
import pytest
from psycopg import errors
from psycopg.pq import TransactionStatus
from psycopg.types import TypeInfo
from psycopg.types.composite import CompositeInfo, register_composite
from psycopg.types.enum import EnumInfo, register_enum
from psycopg.types.json import Json, Jsonb
from psycopg.types.range import Range
from samples import CREATE_SAMPLES, NULL_ROW, SAMPLE_ROW


@pytest.fixture
def conn(database):
    with psycopg.connect(database.url(), autocommit=True) as conn:
        conn.execute("CREATE TABLE item (id serial PRIMARY KEY, name varchar(8) NOT NULL, n int CHECK (n >= 0))")
        yield conn


def value(conn, sql, *args, **options):
    return conn.execute(sql, args or None, **options).fetchone()[0]


@pytest.mark.parametrize("mark", ["%s", "%t", "%b"])
def test_values_come_back(conn, mark):
    conn.execute(CREATE_SAMPLES)
    conn.execute(f"INSERT INTO samples VALUES ({', '.join([mark] * len(SAMPLE_ROW))})", SAMPLE_ROW)
    others = (ip_address("::1"), ip_network("10.0.0.0/8"), Range(date(2020, 1, 1), None, "[)"))
    document = {"a": [1, 2.5, None], "é": {"b": True}}
    for binary in False, True:
        assert conn.execute("SELECT * FROM samples", binary=binary).fetchall() == [SAMPLE_ROW]
        assert conn.execute(f"SELECT {mark}, {mark}, {mark}", others, binary=binary).fetchone() == others
        for wrap in Json, Jsonb:
            assert value(conn, f"SELECT {mark}", wrap(document), binary=binary) == document


def test_parameters_take_their_type_from_context(conn):
    assert value(conn, "SELECT date '2020-03-01' - %s", "2020-02-01") == 29
    assert value(conn, "SELECT 70000 = ANY(%s)", [1, 2]) is False
    assert value(conn, "SELECT 'b' = ANY(%s)", ["a", "b"]) is True
    assert value(conn, "SELECT repeat(%s, %s) LIMIT %s", "ab", 2, 1) == "abab"
    assert value(conn, "SELECT round(%s, %s)", Decimal("1.255"), 2) == Decimal("1.26")


def test_description(conn):
    cursor = conn.execute("SELECT name, n::numeric(7, 2) AS price, count(*) OVER () FROM item")
    assert [(c.name, c.type_display) for c in cursor.description] == [
        ("name", "varchar(8)"),
        ("price", "numeric(7,2)"),
        ("count", "int8"),
    ]
    assert cursor.pgresult.ftable(0) == value(conn, "SELECT 'item'::regclass::oid")
    assert cursor.pgresult.ftablecol(0) == 2


def test_statements_are_prepared_evicted_and_dropped(conn):
    def prepared():
        sql = "SELECT statement, parameter_types::text FROM pg_prepared_statements ORDER BY 1"
        return conn.execute(sql, prepare=False).fetchall()

    conn.prepared_max = 2
    for step in range(3):
        assert value(conn, f"SELECT %s + {step}", 1, prepare=True) == 1 + step
    assert value(conn, "SELECT %s + 2", 5) == 7
    assert prepared() == [("SELECT $1 + 1", "{smallint}"), ("SELECT $1 + 2", "{smallint}")]
    with conn.transaction(force_rollback=True):
        pass
    assert prepared() == []


def test_error_fields(conn):
    def diagnose(sql):
        with pytest.raises(psycopg.Error) as caught:
            conn.execute(sql)
        return caught.value.diag

    d = diagnose("INSERT INTO item VALUES (1, 'a'), (1, 'b')")
    assert (d.sqlstate, d.schema_name, d.table_name, d.constraint_name) == ("23505", "public", "item", "item_pkey")
    assert d.message_detail == "Key (id)=(1) already exists."
    d = diagnose("INSERT INTO item VALUES (1, NULL)")
    assert (d.sqlstate, d.column_name, d.message_detail) == ("23502", "name", "Failing row contains (1, null, null).")
    assert diagnose("INSERT INTO item VALUES (1, 'a', -1)").constraint_name == "item_n_check"
    d = diagnose("SELECT 'żółć', nope FROM item")
    assert (d.sqlstate, d.statement_position, d.severity_nonlocalized) == ("42703", "16", "ERROR")


def test_nested_transactions(conn):
    with conn.transaction():
        conn.execute("INSERT INTO item (name) VALUES ('kept')")
        with pytest.raises(errors.StringDataRightTruncation), conn.transaction():
            conn.execute("INSERT INTO item (name) VALUES ('undone')")
            conn.execute("INSERT INTO item (name) VALUES (%s)", ["far too long"])
        assert conn.info.transaction_status == TransactionStatus.INTRANS
    assert conn.execute("SELECT name FROM item").fetchall() == [("kept",)]


def test_executemany_and_pipeline(conn):
    cursor = conn.cursor()
    cursor.executemany("INSERT INTO item (name, n) VALUES (%s, %s)", [("a", i) for i in range(300)])
    assert cursor.rowcount == 300
    cursor.executemany("DELETE FROM item WHERE n = %s RETURNING id", [(5,), (7,)], returning=True)
    assert (cursor.fetchall(), cursor.nextset(), cursor.fetchall()) == ([(6,)], True, [(8,)])

    with conn.pipeline() as pipeline:
        assert value(conn, "SELECT count(*) FROM item") == 298
        with pytest.raises(errors.DivisionByZero):
            conn.execute("DELETE FROM item")
            conn.execute("SELECT 1 / %s", [0])
            pipeline.sync()
    assert value(conn, "SELECT count(*) FROM item") == 298


@pytest.mark.parametrize("form", ["text", "csv", "binary"])
def test_copy_cut_at_any_byte(conn, form):
    conn.execute(CREATE_SAMPLES)
    cursor = conn.cursor()
    with cursor.copy("COPY samples FROM STDIN") as copy:
        copy.write_row(SAMPLE_ROW)
        copy.write_row(NULL_ROW)
    with cursor.copy(f"COPY samples TO STDOUT (FORMAT {form})") as copy:
        data = b"".join(copy)
    with cursor.copy(f"COPY samples FROM STDIN (FORMAT {form})") as copy:
        for i in range(len(data)):
            copy.write(data[i : i + 1])
    assert cursor.rowcount == 2
    assert conn.execute("SELECT * FROM samples ORDER BY 1").fetchall() == [SAMPLE_ROW] * 2 + [NULL_ROW] * 2


def test_failed_copy_loads_nothing(conn):
    with pytest.raises(KeyError), conn.cursor().copy("COPY item (name) FROM STDIN") as copy:
        copy.write_row(["a"])
        raise KeyError
    with pytest.raises(errors.InvalidTextRepresentation) as caught:
        with conn.cursor().copy("COPY item (name, n) FROM STDIN") as copy:
            copy.write("a\t1\nb\tx\n")
    assert caught.value.diag.context == 'COPY item, line 2, column n: "x"'
    assert value(conn, "SELECT count(*) FROM item") == 0


@pytest.mark.parametrize("binary", [False, True])
def test_server_cursor(conn, binary):
    with conn.cursor("numbers", scrollable=True, withhold=True, binary=binary) as cursor:
        with conn.transaction():
            cursor.execute("SELECT i FROM generate_series(1, %s::int) i", [250])
            assert cursor.description[0].name == "i"
            assert cursor.fetchmany(2) == [(1,), (2,)]
        cursor.scroll(-1)
        assert cursor.fetchone() == (2,)
        cursor.scroll(100, "absolute")
        assert [i for (i,) in cursor] == list(range(101, 251))
        assert conn.execute("SELECT name, is_holdable FROM pg_cursors").fetchall() == [("numbers", True)]
    assert value(conn, "SELECT count(*) FROM pg_cursors") == 0


def test_cancel(conn):
    done = threading.Event()

    def cancel():
        while not done.wait(0.05):
            conn.cancel()

    thread = threading.Thread(target=cancel)
    thread.start()
    try:
        with pytest.raises(errors.QueryCanceled):
            conn.execute("SELECT pg_sleep(60)")
    finally:
        done.set()
        thread.join()
    assert conn.info.transaction_status == TransactionStatus.IDLE


def test_notifications_arrive_while_idle(conn, database):
    conn.execute("LISTEN jobs")
    database.run("NOTIFY jobs, 'first'; SELECT pg_notify('jobs', 'second')")
    assert [n.payload for n in conn.notifies(timeout=30, stop_after=2)] == ["first", "second"]


def test_time_zone_is_reported(conn):
    with conn.transaction(force_rollback=True):
        conn.execute("SET TIME ZONE 'Europe/Warsaw'")
        moment = value(conn, "SELECT timestamptz '2024-07-01 10:00Z'", binary=True)
        assert (moment.tzinfo, moment.replace(tzinfo=None)) == (ZoneInfo("Europe/Warsaw"), datetime(2024, 7, 1, 12))
    assert conn.info.parameter_status("TimeZone") == "Etc/UTC"


def test_enum_lookup(conn):
    assert TypeInfo.fetch(conn, "hstore") is None
    assert TypeInfo.fetch(conn, "integer").array_oid == 1007
    conn.execute("CREATE TYPE mood AS ENUM ('sad', 'glad')")
    info = EnumInfo.fetch(conn, "mood")
    assert info.labels == ["sad", "glad"]
    mood = enum.Enum("mood", info.labels)
    register_enum(info, conn, mood)
    assert value(conn, "SELECT %b", [mood.glad, mood.sad], binary=True) == [mood.glad, mood.sad]


def test_composite_lookup(conn):
    conn.execute("CREATE TYPE pair AS (label text, n int)")
    info = CompositeInfo.fetch(conn, "pair")
    register_composite(info, conn)
    for binary in False, True:
        pair = value(conn, "SELECT %s::pair", info.python_type("a, b", 1), binary=binary)
        assert (pair.label, pair.n) == ("a, b", 1)
