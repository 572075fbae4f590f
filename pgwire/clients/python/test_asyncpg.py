import asyncio
from decimal import Decimal

import asyncpg
import pytest
from samples import CREATE_SAMPLES, NULL_ROW, SAMPLE_ROW, SAMPLES


def connected(test):
    """Makes a test of a coroutine that takes a connection and its database."""

    def run(database):
        async def main():
            conn = await asyncpg.connect(database.url())
            try:
                await conn.execute("CREATE TABLE item (id serial PRIMARY KEY, name text, n int)")
                await test(conn, database)
            finally:
                await conn.close()

        asyncio.run(main())

    return run


@connected
async def test_values_come_back(conn, _):
    await conn.execute(CREATE_SAMPLES)
    marks = ", ".join(f"${i + 1}" for i in range(len(SAMPLES)))
    await conn.execute(f"INSERT INTO samples VALUES ({marks})", *SAMPLE_ROW)
    assert await conn.copy_records_to_table("samples", records=[SAMPLE_ROW, NULL_ROW]) == "COPY 2"
    assert [tuple(r) for r in await conn.fetch("SELECT * FROM samples ORDER BY 1")] == [SAMPLE_ROW] * 2 + [NULL_ROW]
    assert await conn.fetchval("SELECT (1, 'a'::text, (2.5, NULL::int))") == (1, "a", (Decimal("2.5"), None))
    assert tuple(await conn.fetchval("SELECT s FROM samples s WHERE c0")) == SAMPLE_ROW


@connected
async def test_types_are_inferred_without_values(conn, _):
    for sql, parameters, results in [
        ("SELECT name, n + $1 FROM item WHERE id = ANY($2) LIMIT $3", "int4 int4[] int8", "text int4"),
        ("UPDATE item SET name = coalesce($2, name) WHERE id = $1 RETURNING n * 1.5", "int4 text", "numeric"),
        ("SELECT $1, now() - $2::interval, $3 || name FROM item WHERE $4", "text interval text bool", None),
        ("INSERT INTO item (name, n) SELECT $1, $2", "text int4", None),
        ("SELECT sum(n) FROM item WHERE n BETWEEN $1 AND $2 OR name IN ($3, $4)", "int4 int4 text text", "int8"),
    ]:
        statement = await conn.prepare(sql)
        assert [t.name for t in statement.get_parameters()] == parameters.split(), sql
        if results:
            assert [a.type.name for a in statement.get_attributes()] == results.split(), sql


@connected
async def test_unknown_types_are_looked_up(conn, _):
    await conn.execute("""
        CREATE TYPE mood AS ENUM ('sad', 'glad');
        CREATE DOMAIN positive AS int CHECK (VALUE > 0);
        CREATE TYPE entry AS (moods mood[], n positive)""")
    assert await conn.fetchval("SELECT $1::mood[]", ["glad", "sad"]) == ["glad", "sad"]
    entries = await conn.fetchval("SELECT $1::entry[]", [(["sad"], 3)])
    assert [dict(e) for e in entries] == [{"moods": ["sad"], "n": 3}]
    assert await conn.fetchval("SELECT $1::int4range", asyncpg.Range(1, 5, upper_inc=True)) == asyncpg.Range(1, 6)
    with pytest.raises(asyncpg.CheckViolationError):
        await conn.fetchval("SELECT $1::positive", 0)


@connected
async def test_row_limit_does_not_limit_writes(conn, _):
    assert await conn.fetchval("INSERT INTO item (n) SELECT generate_series(1, 5) RETURNING id") == 1
    assert await conn.fetchval("SELECT count(*) FROM item") == 5


@connected
async def test_executemany_is_atomic(conn, _):
    insert = "INSERT INTO item (id) VALUES ($1)"
    await conn.executemany(insert, [(i,) for i in range(500)])
    with pytest.raises(asyncpg.UniqueViolationError):
        await conn.executemany(insert, [(500,), (0,), (501,)])
    assert await conn.fetchval("SELECT max(id) FROM item") == 499


@connected
async def test_portals_outlive_sync(conn, _):
    async with conn.transaction():
        cursor = await conn.cursor("SELECT generate_series(1, $1)", 100)
        assert (await cursor.fetchrow())[0] == 1
        assert await cursor.forward(10) == 10
        assert [r[0] async for r in conn.cursor("SELECT generate_series(1, 5)", prefetch=2)] == [1, 2, 3, 4, 5]
        assert [r[0] for r in await cursor.fetch(2)] == [12, 13]


@connected
async def test_cached_statement_survives_ddl(conn, _):
    await conn.execute("INSERT INTO item (n) VALUES (7)")
    assert tuple(await conn.fetchrow("SELECT * FROM item")) == (1, None, 7)
    await conn.execute("ALTER TABLE item DROP name, ALTER n TYPE text")
    assert tuple(await conn.fetchrow("SELECT * FROM item")) == (1, "7")


@connected
async def test_timeout_cancels(conn, _):
    with pytest.raises(TimeoutError):
        await conn.execute("SELECT pg_sleep(60)", timeout=0.5)
    assert await conn.fetchval("SELECT 1") == 1


@connected
async def test_listener(conn, database):
    heard = asyncio.Queue()
    await conn.add_listener("Jobs", lambda _conn, _pid, *message: heard.put_nowait(message))
    database.run("SELECT pg_notify('Jobs', 'go')")
    assert await asyncio.wait_for(heard.get(), 30) == ("Jobs", "go")


@connected
async def test_pool_resets_sessions(conn, database):
    async with asyncpg.create_pool(
        database.url(), min_size=1, max_size=1, server_settings={"application_name": "pool"}
    ) as pool:
        await pool.execute("SET application_name = 'other'; SELECT pg_advisory_lock(1); LISTEN jobs")
        assert await pool.fetchval("SHOW application_name") == "pool"
        assert await pool.fetch("SELECT pg_listening_channels()") == []
        assert await conn.fetchval("SELECT pg_try_advisory_lock(1)")


@connected
async def test_concurrent_upserts(conn, database):
    upsert = "INSERT INTO item (id, n) VALUES ($1, 1) ON CONFLICT (id) DO UPDATE SET n = item.n + 1"
    async with asyncpg.create_pool(database.url(), min_size=4, max_size=4) as pool:
        await asyncio.gather(*(pool.execute(upsert, i % 2) for i in range(100)))
    assert await conn.fetchval("SELECT array_agg(n) FROM item") == [50, 50]
