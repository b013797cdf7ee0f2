"""Reads only what statistics need of a history, in about half the time that whole rows take."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, case, or_

from craps_sql.game.engine.ledger import Records, integers
from craps_sql.game.house.book import ROLL_CODES
from craps_sql.models import Bet, DiceRoll, Round
from craps_sql.store.dialects.columns import Numbers
from craps_sql.store.simulations.history import BETS, ROLL_CODE, ROLLS, History, Spans
from craps_sql.store.values.damage import sound

PER_ROUND = 2**32  # a moment is round * PER_ROUND + roll, so moments sort in the order of play
DECISION = integers("moment", "player_id", "wagered", "net")


class Throws(NamedTuple):
    roll_ids: Numbers
    places: Numbers  # in `Book.throws`
    shooter_ids: Numbers  # read only for supplied dice, and otherwise 0
    ends_session: NDArray[np.bool_]


def scan(history: History, last: int) -> Iterator[tuple[Throws, Records]]:
    """Stretches of rounds up to `last`, in the order of play: rolls, and the bets they decided."""
    spans, waiting = Spans(history, 1, last), np.zeros(0, DECISION)
    for which, end in spans:
        throws = _rolls(history, which)
        # Bets are found by the round that placed them, so some must wait for a later stretch.
        bets = np.concatenate([waiting, _decisions(history, which)])
        bets = bets.take(np.argsort(bets["moment"], kind="stable"))
        due = np.searchsorted(bets["moment"], (end + 1) * PER_ROUND)
        yield throws, bets[:due]
        waiting, spans.rows = bets[due:], max(len(throws.places), len(bets))


def _rolls(history: History, which: ColumnElement[bool]) -> Throws:
    puck = case((DiceRoll.roll_no > 1, sound(Round.point, 0) * ROLL_CODES), else_=0)
    wanted: dict[str, object] = {"id": DiceRoll.roll_id, "throw": puck + ROLL_CODE}
    if history.simulation.seed is None:
        wanted |= {"shooter": sound(DiceRoll.shooter_id), "round": Round.round_no}
    found = history.columns(wanted, ROLLS, history.mine, which)
    shooter_ids, ends = np.zeros_like(found["id"]), np.zeros(len(found["id"]), bool)
    if "round" in found:
        shooter_ids, closes_round = found["shooter"], np.diff(found["round"], append=0) != 0
        ends = closes_round & np.isin(found["round"], history.session_rounds(which))
    return Throws(found["id"], found["throw"], shooter_ids, ends)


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
