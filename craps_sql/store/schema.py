"""Telling whose database this is, and bringing it up to date."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from craps_sql.errors import StorageError
from craps_sql.store.dialects import dialect_of

REVISION = "0001"  # the newest in migrations/, named here so that most commands never load Alembic


def is_current(connection: Connection) -> bool:
    """False for a database that is empty or older. Refuses a stranger's, or a newer one."""
    with connection.begin():
        found = inspect(connection)
        # Tables last: if another run makes the schema just now, its views are never seen alone.
        names = {*found.get_view_names(), *found.get_table_names()}
        revision = None
        if "alembic_version" in names:
            revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision is None and names <= {"alembic_version"}:
        return False
    if revision is None or not {"simulations", "dice_rolls", "supplied_dice"} <= names:
        raise StorageError("it holds tables that craps-sql did not make; choose another with --db")
    if revision != REVISION and not (str(revision).isdigit() and str(revision) < REVISION):
        raise StorageError("a newer craps-sql made it; upgrade the program to open it")
    return bool(revision == REVISION)


@contextmanager
def migrating(connection: Connection) -> Iterator[None]:
    is_current(connection)
    with dialect_of(connection).migrating(connection):
        yield


def upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    package = Path(__file__).parents[1]
    folder = package / "migrations"  # in a wheel; a checkout has it beside the package
    if not folder.is_dir():
        folder = package.parent / "migrations"
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    command.upgrade(config, "head")
