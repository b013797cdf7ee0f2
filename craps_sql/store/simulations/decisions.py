"""Reads only what statistics need of a history, in about half the time that whole rows take."""

from collections.abc import Iterator

import numpy as np
from sqlalchemy import ColumnElement, case, or_

from craps_sql.game.engine.ledger import Records, integers
from craps_sql.game.house.book import ROLL_CODES
from craps_sql.models import Bet, DiceRoll, Round
from craps_sql.store.dialects.columns import Numbers
from craps_sql.store.simulations.history import BETS, ROLL_CODE, ROLLS, History, Spans
from craps_sql.store.values.damage import sound

PER_ROUND = 2**32  # a moment is round * PER_ROUND + roll, so moments sort in the order of play
DECISION = integers("moment", "player_id", "wagered", "net")


def scan(history: History, last: int) -> Iterator[tuple[Numbers, Numbers, Records]]:
    """Stretches of rounds up to `last`: their rolls' ids and throws, and the bets they decided.

    A throw is a place in `Book.throws`. Everything comes in the order of play.
    """
    spans, waiting = Spans(history, 1, last), np.zeros(0, DECISION)
    for which, end in spans:
        roll_ids, throws = _rolls(history, which)
        # Bets are found by the round that placed them, so some must wait for a later stretch.
        bets = np.concatenate([waiting, _decisions(history, which)])
        bets = bets.take(np.argsort(bets["moment"], kind="stable"))
        due = np.searchsorted(bets["moment"], (end + 1) * PER_ROUND)
        yield roll_ids, throws, bets[:due]
        waiting, spans.rows = bets[due:], max(len(throws), len(bets))


def _rolls(history: History, which: ColumnElement[bool]) -> tuple[Numbers, Numbers]:
    puck = case((DiceRoll.roll_no > 1, sound(Round.point, 0) * ROLL_CODES), else_=0)
    wanted = {"id": DiceRoll.roll_id, "throw": puck + ROLL_CODE}
    found = history.columns(wanted, ROLLS, history.mine, which)
    return found["id"], found["throw"]


def _decisions(history: History, which: ColumnElement[bool]) -> Records:
    wanted = {
        "moment": sound(Bet.settled_round_no) * PER_ROUND + sound(Bet.settled_roll_no),
        "player_id": sound(Bet.player_id),
        "wagered": sound(Bet.bet_amount_cents) + sound(Bet.vig_cents),
        "net": sound(Bet.net_cents),
    }
    decided = or_(*(Bet.bet_result == result for result in ("lose", "win", "push")))
    found = history.columns(wanted, BETS, history.mine, which, decided)
    return np.column_stack([*found.values()]).view(DECISION).ravel()
