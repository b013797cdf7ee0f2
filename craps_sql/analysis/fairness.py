"""Are the dice fair? Pearson's chi-square test, on the faces and on the totals."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from craps_sql.analysis.distribution import Array
from craps_sql.game.dice.codes import TOTALS, WITH_FACES

WAYS = np.bincount(TOTALS[:WITH_FACES])[2:]  # to roll each total from 2 to 12
LEAST_EXPECTED = 5  # of the rarest outcome, for the chi-square distribution to apply
ROLLS_FOR_FACES, ROLLS_FOR_TOTALS = 6 * LEAST_EXPECTED, 36 * LEAST_EXPECTED
DOUBTFUL, UNFAIR = 0.05, 0.001
UNSORTED = 0.25  # of the rolls that are not doubles, in the rarer order

Verdict = Literal["fair", "doubtful", "unfair", "too few rolls"]


@dataclass(frozen=True)
class ChiSquare:
    of: str  # "die 1", "die 2", "both dice" or "totals"
    chi_square: float
    degrees_of_freedom: int
    p_value: float


@dataclass(frozen=True)
class Fairness:
    verdict: Verdict
    p_value: float | None  # of all the tests together
    tests: list[ChiSquare]  # those for which there were enough rolls
    each_die: list[ChiSquare]  # outside the verdict, and empty if the log may have been sorted


def count_totals(by_roll: Array) -> Array:
    """Counts of the totals from 2 to 12, from counts of the rolls by their codes."""
    return np.bincount(TOTALS, by_roll[: len(TOTALS)])[2:].astype(np.int64)


def judge_dice(by_roll: Array) -> Fairness:
    """The verdict is the same whichever face of each roll was written first."""
    pairs, totals = by_roll[:WITH_FACES].reshape(6, 6), count_totals(by_roll)
    tests, each_die = [], []
    if pairs.sum() >= ROLLS_FOR_FACES:
        first, second, even = pairs.sum(axis=1), pairs.sum(axis=0), np.ones(6)
        tests.append(_test("both dice", first + second, even))
        if _is_unsorted(pairs):
            each_die = [_test("die 1", first, even), _test("die 2", second, even)]
    if totals.sum() >= ROLLS_FOR_TOTALS:
        tests.append(_test("totals", totals, WAYS))
    if not tests:
        return Fairness("too few rolls", None, [], [])
    # Each test is one more chance of a fluke. Bonferroni's rule holds though they share rolls.
    p = min(len(tests) * min(test.p_value for test in tests), 1.0)
    verdict: Verdict = "unfair" if p < UNFAIR else "doubtful" if p < DOUBTFUL else "fair"
    return Fairness(verdict, p, tests, each_die)


def _is_unsorted(pairs: Array) -> bool:
    """A log that mostly has the higher face first, or the lower, does not tell the dice apart."""
    rising, falling = int(np.triu(pairs, 1).sum()), int(np.tril(pairs, -1).sum())
    return min(rising, falling) >= UNSORTED * (rising + falling)


def _test(name: str, counts: Array, ways: Array) -> ChiSquare:
    from scipy.special import chdtrc

    expected, freedom = counts.sum() * ways / ways.sum(), len(ways) - 1
    statistic = float(((counts - expected) ** 2 / expected).sum())
    return ChiSquare(name, statistic, freedom, float(chdtrc(freedom, statistic)))
