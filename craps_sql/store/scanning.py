"""Reads only what statistics need of a history, in about half the time that whole rows take."""

from collections.abc import Iterator

import numpy as np
from sqlalchemy import ColumnElement, case, func, or_

from craps_sql.game import dice
from craps_sql.game.ledger import Records, integers
from craps_sql.game.state import ROLL_CODES
from craps_sql.models import Bet, DiceRoll, Round
from craps_sql.store.columns import Numbers
from craps_sql.store.history import ROWS_PER_STRETCH, History

PER_ROUND = 2**32  # a moment is round * PER_ROUND + roll, so moments sort in the order of play
DECISION = integers("moment", "player_id", "wagered", "net")


def scan(history: History, last: int) -> Iterator[tuple[Numbers, Numbers, Records]]:
    """Stretches of rounds up to `last`: their rolls' ids and throws, and the bets they decided.

    A throw is a place in `Book.throws`. Everything comes in the order of play.
    """
    first, size, waiting = 1, 64, np.zeros(0, DECISION)
    while first <= last:
        end = min(first + size - 1, last)
        which = Round.round_no.between(first, end) & (
            Round.simulation_id == history.simulation.simulation_id
        )
        roll_ids, throws = _rolls(history, which)
        # Bets are found by the round that placed them, so some must wait for a later stretch.
        bets = np.concatenate([waiting, _decisions(history, which)])
        bets = bets.take(np.argsort(bets["moment"], kind="stable"))
        due = np.searchsorted(bets["moment"], (end + 1) * PER_ROUND)
        yield roll_ids, throws, bets[:due]
        waiting, rows = bets[due:], max(len(throws), len(bets), 1)
        first, size = end + 1, max(1, min(4 * size, size * ROWS_PER_STRETCH // rows))


def _rolls(history: History, which: ColumnElement[bool]) -> tuple[Numbers, Numbers]:
    puck = case((DiceRoll.roll_no > 1, Round.point * ROLL_CODES), else_=0)
    code = func.coalesce(
        DiceRoll.die1 * 6 + DiceRoll.die2 - 7, DiceRoll.called_total + (dice.WITH_FACES - 2)
    )
    wanted = {"id": DiceRoll.roll_id, "throw": puck + code}
    found = history.columns(wanted, Round.__table__.join(DiceRoll.__table__), which)
    return found["id"], found["throw"]


def _decisions(history: History, which: ColumnElement[bool]) -> Records:
    wanted = {
        "moment": Bet.settled_round_no * PER_ROUND + Bet.settled_roll_no,
        "player_id": Bet.player_id,
        "wagered": Bet.bet_amount_cents + Bet.vig_cents,
        "net": Bet.net_cents,
    }
    decided = or_(*(Bet.bet_result == result for result in ("lose", "win", "push")))
    found = history.columns(wanted, Round.__table__.join(Bet.__table__), which, decided)
    return np.column_stack([*found.values()]).view(DECISION).ravel()
