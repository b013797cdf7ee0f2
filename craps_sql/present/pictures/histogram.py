"""Bins that show a distribution without distorting it."""

import math
from collections.abc import Sequence

import numpy as np

from craps_sql.analysis.distribution import Array, Distribution


def bins(parts: Sequence[Distribution], width: float) -> tuple[Array, Array, float]:
    """The same bins for all the parts of some results: of about `width`, and none of them empty.

    Returns their centres, a row of weights for each part, and the width that was chosen.

    Results are sums of a few payouts, so they lie on a lattice. Unless every bin spans the same
    number of its steps, a smooth distribution comes out as a comb.
    """
    results = sum(parts, Distribution())
    origin, step = _lattice(results)
    step = step or math.ceil(width)
    # An even number of steps also levels out a lattice whose every other point is likelier.
    steps = 2 * round(width / step / 2) or 1
    width = steps * step / max(step // width, 1)
    edge = origin - min(step, width) / 2
    filled = np.unique((results.values - edge) // width)
    weights = [
        np.bincount(filled.searchsorted((part.values - edge) // width), part.weights, len(filled))
        for part in parts
    ]
    return edge + (filled + 0.5) * width, np.array(weights), width


def ceiling(shares: Array) -> float:
    """How tall a bar may be drawn. Up to three spikes are cut if they flatten a real remainder."""
    rest, tallest = np.sort(shares)[:-3], float(shares.max())
    if rest.sum() < 0.1:
        return tallest
    top = 1.5 * float(shares[shares <= 4 * rest[-1]].max())
    return top if tallest > 2 * top else tallest


def _lattice(results: Distribution) -> tuple[int, int]:
    """A point and the step, judged by the common results: a short last bet can end anywhere."""
    likeliest = np.argsort(-results.weights, kind="stable")
    enough = np.searchsorted(results.weights[likeliest].cumsum(), 0.8 * results.total) + 1
    common = results.values[likeliest[: max(enough, 3)]]
    return int(common[0]), int(np.gcd.reduce(common - common[0]))
