"""Running totals over a history of any length, taken a stretch at a time in constant memory."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from craps_sql.analysis.distribution import Array, Distribution
from craps_sql.analysis.history.series import Series, runs
from craps_sql.game.engine.ledger import Records
from craps_sql.game.house.book import ROLL_CODES, Event, Result
from craps_sql.game.house.layout import Layout
from craps_sql.store.simulations.decisions import PER_ROUND

BUCKETS = 1_000  # across a picture: about one to a pixel


class RollSpan(NamedTuple):
    """A hand or a streak."""

    length: int = 0
    first_round: int = 0
    first_roll_id: int = 0


def _longest(spans: Iterable[RollSpan]) -> RollSpan:
    """The first, if there is a tie."""
    return max(spans, key=lambda span: span.length)


class Lengths:
    """How many rolls each round takes, or each hand."""

    def __init__(self) -> None:
        self.finished = Distribution()
        self.longest = self.current = RollSpan()

    def add(self, ends: Array, round_nos: Array, roll_ids: Array) -> None:
        """`ends` marks each roll that finishes one."""
        starts = np.flatnonzero(np.append(True, ends))
        lengths = np.diff(starts, append=len(ends))
        lengths[0] += self.current.length

        def span(place: int) -> RollSpan:
            length, start = int(lengths[place]), starts[place]
            if place == 0 and self.current.length:
                return self.current._replace(length=length)
            if not length:
                return RollSpan()
            return RollSpan(length, int(round_nos[start]), int(roll_ids[start]))

        self.finished += Distribution.of(lengths[:-1])
        self.longest = _longest([self.longest, span(int(lengths.argmax()))])
        self.current = span(len(lengths) - 1)


class RollTally:
    def __init__(self, layout: Layout) -> None:
        self._events = np.array([throw.event for throw in layout.book.throws], np.int8)
        self._results = np.array([throw.result for throw in layout.book.throws], np.int8)
        self._throws = np.zeros(len(self._events), np.int64)
        self.games = self.wins = 0
        self.rounds, self.hands = Lengths(), Lengths()
        self.streaks = {True: RollSpan(), False: RollSpan()}  # the longest, of wins and of losses
        self._streak, self._winning = 0, False
        self.win_rate = Series(lambda games: np.floor(np.log10(games) * BUCKETS / 6))

    def add(self, roll_ids: Array, throws: Array) -> None:
        events, results = self._events[throws], self._results[throws]
        ends = results != Result.OPEN
        round_nos = self.games + 1 + ends.cumsum() - ends
        self._throws += np.bincount(throws, minlength=len(self._throws))
        self.rounds.add(ends, round_nos, roll_ids)
        self.hands.add(events == Event.SEVEN_OUT, round_nos, roll_ids)
        if len(decisions := results[ends]):
            self._add_games(decisions == Result.WIN)

    def count(self, event: Event, point: int = 0) -> int:
        """How often this happened with the puck on `point`."""
        return int((self._throws * (self._events == event)).reshape(-1, ROLL_CODES)[point].sum())

    def by_roll(self) -> Array:
        """How often each roll came, by its code in `game/dice/codes.py`."""
        return np.asarray(self._throws.reshape(-1, ROLL_CODES).sum(axis=0))

    def _add_games(self, won: Array) -> None:
        starts, lengths = runs(won)
        sides = won[starts]
        if sides[0] == self._winning:
            starts[0] -= self._streak
            lengths[0] += self._streak
        for side, record in self.streaks.items():
            ours = lengths * (sides == side)
            best = RollSpan(int(ours.max()), self.games + 1 + int(starts[ours.argmax()]))
            self.streaks[side] = _longest([record, best])
        self._streak, self._winning = int(lengths[-1]), bool(won[-1])
        games, wins = self.games + 1 + np.arange(len(won)), self.wins + won.cumsum()
        self.win_rate.add(games, wins / games)
        self.games, self.wins = int(games[-1]), int(wins[-1])


class MoneyTally:
    """One player's worth, which is bankroll plus money on the table, in cents."""

    def __init__(self, start: int, rounds: int) -> None:
        self.start = self.worth = self.peak = start
        self.wagered = self.drawdown = 0
        self.by_round = Series(lambda round_nos: round_nos // (rounds // BUCKETS + 1))
        self.by_round.add(np.array([0]), np.array([start]))

    def add(self, decisions: Records) -> None:
        if not len(decisions):
            return
        # A roll settles its bets all at once: one that wins makes no peak before another loses.
        starts, sizes = runs(decisions["moment"])
        worth = self.worth + decisions["net"].cumsum()[starts + sizes - 1]
        peaks = np.maximum(np.maximum.accumulate(worth), self.peak)
        self.worth, self.peak = int(worth[-1]), int(peaks[-1])
        self.drawdown = max(self.drawdown, int((peaks - worth).max()))
        self.wagered += int(decisions["wagered"].sum())
        self.by_round.add(decisions["moment"][starts] // PER_ROUND, worth)
