"""Dice that were given up front, kept in the database so that it is complete in itself."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from craps_sql.errors import StorageError
from craps_sql.game import dice
from craps_sql.models import Simulation, SuppliedDice

PART = 4096  # rolls in a row of supplied_dice


def store(db: Session, simulation_id: int, rolls: dice.Rolls) -> None:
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

    def rolls(self, start: int, count: int) -> dice.Rolls:
        parts = self.db.scalars(
            select(SuppliedDice.rolls)
            .filter_by(simulation_id=self.simulation_id)
            .where(SuppliedDice.part_no.between(start // PART, (start + count) // PART))
            .order_by(SuppliedDice.part_no)
        )
        rolls = np.frombuffer(b"".join(parts), np.uint8)[start % PART :][:count].copy()
        if rolls.max(initial=0) >= len(dice.TOTALS):
            raise StorageError(f"the supplied dice of simulation {self.simulation_id} are damaged")
        return rolls


def dice_of(db: Session, simulation: Simulation) -> dice.Dice:
    if simulation.rng is None or simulation.seed is None:
        return StoredDice(db, simulation.simulation_id)
    return dice.seeded(
        simulation.rng, dice.choose_seed(simulation.rng, simulation.seed), simulation.trial_no
    )
