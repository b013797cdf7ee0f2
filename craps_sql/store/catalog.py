"""What a database holds: finding and listing simulations and comparisons."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from numbers import Integral
from typing import Any, TypeVar

from sqlalchemy import Select, bindparam, case, func, inspect, select
from sqlalchemy.orm import Session

from craps_sql.errors import NotFound, quoted
from craps_sql.models import Base, ComparedStrategy, Comparison, Player, Simulation
from craps_sql.store import damage
from craps_sql.store.dialects import dialect_of

IDS = range(-(2**63), 2**63)
_DATES = datetime(1900, 1, 1, tzinfo=UTC), datetime(9999, 1, 1, tzinfo=UTC)
Model = TypeVar("Model", bound=Base)


@cache
def _by_id(model: Any) -> Select[Any]:
    """Built once, which makes it twice as quick as `Session.get`."""
    query = select(model).where(model.__mapper__.primary_key[0] == bindparam("id"))
    return query.execution_options(populate_existing=True)


def as_id(key: object, kind: str) -> int:
    """A plain `int`, since SQLite would take one of NumPy's for a blob."""
    if type(key) is int:
        return key
    if isinstance(key, bool) or not isinstance(key, Integral):
        raise NotFound(f"a {kind}'s id is a whole number, not {type(key).__name__} {quoted(key)}")
    return int(key)


def find(db: Session, model: type[Model], key: object) -> Model:
    """The row with this id, as it now stands."""
    number = as_id(key, kind := model.__name__.lower())
    row: Model | None = db.scalar(_by_id(model), {"id": number}) if number in IDS else None
    if row is None:
        other = {"simulation": Comparison, "comparison": Simulation}.get(kind)
        if other and number in IDS and db.get(other, number):
            raise NotFound(f"id {number} is a {other.__name__.lower()}, not a {kind}")
        raise NotFound(f"there is no {kind} with id {number}")
    return damage.checked(row)


def find_simulation(db: Session, simulation_id: int | None) -> Simulation:
    """The simulation with this id, or else the latest."""
    if simulation_id is None:
        simulation_id = db.scalar(select(func.max(Simulation.simulation_id)))
        if simulation_id is None:
            raise NotFound("the database holds no simulation; `craps-sql run` makes one")
    return find(db, Simulation, simulation_id)


@contextmanager
def reading(db: Session, simulation_id: int | None) -> Iterator[Simulation]:
    """A simulation, held still through many queries even if a run is adding to it."""
    simulation_id, connection = find_simulation(db, simulation_id).simulation_id, db.connection()
    with dialect_of(connection).snapshot(connection, simulation_id):
        yield find(db, Simulation, simulation_id)


def players_of(db: Session, simulation_id: int) -> list[Player]:
    """In the order of their seats."""
    query = select(Player).filter_by(simulation_id=simulation_id).order_by(Player.player_id)
    return all_rows(db, query)


def all_rows(db: Session, query: Select[Model]) -> list[Model]:
    """As they now stand."""
    return list(
        map(damage.checked, db.scalars(query.execution_options(populate_existing=True)).all())
    )


@dataclass(frozen=True)
class StoredSimulation:
    """Here and in `StoredComparison`, a value that has been damaged is None."""

    simulation_id: int
    name: str | None
    created_at: datetime | None
    rules: str | None
    rng: str | None
    seed: int | None
    rounds: int | None
    rolls: int | None
    unfinished: bool | None
    players: list[str]


@dataclass(frozen=True)
class StoredComparison:
    comparison_id: int
    created_at: datetime | None
    rules: str | None
    seed: int | None
    trials: int | None
    partial: bool | None
    strategies: list[str]


@dataclass(frozen=True)
class Contents:
    simulations: list[StoredSimulation]
    comparisons: list[StoredComparison]


def list_stored(db: Session) -> Contents:
    """Everything, whatever has been done to it. Each damaged value gets a warning."""
    db.flush()
    tables = inspect(db.connection()).get_table_names()

    def rows(model: Any, columns: str) -> list[list[Any]]:
        # With no simulations table there is little to list, and the refusal says what to do.
        if model is Simulation or model.__tablename__ in tables:
            return list(_readable(db, model.__table__, columns.split()))
        _warn(f"The table {model.__tablename__} has been dropped; `craps-sql init` makes it again.")
        return []

    def names(model: Any, columns: str) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        for item, name in rows(model, columns):
            found.setdefault(item, []).append("?" if name is None else name)
        return found

    simulations = rows(
        Simulation,
        "simulation_id name created_at rules_name rng seed rounds_played rolls_played unfinished",
    )
    comparisons = rows(Comparison, "comparison_id created_at rules_name seed trials_played partial")
    players = names(Player, "simulation_id player_name")
    strategies = names(ComparedStrategy, "comparison_id strategy_name")
    for items, named in (simulations, players), (comparisons, strategies):
        for row in items:
            row.append(named.get(row[0], []))
    return Contents(
        [StoredSimulation(*row) for row in simulations],
        [StoredComparison(*row) for row in comparisons],
    )


def _readable(db: Session, table: Any, names: list[str]) -> Iterator[list[Any]]:
    """These columns of every row, with None for what is damaged."""
    wanted = {name: table.c[name] for name in (*names, *table.primary_key.columns.keys())}
    if (made := wanted.get("created_at")) is not None:  # PostgreSQL has dates that Python lacks
        wanted["created_at"] = case((made.between(*_DATES), made)).label("created_at")
    for row in db.execute(select(*wanted.values()).order_by(*table.primary_key)).mappings():
        values = []
        for name in names:
            if name != "created_at":
                wrong = damage.fault(table, name, row[name])
            else:
                wrong = None if row[name] else "created_at is not a date such as 2027-01-02 15:30"
            if wrong:
                _warn(f"{damage.place(table, row)}: {wrong}.")
            values.append(None if wrong else row[name])
        yield values


def delete_stored(db: Session, item_id: int) -> None:
    """Removes a simulation or a comparison, and every row that belongs to it."""
    from craps_sql.store import deleting  # which builds on this module

    deleting.delete_stored(db, item_id)


def _warn(message: str) -> None:
    logging.getLogger("craps_sql").warning(message)
