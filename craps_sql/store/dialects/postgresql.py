"""PostgreSQL, through psycopg 3."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import numpy as np
from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Engine,
    NullPool,
    Text,
    cast,
    create_engine,
    func,
    text,
)

from craps_sql.errors import StorageError
from craps_sql.store.columns import Column, Numbers, as_rows

PLACEHOLDER = "%s"
_SCHEMA_LOCK, _KEY_LOCK = 0x6372617073_01, 0x6372617073_02  # "craps", to keep clear of others


def engine(url: URL, create: bool) -> Engine:
    if not find_spec("psycopg"):
        raise StorageError("PostgreSQL needs the postgres extra: pip install '.[postgres]'")
    url = url.set(drivername="postgresql+psycopg")
    url = url.update_query_dict({"connect_timeout": "10", **url.query})
    return create_engine(url, poolclass=NullPool)


@contextmanager
def migrating(connection: Connection) -> Iterator[None]:
    with connection.begin():
        connection.execute(text(f"SELECT pg_advisory_xact_lock({_SCHEMA_LOCK})"))
        yield


@contextmanager
def snapshot(connection: Connection, simulation_id: int) -> Iterator[None]:
    if not connection.info.get("read_only"):
        # Too late to change the isolation level, so keep writers away from this simulation.
        lock = text("SELECT 1 FROM simulations WHERE simulation_id = :id FOR SHARE")
        connection.execute(lock, {"id": simulation_id})
    yield


def read_only(connection: Connection) -> None:
    connection.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)
    connection.info["read_only"] = True


def skip_key_checks(connection: Connection) -> None:
    """Only a superuser could, so PostgreSQL checks every key."""


def reserve_ids(connection: Connection, table: str, key: str, count: int) -> Numbers:
    sequence = f"pg_get_serial_sequence('{table}', '{key}')"
    query = text(f"SELECT nextval({sequence}) FROM generate_series(1, :count)")
    return np.sort(np.array(connection.scalars(query, {"count": count}).all(), np.int64))


def free_bytes(connection: Connection) -> int | None:
    """The server's disk cannot be seen from here."""
    return None


def extension_names(connection: Connection) -> set[str]:
    return set()


def prepare_to_write(connection: Connection) -> None:
    """A server is always ready."""


def copy_in(connection: Connection, table: str, columns: Mapping[str, Column], count: int) -> None:
    raw: Any = connection.connection.dbapi_connection
    statement = f"COPY {table} ({', '.join(columns)}) FROM STDIN"
    with raw.cursor() as cursor, cursor.copy(statement) as copy:
        for row in as_rows(columns, count):
            copy.write_row(row)


def listed(column: ColumnElement[int]) -> ColumnElement[str]:
    return func.string_agg(cast(column, Text), ",")


def after_batch(connection: Connection) -> None:
    """The server looks after itself."""


def finish(connection: Connection) -> None:
    """A commit is all that it takes."""
