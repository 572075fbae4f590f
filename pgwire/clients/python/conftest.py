"""Fixtures for tests of the Python clients.

TARN_TEST_ADDRESS is the server's host:port. The tests assert PostgreSQL's behaviour, so they pass against it too.
"""

import os
import uuid
from contextlib import contextmanager
from dataclasses import dataclass

import psycopg
import pytest


@dataclass
class Database:
    host: str
    port: str
    name: str

    def url(self, scheme="postgresql"):
        return f"{scheme}://postgres@{self.host}:{self.port}/{self.name}"

    def run(self, sql):
        """Runs SQL in a session of its own, and returns the rows of its first statement if it has any."""
        with psycopg.connect(self.url(), autocommit=True) as conn:
            cursor = conn.execute(sql)
            return cursor.fetchall() if cursor.description else None


@contextmanager
def new_database():
    host, port = os.environ["TARN_TEST_ADDRESS"].rsplit(":", 1)
    admin = Database(host, port, "postgres")
    name = "test_" + uuid.uuid4().hex
    admin.run(f"CREATE DATABASE {name}")
    try:
        # What an application written for PostgreSQL counts on.
        admin.run(f"ALTER DATABASE {name} SET default_transaction_isolation = 'read committed'")
        admin.run(f"ALTER DATABASE {name} SET timezone = 'Etc/UTC'")
        yield Database(host, port, name)
    finally:
        admin.run(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def database():
    with new_database() as database:
        yield database


@pytest.fixture(scope="module")
def shared_database():
    with new_database() as database:
        yield database
