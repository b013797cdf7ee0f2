"""Opening a database."""

import os
import re
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import URL, Connection, inspect, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session

from craps_sql.errors import InvalidInput, StorageError
from craps_sql.store import schema
from craps_sql.store.dialects import DIALECTS, dialect_of

Target = str | os.PathLike[str] | None


@contextmanager
def connect(
    target: Target = None, *, create: bool = True, read_only: bool = False
) -> Iterator[Session]:
    """A session on a file or URL, which commits on exit and rolls back on error.

    The default is $CRAPS_SQL_DB, else craps.db. A missing database is created and an old one
    upgraded, unless `create` is false or the session is `read_only`.
    """
    create = create and not read_only
    with opened(target, create) as connection:
        try:
            if not schema.is_current(connection):
                if not create:
                    raise StorageError("it is empty or out of date; run `craps-sql init` on it")
                schema.upgrade(connection)
        except StorageError as error:
            raise StorageError(f"cannot use {describe(target)}: {error}") from None
        if read_only:
            dialect_of(connection).read_only(connection)
        with Session(connection) as session:
            yield session
            _load_expired(session)
            session.commit()


def _load_expired(session: Session) -> None:
    """So that objects the caller still holds can be read once the session is gone."""
    session.flush()
    session.expire_on_commit = False
    for held in list(session):
        if inspect(held).expired_attributes:
            session.get(type(held), inspect(held).identity, populate_existing=True)


@contextmanager
def opened(target: Target, create: bool = True) -> Iterator[Connection]:
    """A connection, whatever the schema. The database's own failures become `StorageError`."""
    url = to_url(target)
    dialect = DIALECTS[url.drivername]
    engine = dialect.engine(url, create)
    driver, earlier = engine.dialect.loaded_dbapi, sys.exception()
    try:
        with engine.connect() as connection:
            try:
                yield connection
            except BaseException:
                with suppress(Exception):  # the first failure is the one to tell
                    connection.rollback()
                    dialect.finish(connection)
                raise
            dialect.finish(connection)
    except (DBAPIError, driver.Error) as error:
        if _follows_ctrl_c(error, earlier):
            raise KeyboardInterrupt from None
        cause = getattr(error, "orig", error)
        if isinstance(error, DBAPIError) and isinstance(cause, driver.IntegrityError):
            raise  # the caller's own statement broke a constraint
        raise StorageError(f"cannot use {describe(target)}: {_reason(cause, url)}") from error


def _follows_ctrl_c(error: BaseException | None, earlier: BaseException | None) -> bool:
    """A driver that is interrupted in the middle of a statement then fails to roll back."""
    while error is not None and error is not earlier:
        if isinstance(error, KeyboardInterrupt):
            return True
        error = error.__context__
    return False


def to_url(target: Target) -> URL:
    given = os.fspath(
        target if target is not None else os.environ.get("CRAPS_SQL_DB") or "craps.db"
    )
    if not given.strip():
        raise InvalidInput("the database's name is empty")
    if not re.match(r"[\w+]+://|postgres(ql)?(\+\w+)?:|.*\bpassword=", given.strip(), re.I):
        return URL.create("sqlite", database=os.path.expanduser(given))  # noqa: PTH111
    # None of these messages repeats the URL, since a mistyped one hides its password badly.
    try:
        url = make_url(given.strip())
    except (ArgumentError, ValueError):
        raise InvalidInput("write a database URL as postgresql://USER:PASSWORD@HOST/NAME") from None
    backend = url.get_backend_name().lower().replace("postgresql", "postgres")
    if backend not in ("sqlite", "postgres"):
        raise InvalidInput("a database URL must start with sqlite:/// or postgresql://")
    if backend == "postgres" and given.count("@") > 1:
        raise InvalidInput("the database URL has more than one @; write one in a password as %40")
    return url.set(drivername="sqlite" if backend == "sqlite" else "postgresql")


def describe(target: Target) -> str:
    """The database's name, fit to be shown."""
    url = to_url(target)
    if url.drivername == "sqlite":
        return url.database or ":memory:"
    return url.set(query={}).render_as_string(hide_password=True)


def _reason(cause: BaseException, url: URL) -> str:
    if isinstance(cause, sqlite3.Error):
        name = getattr(cause, "sqlite_errorname", "")
        if name == "SQLITE_NOTADB":
            return "the file is not a database"
        if name == "SQLITE_CANTOPEN" and not Path(url.database or "").parent.is_dir():
            return "its folder does not exist"
        if name == "SQLITE_CANTOPEN" and Path(url.database or "").is_dir():
            return "it is a folder"
        if name.startswith("SQLITE_BUSY"):
            return "another program is holding a write open; commit or close it there"
        if name.startswith("SQLITE_IOERR"):
            return f"{cause}; the disk may be full"
    return str(cause).strip().split("\n")[0] or type(cause).__name__
