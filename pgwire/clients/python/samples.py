"""Values that every driver must get back as it sent them, by SQL type."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

SAMPLES = {
    "boolean": True,
    "smallint": -32768,
    "integer": 2147483647,
    "bigint": -(2**63),
    "real": 1.5,
    "double precision": float("inf"),
    "numeric": Decimal("-12345678901234567890.000000000100"),
    "numeric(8,2)": Decimal("1234.50"),
    "text": "zażółć 'it' \\ \t\n 🦆",
    "varchar(10)": "",
    "char(3)": "ab ",
    "bytea": bytes(range(256)),
    "date": date(1999, 12, 31),
    "time": time(23, 59, 59, 999999),
    "timetz": time(1, 2, 3, tzinfo=timezone(timedelta(hours=5, minutes=30))),
    "timestamp": datetime(1, 1, 1, 0, 0, 0, 1),
    "timestamptz": datetime(2024, 2, 29, 12, 30, tzinfo=UTC),
    "interval": timedelta(days=-3, seconds=7, microseconds=9),
    "uuid": UUID("0d9f4c1e-7b1a-4f60-9a55-3c2e8d7b6a01"),
    "integer[]": [[1, None], [3, 4]],
    "bigint[]": [],
    "text[]": ["a,b", 'q"', "NULL", None, "", "\\"],
    "numeric[]": [Decimal("1.10"), None],
    "date[]": [date(2000, 1, 1)],
}

CREATE_SAMPLES = "CREATE TABLE samples ({})".format(", ".join(f"c{i} {name}" for i, name in enumerate(SAMPLES)))
SAMPLE_ROW = tuple(SAMPLES.values())
NULL_ROW = (None,) * len(SAMPLES)
