import csv
import io
from datetime import date

import pandas as pd
import pytest
import sqlalchemy as sa


@pytest.fixture(params=["psycopg", "psycopg2"])
def engine(database, request):
    return sa.create_engine(database.url("postgresql+" + request.param), poolclass=sa.NullPool)


@pytest.fixture
def sales():
    ids = range(500)
    return pd.DataFrame(
        {
            "id": ids,
            "Shop Name": [f"sklep '{i % 3}' ż" for i in ids],
            "amount": [i / 4 if i % 10 else None for i in ids],
            "paid": [i % 2 == 0 for i in ids],
            "day": pd.date_range(date(2024, 1, 1), periods=len(ids)),
            "at": pd.date_range("2024-03-30", periods=len(ids), freq="h", tz="UTC"),
        }
    )


def copy_rows(table, conn, _columns, rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    sql = f"COPY {table.name} FROM STDIN WITH CSV"
    with conn.connection.cursor() as cursor:
        if conn.dialect.driver == "psycopg2":
            cursor.copy_expert(sql, io.StringIO(text.getvalue()))
        else:
            with cursor.copy(sql) as copy:
                copy.write(text.getvalue())


def test_frame_comes_back(engine, sales):
    for method in None, "multi", copy_rows:
        sales.to_sql("sales", engine, index=False, if_exists="replace", method=method, chunksize=200)
        stored = pd.read_sql_table("sales", engine).sort_values("id", ignore_index=True)
        pd.testing.assert_frame_equal(stored, sales)


def test_queries_agree_with_pandas(engine, sales):
    sales = sales.set_index("id")
    sales[:100].to_sql("sales", engine)
    sales[100:].to_sql("sales", engine, if_exists="append")
    query = sa.text("""
        SELECT "Shop Name", sum(amount), count(amount), stddev(amount) AS std,
               percentile_cont(0.5) WITHIN GROUP (ORDER BY amount) AS median
        FROM sales WHERE day >= :since GROUP BY 1 ORDER BY 1""")
    pd.testing.assert_frame_equal(
        pd.read_sql(query, engine, params={"since": date(2024, 2, 1)}, index_col="Shop Name"),
        sales[sales.day >= "2024-02-01"].groupby("Shop Name").amount.agg(["sum", "count", "std", "median"]),
    )
    with engine.connect().execution_options(stream_results=True) as conn:
        chunks = pd.read_sql_query("SELECT id FROM sales ORDER BY id", conn, chunksize=200)
        assert [(len(c), c.id.iloc[0]) for c in chunks] == [(200, 0), (200, 200), (100, 400)]
