import sqlite3
from contextlib import closing

import pytest

from tests.exports import databases
from tests.exports.databases import DATABASES, Database, client


@pytest.fixture(scope="session")
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield Database(connection, databases.insert_sqlite)


@pytest.fixture(scope="session")
def duckdb():
    with client("duckdb").connect(config={"threads": 1}) as connection:
        yield Database(connection, databases.insert_duckdb)


@pytest.fixture(scope="session")
def postgresql():
    psycopg = client("psycopg")
    login = {"port": 5432, "user": "test", "dbname": "postgres", "autocommit": True}
    with databases.postgresql_server() as folder, psycopg.connect(host=folder, **login) as opened:
        yield Database(opened, databases.insert_postgresql)


@pytest.fixture(params=DATABASES)
def database(request):
    return request.getfixturevalue(request.param)
