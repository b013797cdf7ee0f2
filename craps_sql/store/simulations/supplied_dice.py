"""Dice that were given up front, kept in the database so that it is complete in itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from craps_sql.game.dice.codes import TOTALS, Labels, Recording, Rolls
from craps_sql.game.dice.generators import SEEDS, Dice, seeded
from craps_sql.game.engine.state import NEVER
from craps_sql.models import Simulation, SuppliedDice
from craps_sql.store import catalog
from craps_sql.store.dialects.columns import Numbers
from craps_sql.store.values import damage
from craps_sql.store.values.stored_weights import model_of

PART = 4096  # rolls in a row of supplied_dice
_TYPES: dict[str, np.dtype[Any]] = {
    "rolls": np.dtype(np.uint8),
    "shooter_ids": np.dtype("<i8"),
    "session_ends": np.dtype(np.uint8),
}
_LARGEST = {"rolls": len(TOTALS) - 1, "shooter_ids": 2**63 - 1, "session_ends": 1}


def store(db: Session, simulation_id: int, log: Recording, shooter_ids: list[int]) -> None:
    """`shooter_ids` has the player for each name in the log's shooter column."""
    columns: dict[str, NDArray[Any]] = {"rolls": log.codes}
    if log.shooters is not None:
        columns["shooter_ids"] = np.array(shooter_ids)[log.shooters.of_roll]
    if log.sessions is not None:
        columns["session_ends"] = np.append(np.diff(log.sessions.of_roll) != 0, True)
    parts = [
        {"simulation_id": simulation_id, "part_no": at // PART}
        | {key: each[at : at + PART].astype(_TYPES[key]).tobytes() for key, each in columns.items()}
        for at in range(0, len(log.codes), PART)
    ]
    db.execute(insert(SuppliedDice), parts)


def recording_of(db: Session, simulation: Simulation) -> Recording:
    """What `store` was given, but that the sessions are numbered."""
    dice, shooters, sessions = StoredDice(db, simulation.simulation_id), None, None
    codes, players = dice.rolls(0, NEVER), catalog.players_of(db, simulation.simulation_id)
    names = {player.player_id: player.player_name for player in players}
    if (ids := logged_shooters(dice, 0, len(codes), [*names])) is not None:
        shooters = _labels(ids, names.__getitem__)
    if "session_ends" in dice.logged:
        ends = dice.column("session_ends", 0, len(codes))
        sessions = _labels(1 + ends.cumsum() - ends, str)
    return Recording(codes, simulation.skipped_throws or 0, shooters, sessions)


def _labels(keys: NDArray[Any], name_of: Callable[[int], str]) -> Labels:
    places = {key: place for place, key in enumerate(dict.fromkeys(keys.tolist()))}
    of_roll = np.array([places[key] for key in keys.tolist()], np.int32)
    return Labels((*map(name_of, places),), of_roll, (0,) * len(places))


def logs_shooters(dice: Dice) -> bool:
    return isinstance(dice, StoredDice) and "shooter_ids" in dice.logged


def logged_shooters(dice: Dice, start: int, count: int, player_ids: list[int]) -> Numbers | None:
    """The player who threw each of these rolls, if the log says."""
    if not (isinstance(dice, StoredDice) and logs_shooters(dice)):
        return None
    ids = dice.column("shooter_ids", start, count)
    if len(gone := np.setdiff1d(ids, player_ids)):
        raise damage.DamagedRow(
            f"players row {gone[0]}: it is missing from simulation {dice.simulation_id},"
            " whose log has that player shoot"
        )
    return ids


def session_ends(dice: Dice, start: int, count: int) -> list[int]:
    """After how many of these rolls each session ends."""
    if not (isinstance(dice, StoredDice) and "session_ends" in dice.logged):
        return []
    ends: list[int] = (np.flatnonzero(dice.column("session_ends", start, count)) + 1).tolist()
    return ends


@dataclass(frozen=True)
class StoredDice:
    db: Session
    simulation_id: int

    @cached_property
    def logged(self) -> set[str]:
        """The columns that are filled in."""
        query = select(SuppliedDice.__table__).filter_by(simulation_id=self.simulation_id)
        parts = self.db.execute(query.limit(1)).mappings().all()
        return {name for part in parts for name in _TYPES if part[name] is not None}

    def rolls(self, start: int, count: int) -> Rolls:
        return self.column("rolls", start, count)

    def column(self, name: str, start: int, count: int) -> NDArray[Any]:
        first, table, kind = start // PART, SuppliedDice.__table__, _TYPES[name]
        query = select(*table.primary_key, table.c[name], func.length(table.c.rolls).label("size"))
        query = query.filter_by(simulation_id=self.simulation_id).order_by(table.c.part_no)
        query = query.where(table.c.part_no.between(first, (start + count) // PART))
        parts = self.db.execute(query).mappings().all()
        if not parts and (start % PART or not start):
            raise self._missing(first)
        for number, part in enumerate(parts, first):
            if part["part_no"] != number:
                raise self._missing(number)
            if not (
                isinstance(part[name], bytes)
                and (1 if part is parts[-1] else PART) <= part["size"] <= PART
                and len(part[name]) == part["size"] * kind.itemsize
                and np.frombuffer(part[name], kind).max() <= _LARGEST[name]
            ):
                raise damage.DamagedRow(f"{damage.place(table, part)}: {name} is damaged")
        joined = b"".join(part[name] for part in parts)
        return np.frombuffer(joined, kind)[start % PART :][:count].copy()

    def _missing(self, part_no: int) -> damage.DamagedRow:
        return damage.DamagedRow(
            f"simulations row {self.simulation_id}: it has no seed,"
            f" and no supplied_dice row with part_no {part_no}"
        )


def dice_of(db: Session, simulation: Simulation) -> Dice:
    rng, seed = simulation.rng, simulation.seed
    if not (model := model_of(simulation)).is_fair and rng != "pcg64":
        raise damage.damaged(simulation, f"rng {rng or 'NULL'} does not go with dice_weights")
    if rng is None and seed is None:
        return StoredDice(db, simulation.simulation_id)
    if rng is None or seed is None or seed not in SEEDS[rng]:
        raise damage.damaged(
            simulation, f"rng {rng or 'NULL'} does not go with seed {damage.shown(seed)}"
        )
    return seeded(rng, seed, simulation.trial_no, model)
