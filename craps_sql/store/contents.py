"""A list of all that a database holds."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import case, inspect, select
from sqlalchemy.orm import Session

from craps_sql.errors import CrapsError
from craps_sql.game.house.money import show
from craps_sql.models import ComparedStrategy, Comparison, Player, Simulation, Sweep
from craps_sql.store import catalog
from craps_sql.store.comparisons import stored_question
from craps_sql.store.values import damage

_log = logging.getLogger("craps_sql")
_DATES = datetime(1900, 1, 1, tzinfo=UTC), datetime(9999, 1, 1, tzinfo=UTC)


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
    weighted: bool
    players: list[str]


@dataclass(frozen=True)
class StoredComparison:
    comparison_id: int
    created_at: datetime | None
    rules: str | None
    seed: int | None
    trials: int | None
    partial: bool | None
    name: str | None
    strategies: list[str]
    terms: str | None


@dataclass(frozen=True)
class StoredSweep:
    sweep_id: int
    name: str | None
    created_at: datetime | None
    seed: int | None
    trials: int | None
    ranked_by: str | None
    cells: int | None
    partial: bool | None
    command: str | None


@dataclass(frozen=True)
class Contents:
    simulations: list[StoredSimulation]
    comparisons: list[StoredComparison]
    sweeps: list[StoredSweep]


def list_stored(db: Session) -> Contents:
    """Everything, whatever has been done to it. Each damaged value gets a warning."""
    db.flush()
    tables = inspect(db.connection()).get_table_names()

    def rows(model: Any, columns: str) -> list[list[Any]]:
        # With no simulations table there is little to list, and the refusal says what to do.
        if (name := model.__tablename__) in tables or model is Simulation:
            return list(_readable(db, model.__table__, columns.split()))
        _log.warning(f"The table {name} has been dropped; `craps-sql init` makes it again.")
        return []

    def names(model: Any, columns: str) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        for item, name in rows(model, columns):
            found.setdefault(item, []).append("?" if name is None else name)
        return found

    simulations = rows(
        Simulation,
        "simulation_id name created_at rules_name rng seed rounds_played rolls_played unfinished "
        "dice_weights",
    )
    for row in simulations:
        row[-1] = row[-1] is not None
    comparisons = rows(
        Comparison, "comparison_id created_at rules_name seed trials_played partial name"
    )
    sweeps = rows(
        Sweep, "sweep_id name created_at seed trials ranked_by planned_cells partial command"
    )
    players = names(Player, "simulation_id player_name")
    strategies = names(ComparedStrategy, "comparison_id strategy_name")
    for items, named in (simulations, players), (comparisons, strategies):
        for row in items:
            row.append(named.get(row[0], []))
    for row in comparisons:
        row.append(_terms(db, row[0]))
    return Contents(
        [StoredSimulation(*row) for row in simulations],
        [StoredComparison(*row) for row in comparisons],
        [StoredSweep(*row) for row in sweeps],
    )


def _terms(db: Session, comparison_id: int) -> str | None:
    """With the unit as it was asked for: the one that was bet would take a compiler to find."""
    try:
        question = stored_question(catalog.find(db, Comparison, comparison_id), [])
    except CrapsError:
        return None
    return question.describe().replace(", until", f", unit {show(question.unit)}, until", 1)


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
                _log.warning(f"{damage.place(table, row)}: {wrong}.")
            values.append(None if wrong else row[name])
        yield values
