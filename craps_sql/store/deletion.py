"""Removing a simulation, comparison or sweep, or whatever a client has left of one."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, exists, inspect, select, update
from sqlalchemy.orm import Session

from craps_sql.errors import NotFound, located
from craps_sql.models import (
    Base,
    Bet,
    Checkpoint,
    ComparedStrategy,
    Comparison,
    DiceRoll,
    LastId,
    Player,
    Round,
    Simulation,
    SuppliedDice,
    Sweep,
    SweepCell,
    Trial,
)
from craps_sql.store import catalog
from craps_sql.store.dialects import dialect_of
from craps_sql.store.failures import constraints_explained
from craps_sql.store.simulations.new_rows import all_or_nothing

_PLAYED = (Bet, Bet.player_id), (DiceRoll, DiceRoll.shooter_id)
_MENTIONS = (
    *(Simulation.simulation_id, Comparison.comparison_id),
    *(Player.simulation_id, Round.simulation_id, SuppliedDice.simulation_id),
    *(Checkpoint.simulation_id, ComparedStrategy.comparison_id, Trial.comparison_id),
    *(Sweep.sweep_id, SweepCell.sweep_id),
)
_OWNED: dict[str, tuple[type[Base], ...]] = {
    "simulation": (Simulation,),
    "comparison": (Trial, ComparedStrategy, Comparison),
    "sweep": (SweepCell, Sweep),
}


def kind_of(db: Session, item_id: int) -> str:
    """ "simulation", "comparison" or "sweep", even if its own row has gone."""
    item_id = catalog.as_id(item_id, "simulation or comparison")
    if item_id in catalog.IDS:
        for column in _MENTIONS:
            if db.scalar(select(exists().where(column == item_id))):
                return column.key.removesuffix("_id")
        last = db.scalar(select(LastId.last_id).filter_by(table_name="simulations"))
        if isinstance(last, int) and 0 < item_id <= last:
            for model, player in _PLAYED:
                if db.scalar(
                    select(select(player).where(_no_round(model), _no_player(player)).exists())
                ):
                    return "simulation"
    raise NotFound(f"there is no simulation or comparison with id {item_id}")


def delete_stored(db: Session, item_id: int) -> None:
    """Removes a simulation, comparison or sweep, and every row that belongs to it."""
    kind, item_id = kind_of(db, item_id), int(item_id)
    model: Any = _OWNED[kind][-1]
    connection, key = db.connection(), model.__mapper__.primary_key[0]
    if not _has_keys_of_users(connection):
        dialect_of(connection).skip_key_checks(connection)  # which would read every bet and roll
    with located(f"{kind} {item_id} was not deleted"), constraints_explained(db):
        connection.execute(update(model).where(key == item_id).values(seed=model.seed))  # the lock
        with all_or_nothing(db):
            if model is Simulation:
                _delete_simulation(connection, item_id)
            else:
                for owned in _OWNED[kind]:
                    connection.execute(delete(owned).filter_by(**{key.name: item_id}))
    if (held := db.identity_map.get((model, (item_id,), None))) is not None:
        db.expunge(held)


def _has_keys_of_users(connection: Connection) -> bool:
    found = inspect(connection)
    theirs = set(found.get_table_names()) - {*Base.metadata.tables, "alembic_version"}
    return any(map(found.get_foreign_keys, theirs))


def _delete_simulation(connection: Connection, simulation_id: int) -> None:
    def mine(*columns: Any) -> Any:
        return select(*columns).filter_by(simulation_id=simulation_id)

    def remove(model: type[Base], *where: ColumnElement[bool]) -> int:
        return connection.execute(delete(model).where(*where)).rowcount

    players, rounds = mine(Player.player_id), mine(Round.round_id)
    rolls_played = connection.scalar(mine(Simulation.rolls_played))
    open_bets = Bet.bet_result.is_(None), Bet.player_id.in_(players), _no_round(Bet)
    # Finding rows whose round has gone takes a look at every row, so it needs a sign of them.
    has_strays = connection.scalar(select(exists().where(*open_bets)))
    has_strays |= remove(DiceRoll, DiceRoll.round_id.in_(rounds)) != rolls_played
    if has_strays:
        for model, player in _PLAYED:
            # With no round and no player, a row is part of no simulation that could be named.
            stray = _no_round(model) & (player.in_(players) | _no_player(player))
            remove(model, stray | model.round_id.in_(rounds))
    else:
        remove(Bet, Bet.round_id.in_(rounds))
    for owned in Checkpoint, Round, Player, SuppliedDice, Simulation:
        remove(owned, owned.simulation_id == simulation_id)


def _no_round(model: type[Bet | DiceRoll]) -> ColumnElement[bool]:
    return ~exists().where(Round.round_id == model.round_id).correlate_except(Round)


def _no_player(column: Any) -> ColumnElement[bool]:
    return ~exists().where(Player.player_id == column).correlate_except(Player)
