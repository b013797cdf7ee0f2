"""Trials: one player alone at the table, from the first roll to an ending, many times over."""

from dataclasses import dataclass
from threading import Event as Signal

import numpy as np

from craps_sql.game import dice, engine
from craps_sql.game.kernel import kernel, pack, runner
from craps_sql.game.layout import layout_for
from craps_sql.game.ledger import Records, integers
from craps_sql.game.play import step, take_turn
from craps_sql.game.players import Notes, PlayerSpec, check_fault, notes_on, sit_down
from craps_sql.game.rules import Rules
from craps_sql.game.state import WORDS, Book, Ending, Event, Fault, Seat, Stops, Table
from craps_sql.game.strategy.plan import Plan

RAN_SHORT = -1  # in place of the bankroll needed, which is then more than the player had
TRIAL = integers("net", "rolls", "rounds", "wagered", "drawdown", "needed", "ending", "goal")


@dataclass(frozen=True)
class Study:
    """Everything that decides the outcome of a comparison's trials."""

    rules: Rules
    players: tuple[PlayerSpec, ...]
    seed: int

    @property
    def stops(self) -> Stops:
        return self.players[0].stops

    @property
    def pages(self) -> int:
        """How many pages of dice will see most trials to their end."""
        stops = self.stops
        likely = min(stops.rolls, stops.rounds * 4.5, stops.shooters * 12) + 40
        return int(min(likely // dice.Pcg64.PAGE + 1, dice.Pcg64.SHARED_PAGES))


@dataclass(frozen=True)
class Batch:
    """Trials `first` onward, as a row of `TRIAL` records for each player."""

    first: int
    results: Records
    notes: list[Notes]


class Bench:
    """A study made ready to play. One thread uses it for one batch after another."""

    def __init__(self, study: Study, compiled: bool) -> None:
        self.study = study
        layout = layout_for(study.rules)
        self._players = []
        for spec in study.players:
            seat, plan = sit_down(spec, 0, layout)
            parts = layout.book, Table(), seat, plan
            packed = compiled and not callable(spec.strategy)
            state = tuple(pack([part])[0] for part in parts) if packed else parts
            self._players.append((spec, runner(play_trials, packed), state))

    def play(self, first: int, count: int, cancelled: Signal | None = None) -> Batch:
        openings = dice.Pcg64(self.study.seed, first).openings(count, self.study.pages)
        results = np.empty((len(self._players), count), TRIAL)
        more = dice.Pcg64(self.study.seed)
        notes = []
        for rows, (spec, run, state) in zip(results, self._players, strict=True):
            _, table, seat, plan = state
            done = 0
            while done < count and not (cancelled and cancelled.is_set()):
                if table.rolls:  # the trial has outlasted its dice
                    more.trial = first + done
                    rolls = more.rolls(int(table.rolls), int(table.rolls))
                    done += run(*state, rolls[np.newaxis], rows[done:])
                else:
                    done += run(*state, openings[done:], rows[done:])
                check_fault(spec, seat, plan, f"trial {first + done:,}, roll {table.rolls:,}")
            notes.append(notes_on(plan))
        return Batch(first, results, notes)


@kernel
def play_trials(
    book: Book, table: Table, seat: Seat, plan: Plan, rolls: dice.Rolls, results: Records
) -> int:
    """Plays a trial on each row of dice, and returns how many it finished.

    A trial that outlasts its row is left as it stands, and goes on with the next call's first row.
    """
    for trial in range(len(rolls)):
        if table.rolls == 0:
            take_turn(book, table, seat, plan, None)
        for roll in rolls[trial]:
            if seat.done:
                break
            step(book, table, seat, plan, int(roll))
        if not seat.done or seat.fault != Fault.NONE:
            return trial
        row = results[trial]
        row["net"], row["wagered"] = seat.worth - seat.start, seat.wagered
        row["rolls"], row["rounds"], row["drawdown"] = table.rolls, table.rounds, seat.drawdown
        short = seat.ran_short or seat.ending == Ending.RUIN
        row["needed"] = RAN_SHORT if short else seat.start - seat.lowest_cash
        row["ending"], row["goal"] = seat.ending, seat.peak >= seat.stops.goal
        start_over(table, seat, plan)
    return len(rolls)


@kernel
def start_over(table: Table, seat: Seat, plan: Plan) -> None:
    """Clears the table and seat of a finished trial, which has left no bets behind."""
    table.point = table.last_total = table.rolls = table.rounds = table.round_rolls = 0
    table.shooters, table.last_event = 0, Event.NOTHING
    engine.new_hand(table)
    seat.cash = seat.worth = seat.peak = seat.lowest_cash = seat.start
    seat.drawdown = seat.wagered = 0
    seat.awake = seat.short_at = seat.able_at = -1
    seat.ran_short = seat.done = False
    seat.ending = Ending.PLAYING
    for word in range(WORDS):
        seat.won[word] = seat.lost[word] = 0
    for memory in range(plan.memories):
        plan.registers[memory] = plan.first_memory[memory]
