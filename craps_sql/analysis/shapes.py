"""Cuts a long series or a fine distribution down to what a picture can show, without distortion."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from craps_sql.analysis.distribution import Distribution

Array = NDArray[Any]


class Series:
    """Points added from left to right. Of each bucket of x, the lowest, highest and last stay."""

    def __init__(self, bucket_of: Callable[[Array], Array]) -> None:
        self._bucket_of = bucket_of
        self.x: Array = np.zeros(0, np.int64)
        self.y: Array = np.zeros(0, np.int64)

    def add(self, x: Array, y: Array) -> None:
        x, y = np.concatenate([self.x, x]), np.concatenate([self.y, y])
        starts, sizes = runs(self._bucket_of(x))
        keep = np.zeros(len(x), bool)
        keep[:1] = keep[starts + sizes - 1] = True
        for extreme in np.minimum, np.maximum:
            places = np.flatnonzero(y == np.repeat(extreme.reduceat(y, starts), sizes))
            keep[places[np.searchsorted(places, starts)]] = True
        self.x, self.y = x[keep], y[keep]


def runs(values: Array) -> tuple[Array, Array]:
    """Where each run of equal values starts, and how long it is."""
    changes = np.ones(len(values), bool)
    changes[1:] = values[1:] != values[:-1]
    starts = np.flatnonzero(changes)
    return starts, np.diff(starts, append=len(values))


class Bins(NamedTuple):
    centres: Array
    weights: Array  # a row for each part
    width: float


def bins(parts: Sequence[Distribution], width: float) -> Bins:
    """The same bins for all the parts of some results: of about `width`, and none of them empty.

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
    return Bins(edge + (filled + 0.5) * width, np.array(weights), width)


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
