"""Comparing strategies over many trials on the same dice, and storing one trial in full."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from craps_sql import executors, limits
from craps_sql.analysis.distribution import Distribution
from craps_sql.analysis.summary import ComparisonResult, Summariser
from craps_sql.errors import CrapsError, InvalidInput, NotFound, plural, quoted, suggestion
from craps_sql.game.money import show
from craps_sql.game.players import PlayerSpec, StrategyLike, sit_down
from craps_sql.game.setup import DiceSource, Setup
from craps_sql.game.study import Study, play_batch, prepare_study
from craps_sql.game.tomlfile import located
from craps_sql.models import ComparedStrategy, Comparison, Trial
from craps_sql.pace import Pace, Progress
from craps_sql.runs import RunResult, start_run
from craps_sql.store import catalog, encoding, house, space
from craps_sql.store.damage import DamagedRow, damaged, place_of
from craps_sql.store.trials import new_comparison, save_trials

DEFAULT_TRIALS = 100_000
AMPLE_TRIALS, AMPLE_ROLLS = 20_000, 50_000_000  # the sample for the bankroll needed
WORTH_COMPILING = 100_000  # rolls: about what plain Python plays while Numba loads


def compare(
    db: Session,
    strategies: Iterable[StrategyLike] | StrategyLike,
    *,
    trials: int = DEFAULT_TRIALS,
    workers: int | None = None,
    scheduler: str | None = None,
    pace: Pace | None = None,
    **options: Any,
) -> ComparisonResult:
    """Plays and stores `trials` of each strategy. Other options are those of `prepare_study`."""
    study = prepare_study(strategies, **options)
    with workers_for(study, trials, workers, scheduler) as pool:
        return play_study(db, study, trials, pool, pace)


def workers_for(
    study: Study, trials: int, workers: int | None, scheduler: str | None
) -> AbstractContextManager[executors.Workers]:
    limits.whole_number(trials, "trials", limits.TRIALS)
    if scheduler is not None:
        if workers is not None:
            raise InvalidInput("a cluster has its own workers; give workers or a scheduler")
        return executors.dask_workers(scheduler)
    count = executors.all_cores()
    if workers is not None:  # any more than there are cores would only take up memory
        count = min(limits.whole_number(workers, "workers", limits.WORKERS), count)
    # Threads would only take turns at a Python function, and could trip over its state.
    return executors.local_workers(1 if study.has_functions else count)


def play_study(
    db: Session, study: Study, trials: int, workers: executors.Workers, pace: Pace | None = None
) -> ComparisonResult:
    pace, trials = pace or Pace(), limits.whole_number(trials, "trials", limits.TRIALS)
    space.check_room(db, trials * len(study.players) * space.TRIAL_BYTES, plural(trials, "trial"))
    compiled = pace.compiled
    if compiled is None:
        compiled = trials * study.likely_rolls * len(study.players) > WORTH_COMPILING
    jobs = ((study, compiled, *batch) for batch in _batches(study, trials, pace.batch_size))
    summariser, comparison_id = Summariser(study), 0
    with pace.job(db):
        for batch in workers.map(jobs):
            pace.begin_batch(db)
            comparison_id = comparison_id or new_comparison(db, study, trials)
            save_trials(db, comparison_id, batch)
            summariser.add(batch)
            pace.end_batch(db, Progress(comparison_id, summariser.trials, trials, "trials"))
    # Ample money can make a trial with no limit go on for very much longer.
    compiled = compiled or (study.is_open_ended and pace.compiled is None)
    return summariser.result(comparison_id, partial(_bankrolls_needed, study, compiled, trials))


def _bankrolls_needed(
    study: Study, compiled: bool, trials: int, number: int, rolls_played: int
) -> Distribution:
    """A trial that ran short cannot tell what it needed, so a sample is played with ample money.

    Long trials make the sample smaller, so that it costs little more than the comparison did.
    """
    ample, needed = study.alone(number, limits.BANKROLL_CENTS), Distribution()
    rolls = max(rolls_played, AMPLE_ROLLS // (200 if ample.has_functions else 1))
    done, trials = 0, min(trials, AMPLE_TRIALS)
    while done < trials and rolls > 0:
        count = min(max(done // 2, 20), trials - done)
        (results,) = play_batch(ample, compiled, done + 1, count).results
        needed += Distribution.of(results["needed"])
        done, rolls = done + count, rolls - int(results["rolls"].sum())
    return needed


def _batches(study: Study, trials: int, fixed_size: int | None) -> Iterator[tuple[int, int]]:
    """The first trial of each, and how many.

    They start small, so that progress soon shows, and grow until the cost of sending one is hidden.
    """
    rolls = 2**16 if study.has_functions else 2**24
    most = rolls // max(study.likely_rolls, 256) // len(study.players)
    largest, first = max(1, min(most, max(trials // 16, 256))), 1
    while first <= trials:
        size = fixed_size or min(max(most // 16, first), largest)
        yield first, min(size, trials + 1 - first)
        first += size


def expand(
    db: Session,
    comparison_id: int,
    trial_no: int,
    strategy: str | None = None,
    pace: Pace | None = None,
) -> RunResult:
    """Stores a trial as a simulation, with a player for each strategy or just the one named."""
    comparison = catalog.find(db, Comparison, comparison_id)
    comparison_id = comparison.comparison_id
    trial_no = limits.whole_number(trial_no, "the trial", comparison.trials_played)
    players, stored = _contestants(db, comparison, trial_no, strategy)
    rules = house.layout_of(comparison).rules
    _check_unchanged(Study(rules, tuple(players), comparison.seed), trial_no, stored)
    dice = DiceSource("pcg64", comparison.seed, trial_no)
    name = f"trial {trial_no} of comparison {comparison_id}"
    return start_run(db, Setup(rules, dice, name, players), pace)


def _contestants(
    db: Session, comparison: Comparison, trial_no: int, strategy: str | None
) -> tuple[list[PlayerSpec], list[Trial]]:
    """Each as a player, and its row for this trial."""
    mine = {"comparison_id": comparison.comparison_id}
    compared = select(ComparedStrategy).filter_by(**mine).order_by(ComparedStrategy.strategy_no)
    strategies = {row.strategy_no: row for row in catalog.all_rows(db, compared)}
    played = select(Trial).filter_by(**mine, trial_no=trial_no)
    trials = {row.strategy_no: row for row in catalog.all_rows(db, played)}
    names = [row.strategy_name for row in strategies.values()]
    # Numbers run from 1, and a strategy that is named has no need of the others.
    if strategy not in names and (lost := {1, *trials} - strategies.keys()):
        raise DamagedRow(
            f"comparison {comparison.comparison_id} has no strategies row"
            f" with strategy_no {min(lost)}"
        )
    if strategy is not None and strategy not in names:
        raise NotFound(
            f"no strategy {quoted(strategy)} was compared; {suggestion(str(strategy), names)}"
        )
    layout, stops = house.layout_of(comparison), encoding.load_stops(comparison)
    players, stored, bankroll, unit = [], [], comparison.bankroll_cents, comparison.unit_cents
    for number, row in strategies.items():
        if strategy in (None, name := row.strategy_name):
            name += f" #{number}" if names.count(name) > 1 else ""
            players.append(PlayerSpec(name, bankroll, encoding.stored_strategy(row), unit, stops))
            with located(f"{place_of(row)}: strategy_text"):
                sit_down(players[-1], 0, layout)
            if number not in trials:
                raise NotFound(
                    f"a row of trial {trial_no} has been deleted from the trials table:"
                    f" that with strategy_no {number}"
                )
            stored.append(trials[number])
    if not players[0].stops_in_time:
        raise damaged(comparison, "stop_rules has no limit on rolls, rounds or shooters")
    return players, stored


def _check_unchanged(study: Study, trial_no: int, rows: list[Trial]) -> None:
    """An edited row, or one from a release with other stop rules, may tell of another night."""
    compiled = sum(row.rolls for row in rows) > WORTH_COMPILING
    now = play_batch(study, compiled, trial_no, 1).results[:, 0]
    for spec, row, trial in zip(study.players, rows, now, strict=True):
        net, rolls, wagered, ending = trial[["net", "rolls", "wagered", "ending"]].item()
        if (net, rolls, wagered) != (row.net_cents, row.rolls, row.wagered_cents):
            raise CrapsError(
                f"trial {trial_no} would now play out differently for {spec.name}:"
                f" {show(net, signed=True)} in {rolls:,} rolls, where its row has"
                f" {show(row.net_cents, signed=True)} in {row.rolls:,}; nothing was stored."
                " Run the comparison again to expand its trials"
            )
        if (name := encoding.ENDINGS[ending]) != row.ending:
            logging.getLogger("craps_sql").warning(
                f"{spec.name} plays as stored, but that ending is now called {name!r},"
                f" where its row has {quoted(row.ending)}."
            )
