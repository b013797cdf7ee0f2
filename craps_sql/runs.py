"""Stored runs: strategies play, a batch of rolls at a time, and every batch is saved whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from sqlalchemy.orm import Session

from craps_sql import limits
from craps_sql.errors import InvalidInput
from craps_sql.game import money, tomlfile
from craps_sql.game.dice import Recording
from craps_sql.game.kernel import pack, packed, runner
from craps_sql.game.play import play
from craps_sql.game.players import PlayersLike, PlayerSpec, check_fault, plan_for
from craps_sql.game.setup import (
    DiceSource,
    Setup,
    prepare_run,
)
from craps_sql.game.state import NEVER, SLOTS, WORD_BITS, Stops, Table
from craps_sql.game.strategy.function import StrategyFunction
from craps_sql.game.strategy.notes import Refused, notes_on
from craps_sql.game.strategy.plan import Op, Plan
from craps_sql.models import Player, Simulation
from craps_sql.pace import Pace, Progress
from craps_sql.store import catalog, creating, encoding, house, space, supplied
from craps_sql.store.damage import damaged, place_of
from craps_sql.store.history import History, missing_round
from craps_sql.store.saving import save
from craps_sql.store.sitting import Sitting, lock

BATCH_ROLLS = 2**16
BATCH_BETS = 2**16
WORTH_COMPILING = 60_000  # rounds times rules: about what plain Python plays while Numba loads


@dataclass(frozen=True)
class PlayerResult:
    name: str
    bankroll: Decimal
    on_table: Decimal
    net: Decimal
    strategy: str | None
    ending: str | None
    refused: list[Refused]
    rules_never_fired: list[int]


@dataclass(frozen=True)
class RunResult:
    simulation_id: int
    seed: int | None
    rng: str | None
    rules: str
    rules_in_force: str
    caveat: str | None
    rounds: int
    rolls: int
    round_open: bool  # the dice stopped with a point on
    out_of_dice: bool  # the supplied dice ran out before the rounds that were asked for
    players: list[PlayerResult]


def run_simulation(
    db: Session,
    players: PlayersLike | None = None,
    *,
    dice_from: int | None = None,
    pace: Pace | None = None,
    **options: Any,
) -> RunResult:
    """Plays and stores a simulation. The options are those of `prepare_run`.

    `dice_from` takes a stored simulation's dice and, unless they are given, its rules and length.
    """
    source = None if dice_from is None else stored_dice(db, dice_from)
    return start_run(db, prepare_run(players, source=source, **options), pace)


def stored_dice(db: Session, simulation_id: int) -> Setup:
    """A setup with the rules of a stored simulation, and just the dice that it rolled."""
    simulation = catalog.find(db, Simulation, simulation_id)
    if not simulation.rolls_played:
        raise InvalidInput(f"simulation {simulation_id} has no rolls")
    dice = supplied.dice_of(db, simulation)
    source = DiceSource(simulation.rng, simulation.seed, simulation.trial_no)
    if simulation.seed is None:
        source = DiceSource(recording=Recording(dice.rolls(0, NEVER)))
    layout = house.layout_of(simulation)
    return Setup(layout.rules, source, rolls=encoding.load_table(simulation, layout).rolls)


def start_run(db: Session, setup: Setup, pace: Pace | None = None) -> RunResult:
    pace = pace or Pace()
    with pace.job(db):
        return _Run(db, creating.new_simulation(db, setup), setup.players, pace).play()


def resume(
    db: Session,
    simulation_id: int | None = None,
    rounds: int | None = None,
    pace: Pace | None = None,
) -> RunResult:
    """Finishes an interrupted run, or plays `rounds` more."""
    pace, simulation_id = pace or Pace(), catalog.find_simulation(db, simulation_id).simulation_id
    with pace.job(db):
        return _resumed(db, simulation_id, rounds, pace).play()


def _resumed(db: Session, simulation_id: int, rounds: int | None, pace: Pace) -> "_Run":
    lock(db, simulation_id)
    simulation = catalog.find(db, Simulation, simulation_id)
    players = _players(db, simulation_id)
    specs = [_stored_spec(player) for player in players]
    if not any(spec.strategy for spec in specs):
        raise InvalidInput(
            f"simulation {simulation_id} was played by hand: no player has a strategy"
        )
    if last := simulation.rounds_played:  # play must not go on from rows that have been deleted
        history = History(db, simulation, [player.player_id for player in players])
        if not len(next(history.stretches(last, last)).rolls):
            raise missing_round(simulation_id, last)
    if rounds is not None:
        more = limits.whole_number(rounds, "rounds", limits.ROUNDS)
        simulation.planned_rounds, simulation.planned_rolls = simulation.rounds_played + more, None
        db.flush()
    elif simulation.rng and not (simulation.planned_rounds or simulation.planned_rolls):
        for player, spec in zip(players, specs, strict=True):
            if not player.ending and not spec.stops_in_time:
                raise damaged(
                    simulation,
                    f"planned_rounds is NULL and {spec.name} has no limit; say how many rounds",
                )
    return _Run(db, simulation, specs, pace)


def _players(db: Session, simulation_id: int) -> list[Player]:
    if not (players := catalog.players_of(db, simulation_id)):
        raise InvalidInput(f"simulation {simulation_id} has no rows in players")
    return players


def _stored_spec(player: Player, function: StrategyFunction | None = None) -> PlayerSpec:
    name, start = player.player_name, player.starting_bankroll_cents
    stops = encoding.load_stops(player)
    if player.strategy_name is None:
        return PlayerSpec(name, start, stops=stops)
    if player.unit_cents is None:
        raise damaged(player, "it has a strategy_name, but no unit_cents")
    strategy = encoding.stored_strategy(player) if function is None else function
    return PlayerSpec(name, start, strategy, player.unit_cents, stops)


class _Run:
    def __init__(
        self, db: Session, simulation: Simulation, specs: Sequence[PlayerSpec], pace: Pace
    ) -> None:
        self.db, self.specs, self.pace = db, specs, pace
        self.simulation_id = simulation.simulation_id
        # All else about a player is read from the row, which a client may change between batches.
        self.functions = {
            player.player_id: spec.strategy
            for player, spec in zip(_players(db, self.simulation_id), specs, strict=True)
            if callable(spec.strategy)
        }
        self.out_of_dice = False
        self.seed, self.rng = simulation.seed, simulation.rng
        self.last_round = simulation.planned_rounds or NEVER
        self.last_roll = simulation.planned_rolls or NEVER
        stops = specs[0].stops
        rolls_left = min(self.last_roll, stops.rolls, 9 * stops.shooters) - simulation.rolls_played
        rounds_left = min(self.last_round, stops.rounds) - simulation.rounds_played
        self.likely_rounds = min(rounds_left, rolls_left // 3)

    def play(self) -> RunResult:
        sitting, is_first = None, True
        while True:
            self.pace.begin_batch(self.db)
            # Another process may be resuming it too, so each batch starts from what is stored.
            sitting = lock(self.db, self.simulation_id, sitting)
            if not len(sitting.plans):
                self._sit_down(sitting)
            going = self._play_batch(sitting)
            if going and is_first:
                self._check_room(sitting)
            is_first = False
            save(self.db, sitting, unfinished=going)
            self.pace.end_batch(self.db, self._progress(sitting.table))
            if not going:
                return self._result(sitting)

    def _check_room(self, sitting: Sitting) -> None:
        """Judges by the first batch, before it is stored. Stop rules could end play at any time."""
        rolls, bets = sitting.ledger.rolls(), sitting.ledger.bets()
        if all(spec.stops != Stops() for spec in self.specs) or len(rolls) < 2:
            return
        first, last = int(rolls[0]["round"]), int(rolls[-1]["round"])
        # The bets of its second half, by when those who go broke early have done so.
        late_bets = 2 * np.count_nonzero(bets["round"] > (first + last) / 2)
        rounds, done = last - first + 1, self._progress(sitting.table)
        size = rounds * space.ROUND_BYTES + len(rolls) * space.ROLL_BYTES
        size += int(late_bets) * space.BET_BYTES
        batches = ((done.total or 0) - done.done) / (
            rounds if done.unit == "rounds" else len(rolls)
        )
        space.check_room(self.db, size * (batches + 1), f"{done.total or 0:,} {done.unit}")

    def _progress(self, table: Table) -> Progress:
        if self.last_round != NEVER:
            return Progress(self.simulation_id, int(table.rounds), self.last_round, "rounds")
        total = None if self.last_roll == NEVER else self.last_roll
        return Progress(self.simulation_id, int(table.rolls), total, "rolls")

    def _sit_down(self, sitting: Sitting) -> None:
        """Gives a freshly loaded sitting its strategies, in the form that the kernel takes."""
        players = _players(self.db, self.simulation_id)
        self.specs = [_stored_spec(each, self.functions.get(each.player_id)) for each in players]
        plans = []
        for spec, seat, player in zip(self.specs, sitting.seats, players, strict=True):
            with tomlfile.located(f"{place_of(player)}: strategy_text"):
                plans.append(plan_for(spec, seat, sitting.layout))
            if player.strategy_state is not None:
                encoding.load_strategy_state(player, sitting.layout, seat, plans[-1])
        compiled = self.pace.compiled
        if compiled is None:
            compiled = self.likely_rounds * sum(plan.rules for plan in plans) > WORTH_COMPILING
        compiled = compiled and not any(callable(spec.strategy) for spec in self.specs)
        self.kernel, self.book = runner(play, compiled), sitting.layout.book
        self.rows_per_roll = sum(map(_most_rows_per_roll, plans))
        sitting.plans = plans
        if compiled:
            self.book, sitting.table = packed(self.book), packed(sitting.table)
            sitting.seats, sitting.plans = pack(sitting.seats), pack(plans)

    def _play_batch(self, sitting: Sitting) -> bool:
        """Returns whether there is more to play."""
        table = sitting.table
        likely_enough = 8 * max(self.last_round - int(table.rounds), 0) + 64
        rolls_left = max(self.last_roll - int(table.rolls), 0)
        count = min(self.pace.batch_size or BATCH_ROLLS, rolls_left, likely_enough)
        dice = sitting.dice.rolls(int(table.rolls), count)
        sitting.turn_page(BATCH_BETS + self.rows_per_roll, len(dice))
        last_row = len(sitting.bet_ids) + BATCH_BETS
        state = self.book, table, sitting.seats, sitting.plans
        playing = self.kernel(*state, dice, self.last_round, last_row, sitting.ledger)
        for spec, seat, plan in zip(self.specs, sitting.seats, sitting.plans, strict=True):
            check_fault(spec, seat, plan, f"round {table.rounds + 1:,}")
        self.out_of_dice = len(sitting.ledger.rolls()) == len(dice) < count
        at_the_end = table.rounds >= self.last_round or table.rolls >= self.last_roll
        self.out_of_dice &= playing and not at_the_end
        return playing and not self.out_of_dice and not at_the_end

    def _result(self, sitting: Sitting) -> RunResult:
        players = []
        for spec, seat, plan in zip(self.specs, sitting.seats, sitting.plans, strict=True):
            notes = notes_on(plan, sitting.layout)
            amounts = seat.cash, seat.worth - seat.cash, seat.worth - seat.start
            bankroll, on_table, net = map(money.to_dollars, amounts)
            strategy = spec.strategy_name if spec.strategy else None
            story = strategy, encoding.ENDINGS[seat.ending], notes.refused(), sorted(notes.idle)
            players.append(PlayerResult(spec.name, bankroll, on_table, net, *story))
        table, rules = sitting.table, sitting.layout.rules
        return RunResult(
            self.simulation_id,
            self.seed,
            self.rng,
            rules.name,
            rules.describe(),
            rules.caveat,
            int(table.rounds),
            int(table.rolls),
            bool(table.point),
            bool(self.out_of_dice),
            players,
        )


def _most_rows_per_roll(plan: Plan) -> int:
    calls = sum(step.op == Op.CALL for step in plan.code)
    return len(plan.code) + calls * WORD_BITS + limits.ACTIONS_PER_ROLL + SLOTS
