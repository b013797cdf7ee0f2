"""Runs the revisions, for `craps-sql init` or for the `alembic` command."""

from alembic import context
from sqlalchemy import Connection

from craps_sql.errors import CrapsError
from craps_sql.models import Base
from craps_sql.store import database, schema


def migrate(connection: Connection) -> None:
    with schema.migrating(connection):
        context.configure(connection, target_metadata=Base.metadata, render_as_batch=True)
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    target = context.get_x_argument(as_dictionary=True).get("db")
    try:
        with database.opened(target or context.config.get_main_option("sqlalchemy.url")) as opened:
            migrate(opened)
    except CrapsError as error:
        raise SystemExit(f"error: {error}") from None
