"""Reads a simulation's rows back as arrays, a stretch of rounds at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Integer, case, cast, func, literal_column, select
from sqlalchemy.orm import Session

from craps_sql import limits
from craps_sql.errors import StorageError
from craps_sql.game import dice
from craps_sql.game.ledger import BET, NO_ROW, ROLL, Records
from craps_sql.game.state import Result
from craps_sql.models import Bet, DiceRoll, Round, Simulation
from craps_sql.store import catalog, encoding
from craps_sql.store.columns import Numbers
from craps_sql.store.dialects import dialect_of

ROWS_PER_STRETCH = 2**16
_ROLL: Any = DiceRoll  # the arithmetic of game/dice.py works on columns too
ROLL_CODE: ColumnElement[int] = func.coalesce(
    dice.code_of_faces(_ROLL.die1, _ROLL.die2), dice.code_of_total(_ROLL.called_total)
)


@dataclass(frozen=True)
class Stretch:
    """Some rounds with their rolls and the bets placed in them, each in order.

    Rolls and bets are ledger records, except that a bet's `previous` is an id.
    """

    round_nos: Numbers
    points: Numbers
    outcomes: Numbers
    roll_ids: Numbers
    rolls: Records
    bet_ids: Numbers
    bets: Records
    is_last: bool


@dataclass
class Spans:
    """Ranges of rounds, sized so that each holds about `most_rows`, or `ROWS_PER_STRETCH`."""

    first: int
    last: int
    most_rows: int | None = None
    rows: int = 0  # in the latest range, as its reader found

    def __iter__(self) -> Iterator[tuple[ColumnElement[bool], int]]:
        """Each as a condition, and its last round."""
        first, size, most = self.first, 64, self.most_rows or ROWS_PER_STRETCH
        while first <= self.last:
            end = min(first + size - 1, self.last)
            yield Round.round_no.between(first, end), end
            first, size = end + 1, max(1, min(4 * size, size * most // (self.rows + 1)))


class History:
    def __init__(self, db: Session, simulation: Simulation, player_ids: list[int]) -> None:
        self.db, self.simulation, self.player_ids = db, simulation, player_ids
        self.layout = catalog.layout_of(simulation)
        self.mine = Round.simulation_id == simulation.simulation_id

    def last_round(self) -> int:
        """Finished or not."""
        return self.db.scalar(select(func.max(Round.round_no)).where(self.mine)) or 0

    def stretches(
        self, first: int = 1, last: int | None = None, rows: int | None = None
    ) -> Iterator[Stretch]:
        spans = Spans(first, self.last_round() if last is None else last, rows)
        for which, end in spans:
            stretch = self._stretch(which, end == spans.last)
            spans.rows = max(len(stretch.rolls), len(stretch.bets))
            yield stretch

    def open_bets(self) -> tuple[Numbers, Records]:
        return self._bets(Bet.bet_result.is_(None), Bet.player_id.in_(self.player_ids))

    def bets_carried_into(self, round_no: int) -> tuple[Numbers, Records]:
        """Those placed in an earlier round and still on the table when this one began."""
        since = round_no - self.simulation.longest_bet_rounds
        placed = Round.round_no.between(since, round_no - 1)
        ids, settled = self._bets(self.mine, placed, Bet.settled_round_no >= round_no)
        open_ids, still_open = self.open_bets()
        old = still_open["round"] < round_no
        return np.concatenate([ids, open_ids[old]]), np.concatenate([settled, still_open[old]])

    def net_by_seat(self, first: int, last: int) -> list[int]:
        """What each player won or lost on the bets settled in these rounds."""
        query = (
            select(Bet.player_id, func.sum(Bet.net_cents))
            .join(Round)
            .where(self.mine, Bet.settled_round_no.between(first, last))
            .where(Round.round_no.between(first - self.simulation.longest_bet_rounds, last))
            .group_by(Bet.player_id)
        )
        nets = {player_id: int(net or 0) for player_id, net in self.db.execute(query)}
        return [nets.get(player_id, 0) for player_id in self.player_ids]

    def _stretch(self, which: ColumnElement[bool], is_last: bool) -> Stretch:
        outcome = _code(Round.outcome, encoding.RESULTS)
        wanted = {"id": Round.round_no, "point": _or(Round.point, 0), "outcome": outcome}
        rounds = self.columns(wanted, Round.__table__, self.mine, which)
        rolls, bets = self._rolls(which), self._bets(self.mine, which)
        return Stretch(rounds["id"], rounds["point"], rounds["outcome"], *rolls, *bets, is_last)

    def _rolls(self, which: ColumnElement[bool]) -> tuple[Numbers, Records]:
        wanted = {"id": DiceRoll.roll_id, "round": Round.round_no, "roll": DiceRoll.roll_no}
        found = self.columns(
            {**wanted, "shooter": DiceRoll.shooter_id, "dice": ROLL_CODE},
            Round.__table__.join(DiceRoll.__table__),
            self.mine,
            which,
        )
        ids, rolls = found.pop("id"), np.zeros(len(found["dice"]), ROLL)
        found["shooter"] = self._seats(found["shooter"], "dice_rolls", ids)
        _require(
            (found["dice"] >= 0) & (found["dice"] < len(dice.TOTALS)),
            "dice_rolls",
            ids,
            "its dice are impossible",
        )
        for name, values in found.items():
            rolls[name] = values
        return ids, rolls

    def _bets(self, *where: ColumnElement[bool]) -> tuple[Numbers, Records]:
        kinds = [*self.layout.rules.pays]
        # Columns with few values travel as the digits of one number.
        digits = [
            (_code(Bet.bet_type, kinds), 256),
            (_or(Bet.bet_number, 0), 256),
            (cast(Bet.working, Integer), 2),
            (cast(Bet.called_off, Integer), 2),
            (_code(Bet.bet_result, encoding.RESULTS), 8),
        ]
        form: ColumnElement[Any] = Bet.progress.expression
        for digit, base in reversed(digits):
            form = form * _n(base) + digit
        wanted = {
            **{"id": Bet.bet_id, "form": form, "seat": Bet.player_id},
            **{"stake": Bet.bet_amount_cents, "vig": Bet.vig_cents, "net": _or(Bet.net_cents, 0)},
            **{"round": Round.round_no, "roll": Bet.placed_roll_no},
            "previous": _or(Bet.previous_bet_id, NO_ROW),
            "settled_round": _or(Bet.settled_round_no, 0),
            "settled_roll": _or(Bet.settled_roll_no, 0),
        }
        found = self.columns(wanted, Round.__table__.join(Bet.__table__), *where)
        ids, bets = found.pop("id"), np.zeros(len(found["seat"]), BET)
        found["seat"] = self._seats(found["seat"], "bets", ids)
        forms = np.unique(found["form"])
        meanings = np.array([self._meaning(each, kinds) for each in forms.tolist()]).reshape(-1, 4)
        meaning = meanings[np.searchsorted(forms, found.pop("form"))]
        bets["slot"], bets["state"], bets["mode"], bets["result"] = meaning.T
        for name, values in found.items():
            bets[name] = values
        _require(bets["slot"] > 0, "bets", ids, "it is no bet that these rules offer")
        possible = (bets["stake"] > 0) & (bets["stake"] <= limits.BET_CENTS)
        _require(possible, "bets", ids, "its stake is impossible")
        return ids, bets

    def _meaning(self, form: int, kinds: list[str]) -> tuple[int, int, int, int]:
        """The slot, state, mode and result that a bet's digits stand for, or else slot 0."""
        digits = []
        for base in 256, 256, 2, 2, 8:
            form, digit = divmod(form, base)
            digits.append(digit)
        kind, number, working, called_off, result = digits
        try:
            slot = self.layout.slots[kinds[kind], number]
            mode = encoding.mode_of(bool(working), bool(called_off))
            return slot, self.layout.state(slot, form), mode, Result(result)
        except (LookupError, ValueError):
            return 0, 0, 0, 0

    def _seats(self, player_ids: Numbers, table: str, ids: Numbers) -> Numbers:
        known = np.array([*self.player_ids, -1])
        seats = np.searchsorted(known[:-1], player_ids)
        _require(known[seats] == player_ids, table, ids, "its player is not at this table")
        return seats

    def columns(
        self, wanted: Mapping[str, Any], source: Any, *where: ColumnElement[bool]
    ) -> dict[str, Numbers]:
        """Whole-number columns in order of the first. As one text each, they read faster."""
        connection = self.db.connection()
        lists = map(dialect_of(connection).listed, wanted.values())
        texts = connection.execute(select(*lists).select_from(source).where(*where)).one()
        with catalog.decoding(f"a row of simulation {self.simulation.simulation_id}"):
            columns = np.array([np.fromstring(text or "", np.int64, sep=",") for text in texts])
        if (np.diff(columns[0]) < 0).any():
            columns = columns[:, np.argsort(columns[0])]
        return dict(zip(wanted, columns, strict=True))


def _n(number: int) -> ColumnElement[int]:
    return literal_column(str(int(number)), Integer)


def _or(column: Any, otherwise: int) -> ColumnElement[int]:
    return func.coalesce(column, _n(otherwise))


def _code(column: Any, values: Sequence[str | None]) -> ColumnElement[int]:
    """The place of a column's text among `values`, or one past the end."""
    places = {value or "": _n(place) for place, value in enumerate(values)}
    return case(places, value=func.coalesce(column, ""), else_=_n(len(values)))


def _require(holds: NDArray[np.bool_], table: str, ids: Numbers, otherwise: str) -> None:
    if not holds.all():
        raise DamagedRow(f"{table} row {ids[holds.argmin()]}: {otherwise}")


class DamagedRow(StorageError):
    """A stored row that craps-sql cannot have written."""
