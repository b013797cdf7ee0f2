"""Opening a database."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import URL, Connection, inspect, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError
from sqlalchemy.orm import Session

from craps_sql import cancelling
from craps_sql.errors import InvalidInput, StorageError
from craps_sql.store import failures, schema
from craps_sql.store.dialects import DIALECTS, dialect_of

Target = str | os.PathLike[str] | None


@contextmanager
def connect(
    target: Target = None, *, create: bool = True, read_only: bool = False
) -> Iterator[Session]:
    """A session on a file or URL, which commits on exit and rolls back on error.

    The default is $CRAPS_SQL_DB, else craps.db. An old database is upgraded. A missing one is
    created, unless `create` is false or the session is `read_only`.
    """
    create = create and not read_only
    with opened(target, create) as connection:
        try:
            _make_ready(connection, create)
        except StorageError as error:
            raise type(error)(f"cannot use {describe(target)}: {error}") from None
        dialect = dialect_of(connection)
        (dialect.read_only if read_only else dialect.prepare_to_write)(connection)
        with Session(connection) as session:
            yield session
            cancelling.check()
            _load_expired(session)
            session.commit()


def _make_ready(connection: Connection, create: bool) -> None:
    found = schema.examine(connection)
    if found.revision is None and not create:
        raise StorageError("it is empty; `craps-sql run` makes a simulation in it")
    if found.revision != schema.REVISION or (create and not found.is_stamped):
        driver = connection.dialect.loaded_dbapi
        try:
            schema.upgrade(connection, found)
        except (DBAPIError, driver.Error) as error:
            if found.revision is None:
                raise
            cancelling.check()
            why = failures.reason(getattr(error, "orig", error), connection.engine.url)
            raise StorageError(
                f"an earlier craps-sql made it, and upgrading it failed ({why});"
                " have its owner run `craps-sql init` on it, or use a copy"
            ) from None
        found = schema.examine(connection)
    if create and found.missing:
        schema.replace_dropped_tables(connection, found.missing)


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
    driver = engine.dialect.loaded_dbapi
    try:
        with engine.connect() as connection:
            try:
                yield connection
            except BaseException:
                # The first failure is the one to tell, unless a change to the file caused it.
                with suppress(SQLAlchemyError, driver.Error):
                    connection.rollback()
                    dialect.finish(connection)
                raise
            dialect.finish(connection)
    except (DBAPIError, driver.Error) as error:
        cancelling.check()  # which may have cut a statement short
        cause = getattr(error, "orig", error)
        if isinstance(error, DBAPIError) and isinstance(cause, driver.IntegrityError):
            raise  # the caller's own statement broke a constraint
        raise StorageError(
            f"cannot use {describe(target)}: {failures.reason(cause, url)}"
        ) from error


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
