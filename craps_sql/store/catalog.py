"""What a database holds: finding, listing and deleting simulations and comparisons."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

from sqlalchemy import Select, bindparam, delete, func, select, update
from sqlalchemy.orm import Session

from craps_sql.errors import NotFound, StorageError, quoted
from craps_sql.game.layout import Layout, layout_for
from craps_sql.game.rules import from_json
from craps_sql.models import (
    Base,
    Bet,
    ComparedStrategy,
    Comparison,
    DiceRoll,
    Player,
    Round,
    Simulation,
    SuppliedDice,
    Trial,
)
from craps_sql.store.dialects import dialect_of

Model = TypeVar("Model", bound=Base)


@cache
def _by_id(model: Any) -> Select[Any]:
    """Built once, which makes it twice as quick as `Session.get`."""
    query = select(model).where(model.__mapper__.primary_key[0] == bindparam("id"))
    return query.execution_options(populate_existing=True)


def find(db: Session, model: type[Model], key: object) -> Model:
    """The row with this id, as it now stands."""
    kind = model.__name__.lower()
    if not hasattr(key, "__index__"):
        raise NotFound(f"a {kind}'s id is a whole number, not {type(key).__name__} {quoted(key)}")
    number = key.__index__()
    row: Model | None = db.scalar(_by_id(model), {"id": number}) if 0 < number < 2**63 else None
    if row is None:
        other = {"simulation": Comparison, "comparison": Simulation}.get(kind)
        if other and 0 < number < 2**63 and db.get(other, number):
            raise NotFound(f"id {number} is a {other.__name__.lower()}, not a {kind}")
        raise NotFound(f"there is no {kind} with id {number}")
    return row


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


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Stored text that someone has edited by hand gets a message, not a traceback."""
    try:
        yield
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        TypeError,
        ValueError,
        RecursionError,
    ) as error:
        raise StorageError(f"{what} is damaged: {type(error).__name__}: {error}") from None


def layout_of(simulation: Simulation) -> Layout:
    with decoding(f"the rules column of simulation {simulation.simulation_id}"):
        return layout_for(from_json(simulation.rules), simulation.has_faces)


def players_of(db: Session, simulation_id: int) -> list[Player]:
    """In the order of their seats."""
    query = select(Player).filter_by(simulation_id=simulation_id).order_by(Player.player_id)
    return list(db.scalars(query.execution_options(populate_existing=True)))


@dataclass(frozen=True)
class StoredSimulation:
    simulation_id: int
    name: str | None
    created_at: datetime
    rules: str
    rng: str | None
    seed: int | None
    rounds: int
    rolls: int
    unfinished: bool
    players: list[str]


@dataclass(frozen=True)
class StoredComparison:
    comparison_id: int
    created_at: datetime
    rules: str
    seed: int
    trials: int
    partial: bool
    strategies: list[str]


@dataclass(frozen=True)
class Contents:
    simulations: list[StoredSimulation]
    comparisons: list[StoredComparison]


def list_stored(db: Session) -> Contents:
    s, c = Simulation, Comparison
    simulations: Sequence[Any] = db.execute(
        select(s.simulation_id, s.name, s.created_at, s.rules_name.label("rules"), s.rng, s.seed)
        .add_columns(s.rounds_played.label("rounds"), s.rolls_played.label("rolls"), s.unfinished)
        .order_by(s.simulation_id)
    ).all()
    comparisons = db.execute(
        select(c.comparison_id, c.created_at, c.rules_name.label("rules"), c.seed)
        .add_columns(c.trials_played.label("trials"), c.partial)
        .order_by(c.comparison_id)
    ).all()
    names: dict[int, list[str]] = {}
    players = select(Player.simulation_id, Player.player_name).order_by(Player.player_id)
    compared = select(ComparedStrategy.comparison_id, ComparedStrategy.strategy_name)
    for query in players, compared.order_by(ComparedStrategy.strategy_no):
        for item, name in db.execute(query):
            names.setdefault(item, []).append(name)
    return Contents(
        [StoredSimulation(**row._asdict(), players=names.get(row[0], [])) for row in simulations],
        [
            StoredComparison(**row._asdict(), strategies=names.get(row[0], []))
            for row in comparisons
        ],
    )


def find_item(db: Session, item_id: int) -> Simulation | Comparison:
    with suppress(NotFound):
        return find(db, Simulation, item_id)
    with suppress(NotFound):
        return find(db, Comparison, item_id)
    raise NotFound(f"there is no simulation or comparison with id {item_id}")


def delete_stored(db: Session, item_id: int) -> None:
    """Removes a simulation or a comparison, and every row that belongs to it."""
    item = find_item(db, item_id)
    connection = db.connection()
    dialect_of(connection).skip_key_checks(connection)
    statements: list[Any]
    if isinstance(item, Comparison):
        owned = Trial, ComparedStrategy, Comparison
        statements = [update(Comparison).filter_by(comparison_id=item_id).values(partial=True)]
        statements += [delete(model).filter_by(comparison_id=item_id) for model in owned]
    else:
        rounds = select(Round.round_id).filter_by(simulation_id=item_id)
        statements = [
            update(Simulation).filter_by(simulation_id=item_id).values(write_token=0),  # the lock
            delete(Bet).where(Bet.round_id.in_(rounds)),
            delete(DiceRoll).where(DiceRoll.round_id.in_(rounds)),
            *(
                delete(model).filter_by(simulation_id=item_id)
                for model in (Round, Player, SuppliedDice, Simulation)
            ),
        ]
    for statement in statements:
        connection.execute(statement)
    db.expunge(item)
