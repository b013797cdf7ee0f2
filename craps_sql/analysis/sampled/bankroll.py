"""The bankroll that a strategy needs."""

from dataclasses import replace

from craps_sql import limits
from craps_sql.analysis.distribution import Distribution
from craps_sql.game.trials.batches import Sample, play_batch

AMPLE_TRIALS, AMPLE_ROLLS = 20_000, 50_000_000


def bankroll_needed(sample: Sample, trials: int, number: int, rolls_played: int) -> int:
    """A trial that ran short cannot tell what it needed, so some are played with ample money.

    Long trials make them fewer, so that they cost little more than the comparison did.
    """
    alone = sample.question.strategies[number : number + 1]
    question = replace(sample.question, strategies=alone, bankroll=limits.BANKROLL_CENTS)
    # With no limit, ample money can make trials very long.
    ample = Sample(question, sample.seed, sample.compiled or question.limit is None)
    needed = Distribution()
    rolls = max(rolls_played, AMPLE_ROLLS // (200 if question.has_functions else 1))
    done, trials = 0, min(trials, AMPLE_TRIALS)
    while done < trials and rolls > 0:
        count = min(max(done // 2, 20), trials - done)
        (results,) = play_batch(ample, done + 1, count).results
        needed += Distribution.of(results["needed"])
        done, rolls = done + count, rolls - int(results["rolls"].sum())
    return needed.quantile(0.95)
