"""A comparison's strategies and stop rules, and the batches in which its trials are played."""

import re
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import mode
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np

from craps_sql import cancelling, limits
from craps_sql.errors import InvalidInput, plural
from craps_sql.game import dice
from craps_sql.game.chart import new_chart
from craps_sql.game.kernel import packed, runner
from craps_sql.game.layout import layout_for
from craps_sql.game.ledger import Records
from craps_sql.game.money import Amount, show
from craps_sql.game.players import (
    Entrant,
    PlayerSpec,
    StrategyLike,
    check_fault,
    sit_down,
    specify,
)
from craps_sql.game.rules import Rules, RulesLike, load_rules
from craps_sql.game.state import NEVER, NO_FLOOR, Stops, Table
from craps_sql.game.strategy.notes import Notes, forget_refusals, notes_on
from craps_sql.game.trials import TRIAL, play_trials

DEFAULT_ROLLS = 200
CHART_POSITIONS = 30_000
_PAGES_AT_ONCE = 2048  # of dice: few enough to stay in the processor's cache


@dataclass(frozen=True)
class Study:
    """Everything that decides how a comparison's trials end."""

    rules: Rules
    players: tuple[PlayerSpec, ...]
    seed: int
    is_open_ended: bool = False  # no limit was asked for, so the one on rolls is only a cap
    key: str = field(default_factory=lambda: uuid4().hex)  # tells a worker that it is the same one

    @property
    def stops(self) -> Stops:
        return self.players[0].stops

    @property
    def likely_rolls(self) -> int:
        """A generous guess at the length of a trial."""
        rolls = min(self.stops.rolls, self.stops.rounds * 9 // 2, self.stops.shooters * 12) + 40
        return rolls if self.stops.goal == NEVER else min(rolls, 2_000)

    @property
    def pages(self) -> int:
        """How many pages of dice are dealt to every trial."""
        return min(self.likely_rolls // dice.Pcg64.PAGE + 1, dice.Pcg64.SHARED_PAGES)

    @cached_property
    def units(self) -> list[int]:
        """Each strategy's unit as it is really bet, or 0 if it has stakes of its own."""
        return [sit_down(spec, 0, layout_for(self.rules))[1].unit for spec in self.players]

    def alone(self, number: int, bankroll: int | None = None) -> "Study":
        """One of the strategies on the same dice and terms, perhaps with another bankroll."""
        spec, stops = self.players[number], self.stops
        if bankroll is not None:
            more = bankroll - spec.bankroll
            floor = stops.floor + more * (stops.floor != NO_FLOOR)
            stops = replace(stops, floor=floor, goal=stops.goal + more * (stops.goal != NEVER))
            spec = replace(spec, bankroll=bankroll, stops=stops)
        return Study(self.rules, (spec,), self.seed, self.is_open_ended)

    def describe(self, capped: bool = True) -> str:
        """How a trial starts and ends, in a line."""
        stops, bankroll = self.stops, self.players[0].bankroll
        lengths = {"roll": stops.rolls, "round": stops.rounds, "shooter": stops.shooters}
        endless = self.is_open_ended and not capped
        ends = [plural(n, what) for what, n in lengths.items() if n != NEVER and not endless]
        if stops.floor >= 0:
            ends.append(f"a loss of {show(bankroll - stops.floor)}")
        if stops.goal != NEVER:
            ends.append(f"a win of {show(stops.goal - bankroll)}")
        until = f"until {', '.join(ends)} or ruin" + ", with no limit on rolls" * endless
        return f"{show(bankroll)}{self._describe_units()}, {until}"

    def _describe_units(self) -> str:
        if not any(self.units):
            return ""
        usual = mode(filter(None, self.units))
        others = {
            f"{show(unit)} for {spec.strategy_name}": None
            for spec, unit in zip(self.players, self.units, strict=True)
            if unit not in (0, usual)
        }
        article = "an" if re.match(r"\$(8|1[18]\b)", show(usual)) else "a"
        return f" with {article} {show(usual)} unit" + f" ({', '.join(others)})" * bool(others)

    @property
    def has_functions(self) -> bool:
        return any(callable(player.strategy) for player in self.players)


def prepare_study(
    strategies: Iterable[StrategyLike] | StrategyLike,
    *,
    rolls: int | None = None,
    rounds: int | None = None,
    shooters: int | None = None,
    bankroll: Amount = 300,
    unit: Amount = 10,
    stop_loss: Amount | None = None,
    win_goal: Amount | None = None,
    rules: RulesLike = "casino",
    seed: int | None = None,
) -> Study:
    """Checks a comparison's options. The stop-loss and win goal are relative to the bankroll."""
    several = isinstance(strategies, Iterable) and not isinstance(strategies, str)
    named: list[Any] = list(strategies) if several else [strategies]  # type: ignore[arg-type]
    if not 0 < len(named) <= limits.STRATEGIES_COMPARED:
        raise InvalidInput(f"compare from 1 to {limits.STRATEGIES_COMPARED} strategies")
    lengths = {"rolls": rolls, "rounds": rounds, "shooters": shooters}
    limit = {
        what: limits.whole_number(length, what, limits.TRIAL_ROLLS // 10 ** (what != "rolls"))
        for what, length in lengths.items()
        if length is not None
    }
    if len(limit) > 1:
        raise InvalidInput(f"give only one of {' and '.join(limit)}")
    is_open_ended = not limit and win_goal is not None
    limit = limit or {"rolls": limits.TRIAL_ROLLS if is_open_ended else DEFAULT_ROLLS}
    in_force, players = load_rules(rules), []
    for strategy in named:
        spec = specify(Entrant("", bankroll, strategy, unit, stop_loss, win_goal))
        players.append(replace(spec, stops=replace(spec.stops, ruin=True, **limit)))
        sit_down(spec, 0, layout_for(in_force))
    return Study(in_force, tuple(players), dice.choose_seed("pcg64", seed), is_open_ended)


class Batch(NamedTuple):
    """Trials from `first` on, as a row of `TRIAL` records for each strategy."""

    first: int
    results: Records
    notes: list[Notes]


class _Contestant:
    """One strategy, ready to play trials."""

    def __init__(self, study: Study, spec: PlayerSpec, compiled: bool) -> None:
        self.layout = layout = layout_for(study.rules)
        self.spec, self.book, self.table, self.chart = spec, layout.book, Table(), None
        self.seat, self.plan = sit_down(spec, 0, layout)
        self.dice = dice.Pcg64(study.seed)
        compiled = compiled and not callable(spec.strategy)
        self.kernel = runner(play_trials, compiled)
        if compiled:
            self.chart = new_chart(layout, self.plan, CHART_POSITIONS)
            self.book, self.table = packed(self.book), packed(self.table)
            self.seat, self.plan = packed(self.seat), packed(self.plan)

    def play(self, first: int, openings: dice.Rolls, results: Records) -> None:
        state = self.book, self.table, self.seat, self.plan, self.chart
        done = 0
        while done < len(openings):
            cancelling.check()
            rolls = openings[done:]
            if so_far := int(self.table.rolls):  # the trial has outlasted its dice
                self.dice.trial = first + done
                rolls = self.dice.rolls(so_far, so_far)[np.newaxis]
            done += self.kernel(*state, rolls, results[done:])
            if self.seat.fault:
                when = f"trial {first + done:,}, after {self.table.rolls:,} rolls"
                check_fault(self.spec, self.seat, self.plan, when)

    def take_notes(self) -> Notes:
        notes = notes_on(self.plan, self.layout)
        forget_refusals(self.plan, notes)
        return notes


_worker = threading.local()


def play_batch(study: Study, compiled: bool, first: int, count: int) -> Batch:
    """The unit of work, here or on a cluster. A thread keeps its charts for the next batch."""
    key, contestants = _worker.__dict__.pop("ready", (None, []))  # gone if this batch fails
    if key != study.key:
        contestants = [_Contestant(study, spec, compiled) for spec in study.players]
    results = np.empty((len(contestants), count), TRIAL)
    at_once = _PAGES_AT_ONCE // study.pages
    for at in range(0, count, at_once):
        openings = dice.Pcg64(study.seed, first + at).openings(
            min(at_once, count - at), study.pages
        )
        for contestant, rows in zip(contestants, results, strict=True):
            contestant.play(first + at, openings, rows[at:])
    _worker.ready = study.key, contestants
    return Batch(first, results, [contestant.take_notes() for contestant in contestants])
