"""Dice that were given up front, kept in the database so that it is complete in itself."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from craps_sql.game.dice.codes import TOTALS, Rolls
from craps_sql.game.dice.generators import LARGEST_SEED, Dice, seeded
from craps_sql.models import Simulation, SuppliedDice
from craps_sql.store.values import damage
from craps_sql.store.values.stored_weights import model_of

PART = 4096  # rolls in a row of supplied_dice


def store(db: Session, simulation_id: int, rolls: Rolls) -> None:
    parts = [
        {
            "simulation_id": simulation_id,
            "part_no": at // PART,
            "rolls": rolls[at : at + PART].tobytes(),
        }
        for at in range(0, len(rolls), PART)
    ]
    db.execute(insert(SuppliedDice), parts)


@dataclass(frozen=True)
class StoredDice:
    db: Session
    simulation_id: int

    def rolls(self, start: int, count: int) -> Rolls:
        first, table = start // PART, SuppliedDice.__table__
        query = select(table).filter_by(simulation_id=self.simulation_id).order_by(table.c.part_no)
        query = query.where(table.c.part_no.between(first, (start + count) // PART))
        parts = self.db.execute(query).mappings().all()
        if not parts and (start % PART or not start):
            raise self._missing(first)
        for number, part in enumerate(parts, first):
            if part["part_no"] != number:
                raise self._missing(number)
            codes = part["rolls"]
            if not (
                isinstance(codes, bytes)
                and (1 if part is parts[-1] else PART) <= len(codes) <= PART
                and np.frombuffer(codes, np.uint8).max() < len(TOTALS)
            ):
                raise damage.DamagedRow(f"{damage.place(table, part)}: rolls is damaged")
        joined = b"".join(part["rolls"] for part in parts)
        return np.frombuffer(joined, np.uint8)[start % PART :][:count].copy()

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
    if rng is None or seed is None or seed > LARGEST_SEED[rng]:
        raise damage.damaged(
            simulation, f"rng {rng or 'NULL'} does not go with seed {damage.shown(seed)}"
        )
    return seeded(rng, seed, simulation.trial_no, model)
