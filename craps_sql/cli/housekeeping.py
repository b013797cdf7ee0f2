"""The commands that look after a database: init, list and delete."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from craps_sql.cli import jobs, output
from craps_sql.cli.options import Db, Json
from craps_sql.errors import plural

if TYPE_CHECKING:
    from craps_sql.store.catalog import Contents, StoredComparison, StoredSimulation


def init(db: Db = None, json: Json = False) -> None:
    """Create the database, or upgrade it. Never drops data.

    Example: craps-sql init --db class.db
    """
    from craps_sql.store import database, schema

    with jobs.session(db):
        name = database.describe(db)
    if json:
        return output.say_json({"database": name, "revision": schema.REVISION})
    return output.say([f"{name} is ready."])


def list_(db: Db = None, json: Json = False) -> None:
    """Show the stored simulations and comparisons.

    Example: craps-sql list --db class.db
    """
    from craps_sql.store.catalog import list_stored

    with jobs.session(db, read_only=True) as session:
        contents = list_stored(session)
    return output.say_json(contents) if json else output.say(_listing(contents))


def _listing(contents: "Contents") -> Iterator[str]:
    rows = []
    for s in contents.simulations:
        size = _size(s.rounds, "round") + ", unfinished" * bool(s.unfinished)
        about = (f"{s.name}: " if s.name else "") + _some(s.players)
        origin = _origin(s, "?" if s.rng else "supplied")
        rows.append((str(s.simulation_id), "simulation", *origin, size, about))
    for c in contents.comparisons:
        size = _size(c.trials, "trial") + ", partial" * bool(c.partial)
        rows.append(
            (str(c.comparison_id), "comparison", *_origin(c, "?"), size, _some(c.strategies))
        )
    if not rows:
        return iter(["Nothing is stored yet."])
    head = "ID", "Kind", "Made (UTC)", "Rules", "Seed", "Size", "About"
    return output.table([head, *sorted(rows, key=lambda row: int(row[0]))], "><<<><<")


def _origin(item: "StoredSimulation | StoredComparison", no_seed: str) -> tuple[str, str, str]:
    made = f"{item.created_at:%Y-%m-%d %H:%M}" if item.created_at else "?"
    return made, item.rules or "?", no_seed if item.seed is None else str(item.seed)


def _size(count: int | None, noun: str) -> str:
    return f"? {noun}s" if count is None else plural(count, noun)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


def delete(
    item: Annotated[int, typer.Argument(metavar="ID", help="A simulation or a comparison.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    db: Db = None,
    json: Json = False,
) -> None:
    """Remove a simulation or a comparison, with all its rows.

    Example: craps-sql delete 3 --yes
    """
    from craps_sql.store import deleting, failures

    with jobs.session(db, create=False) as session:
        kind = deleting.kind_of(session, item)
    if not yes and not typer.confirm(f"Delete {kind} {item} for good?", err=True):
        raise typer.Abort
    with jobs.session(db, create=False) as session:
        deleting.delete_stored(session, item)
        with failures.constraints_explained(session):
            session.commit()  # a user's deferred key is checked only now
    if json:
        return output.say_json({"deleted": item, "kind": kind})
    return output.say([f"Deleted {kind} {item}."])
