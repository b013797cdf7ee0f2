"""Comparing strategies over many trials on the same dice, and storing one trial in full."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from sqlalchemy.orm import Session

from craps_sql import checks, limits
from craps_sql.analysis.exact.answer import ExactResult, solve_exactly
from craps_sql.analysis.sampled.bankroll import bankrolls_needed
from craps_sql.analysis.sampled.summary import ComparisonResult, Summariser
from craps_sql.errors import plural
from craps_sql.files.parameters import Settings
from craps_sql.files.rules_file import OddsLike, RulesLike, at_table
from craps_sql.game.dice.generators import choose_seed
from craps_sql.game.house.money import Amount
from craps_sql.game.play.stop_rules import likely_rolls
from craps_sql.game.trials.batches import Sample
from craps_sql.game.trials.question import Question
from craps_sql.jobs.comparison_options import DEFAULT_BANKROLL, DEFAULT_UNIT, Strategies, ask
from craps_sql.jobs.pace import Pace, Progress
from craps_sql.jobs.workers import Workers, workers_for
from craps_sql.store import space
from craps_sql.store.comparisons import new_comparison, save_trials

DEFAULT_TRIALS = 100_000
WORTH_COMPILING = 100_000  # rolls: about what plain Python plays while Numba loads


def compare(
    db: Session,
    strategies: Strategies,
    *,
    trials: int = DEFAULT_TRIALS,
    rolls: int | None = None,
    rounds: int | None = None,
    shooters: int | None = None,
    bankroll: Amount = DEFAULT_BANKROLL,
    unit: Amount = DEFAULT_UNIT,
    stop_loss: Amount | None = None,
    win_goal: Amount | None = None,
    rules: RulesLike = "casino",
    table_min: Amount | None = None,
    table_max: Amount | None = None,
    odds: OddsLike | None = None,
    set: Settings | None = None,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    pace: Pace | None = None,
) -> ComparisonResult:
    """Plays and stores `trials` of each strategy, all on the same dice."""
    terms = rolls, rounds, shooters, bankroll, unit, stop_loss, win_goal
    question = ask(strategies, *terms, at_table(rules, table_min, table_max, odds), set)
    with workers_for(question, trials, workers, scheduler) as pool:
        return sample_and_store(db, question, choose_seed("pcg64", seed), trials, pool, pace)


def compare_exact(
    strategies: Strategies,
    *,
    rolls: int | None = None,
    rounds: int | None = None,
    shooters: int | None = None,
    bankroll: Amount = DEFAULT_BANKROLL,
    unit: Amount = DEFAULT_UNIT,
    stop_loss: Amount | None = None,
    win_goal: Amount | None = None,
    rules: RulesLike = "casino",
    table_min: Amount | None = None,
    table_max: Amount | None = None,
    odds: OddsLike | None = None,
    set: Settings | None = None,
    seed: int | None = None,
) -> ExactResult:
    """What `compare` would tend to with endless trials, whatever the `seed`."""
    terms = rolls, rounds, shooters, bankroll, unit, stop_loss, win_goal
    question = ask(strategies, *terms, at_table(rules, table_min, table_max, odds), set)
    return solve_exactly(question)


def sample_and_store(
    db: Session,
    question: Question,
    seed: int,
    trials: int,
    workers: Workers,
    pace: Pace | None = None,
) -> ComparisonResult:
    pace, trials = pace or Pace(), checks.whole_number(trials, "trials", limits.TRIALS)
    rows = trials * len(question.strategies)
    space.check_room(db, rows * space.TRIAL_BYTES, plural(trials, "trial"))
    worth_it = rows * likely_rolls(question.stops) > WORTH_COMPILING
    sample = Sample(question, seed, worth_it if pace.compiled is None else pace.compiled)
    jobs = ((sample, *batch) for batch in _batches(question, trials, pace.batch_size))
    summariser, comparison_id = Summariser(question, seed), 0
    with pace.job(db):
        for batch in workers.map(jobs):
            pace.begin_batch(db)
            comparison_id = comparison_id or new_comparison(db, question, seed, trials)
            save_trials(db, comparison_id, batch)
            summariser.add(batch)
            pace.end_batch(db, Progress(comparison_id, summariser.trials, trials, "trials"))
    if (
        question.limit is None and pace.compiled is None
    ):  # ample money can make such trials very long
        sample = replace(sample, compiled=True)
    return summariser.result(comparison_id, partial(bankrolls_needed, sample, trials))


def _batches(question: Question, trials: int, fixed_size: int | None) -> Iterator[tuple[int, int]]:
    """The first trial of each, and how many.

    They start small, so that progress soon shows, and grow until the cost of sending one is hidden.
    """
    rolls = 2**16 if question.has_functions else 2**24
    most = rolls // max(likely_rolls(question.stops), 256) // len(question.strategies)
    largest, first = max(1, min(most, max(trials // 16, 256))), 1
    while first <= trials:
        size = fixed_size or min(max(most // 16, first), largest)
        yield first, min(size, trials + 1 - first)
        first += size
