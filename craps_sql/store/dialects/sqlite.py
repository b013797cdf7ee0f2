"""SQLite, in write-ahead-log mode so that clients can read during a run."""

import logging
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import cast

from sqlalchemy import URL, ColumnElement, Connection, Engine, NullPool, create_engine, event, func

from craps_sql.errors import NotFound, StorageError
from craps_sql.store.columns import Column
from craps_sql.store.dialects import sqlite_inserts

PLACEHOLDER = "?"
WRITER_WAIT_SECONDS = 60
READER_WAIT_SECONDS = 2


def engine(url: URL, create: bool) -> Engine:
    path = url.database or ":memory:"
    if not create and not Path(path).exists():
        raise NotFound(f"there is no database at {path}; `craps-sql run` makes one")

    source = path if path == ":memory:" else _uri(Path(path), create)

    def open_file() -> sqlite3.Connection:
        # The driver begins a transaction only at the first write, and takes the write lock then.
        # A transaction that had read first could not wait for that lock.
        raw = sqlite3.connect(
            source, timeout=WRITER_WAIT_SECONDS, isolation_level="IMMEDIATE", uri=True
        )
        raw.execute("PRAGMA foreign_keys = ON")
        raw.execute("PRAGMA synchronous = NORMAL")
        raw.execute("PRAGMA page_size = 16384")  # for a new file
        raw.execute("PRAGMA secure_delete = FAST")  # some builds would write out every freed page
        raw.execute("PRAGMA cache_size = 2000")
        raw.execute("PRAGMA wal_autocheckpoint = 4096")
        return raw

    made = create_engine("sqlite://", creator=open_file, poolclass=NullPool)
    event.listen(made, "savepoint", lambda connection, _: _begin_writing(connection))
    event.listen(made, "begin", _on_begin)
    # Or SQLAlchemy would drop the connection at a Ctrl-C, and the transaction with it.
    event.listen(made, "handle_error", lambda context: setattr(context, "is_disconnect", False))
    return made


def _uri(path: Path, create: bool) -> str:
    """Even a reader makes files beside a database, unless it is told that nothing will change."""
    exists = os.path.lexists(path)
    writable = os.access(path.parent, os.W_OK) and (not exists or os.access(path, os.W_OK))
    if writable or not path.parent.is_dir() or os.path.lexists(f"{path}-wal"):
        return path.absolute().as_uri()
    if create:
        raise StorageError(f"cannot write to {path}: it or its folder is read-only")
    return path.absolute().as_uri() + "?mode=ro&immutable=1"


def _raw(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.dbapi_connection)


def _begin_writing(connection: Connection) -> None:
    if not _raw(connection).in_transaction:
        _raw(connection).execute("BEGIN IMMEDIATE")


def _on_begin(connection: Connection) -> None:
    if connection.info.get("read_only"):
        _raw(connection).execute("BEGIN")
    if connection.info.get("checks_keys") is False:
        _raw(connection).execute("PRAGMA foreign_keys = ON")
    connection.info["checks_keys"] = True


def skip_key_checks(connection: Connection) -> None:
    if connection.info.get("checks_keys") and not _raw(connection).in_transaction:
        _raw(connection).execute("PRAGMA foreign_keys = OFF")
        connection.info["checks_keys"] = False


@contextmanager
def migrating(connection: Connection) -> Iterator[None]:
    raw = _raw(connection)
    _use_write_ahead_log(raw)
    with connection.begin():
        skip_key_checks(connection)  # or rebuilding a table would trip over its children
        _begin_writing(connection)
        yield
        if raw.execute("PRAGMA foreign_key_check").fetchone():
            raise StorageError("the upgrade would leave a dangling key, so nothing was changed")


def _use_write_ahead_log(raw: sqlite3.Connection) -> None:
    """This switch does not wait for a lock, as when two runs create a file at the same moment."""
    for _ in range(100):
        with suppress(sqlite3.OperationalError):
            raw.execute("PRAGMA journal_mode = WAL")
            return
        time.sleep(0.02)
    raw.execute("PRAGMA journal_mode = WAL")


@contextmanager
def snapshot(connection: Connection, simulation_id: int) -> Iterator[None]:
    raw = _raw(connection)
    if raw.in_transaction:
        yield
        return
    raw.execute("BEGIN")
    try:
        yield
    finally:
        raw.commit()


def read_only(connection: Connection) -> None:
    _raw(connection).execute("PRAGMA query_only = ON")
    _raw(connection).execute("PRAGMA cache_size = 200")  # readers pass each page once
    connection.info["read_only"] = True


def reserve_ids(connection: Connection, table: str, key: str, count: int) -> int:
    query = f"SELECT COALESCE(MAX({key}), 0) + 1 FROM {table}"
    return int(_raw(connection).execute(query).fetchone()[0])


def next_item_id(connection: Connection) -> int:
    _begin_writing(connection)
    return reserve_ids(connection, "sqlite_sequence", "seq", 1)


def copy_in(connection: Connection, table: str, columns: Mapping[str, Column], count: int) -> None:
    sqlite_inserts.insert(_raw(connection), table, columns, count)


def listed(column: ColumnElement[int]) -> ColumnElement[str]:
    return func.group_concat(column)


def after_batch(connection: Connection) -> None:
    """Copies the log into the file on another core, so that a later commit need not wait to."""
    (_, _, path), *_ = _raw(connection).execute("PRAGMA database_list")
    if path and not ((last := connection.info.get("copier")) and last.is_alive()):
        connection.info["copier"] = threading.Thread(target=_checkpoint, args=[path])
        connection.info["copier"].start()


def _checkpoint(path: str) -> None:
    with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as raw:  # `finish` tries again
        raw.execute("PRAGMA wal_checkpoint(PASSIVE)")


def finish(connection: Connection) -> None:
    """Moves what this connection wrote from the log into the .db file."""
    if copier := connection.info.get("copier"):
        copier.join()
    raw = _raw(connection)
    deadline, ours = time.monotonic() + READER_WAIT_SECONDS, None
    while raw.total_changes:
        busy, logged, moved = raw.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        if not busy:
            ours = logged if ours is None else ours
            if moved >= ours or logged < ours:  # a log starts again only once it is all moved
                return
        if time.monotonic() > deadline:
            logging.getLogger("craps_sql").warning(
                "Everything is saved, but another program has a read open, so the newest rows are"
                " still in the -wal file. Close that program before copying the .db file alone."
            )
            return
        time.sleep(0.05)
