"""SQLite, DuckDB and PostgreSQL behind one small interface, to run exported SQL for real."""

import importlib
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

import pytest

from bornagain.exports.sql import sql_expression

DATABASES = ("sqlite", "duckdb", "postgresql")
_TYPES = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE PRECISION", str: "TEXT"}


class Database:
    def __init__(self, connection, insert):
        self.connection, self.insert = connection, insert

    def run(self, tree, rows, types=None, names=None):
        return self.select(sql_expression(tree), names or tree.feature_names, rows, types)

    def select(self, expression, names, rows, types=None):
        """An expression's value on each row. By default a column has the type of its values."""
        types = types or [_type_of(column) for column in zip(*rows, strict=True)]
        quoted = ('"{}"'.format(name.replace('"', '""')) for name in names)
        columns = ", ".join(map(" ".join, zip(quoted, types, strict=True)))
        self.connection.execute("DROP TABLE IF EXISTS cases")
        self.connection.execute(f"CREATE TABLE cases (place INTEGER, {columns})")
        self.insert(self.connection, [[place, *row] for place, row in enumerate(rows)])
        found = self.connection.execute(f"SELECT {expression} FROM cases ORDER BY place").fetchall()
        return [float(value) if isinstance(value, Decimal) else value for (value,) in found]


def _type_of(values):
    kinds = {type(value) for value in values if value is not None}
    return _TYPES[kinds.pop() if len(kinds) == 1 else str if str in kinds else float]


def insert_sqlite(connection, rows):
    connection.executemany(f"INSERT INTO cases VALUES ({','.join('?' * len(rows[0]))})", rows)


def insert_duckdb(connection, rows):
    """As text, which DuckDB parses exactly. Its Python client turns some NaN into NULL."""
    texts = [[None if v is None else str(v) for v in column] for column in zip(*rows, strict=True)]
    connection.execute(f"INSERT INTO cases SELECT {','.join(['unnest(?)'] * len(texts))}", texts)


def insert_postgresql(connection, rows):
    with connection.cursor().copy("COPY cases FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def unavailable(reason):
    if os.environ.get("BORNAGAIN_REQUIRE_DATABASES") == "1":
        pytest.fail(f"{reason}, and BORNAGAIN_REQUIRE_DATABASES is set", pytrace=False)
    pytest.skip(reason)


def client(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return unavailable(f"{name} is not installed")


@contextmanager
def postgresql_server():
    """The folder of the socket of a new server, which listens nowhere else."""
    debian = map(str, Path("/usr/lib/postgresql").glob("*/bin"))
    initdb = shutil.which("initdb", path=os.pathsep.join([*os.get_exec_path(), *debian]))
    if initdb is None or os.name != "posix":
        unavailable("PostgreSQL's initdb was not found")
    programs = Path(initdb).resolve().parent
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL does not run as root
    # Not pytest's folder, which others cannot enter, and whose path may be too long for a socket.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def call(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            done = subprocess.run(command, cwd=folder, user=user, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr

        call("initdb", "--no-sync", "--auth=trust", "--username=test", "--no-locale", "-E", "UTF8")
        options = f"-c listen_addresses='' -k {folder} -p 5432 -c fsync=off -c jit=off"
        call("pg_ctl", "start", "--wait", "-l", f"{folder}/log", "-o", options)
        try:
            yield folder
        finally:
            call("pg_ctl", "stop", "--mode=immediate")
