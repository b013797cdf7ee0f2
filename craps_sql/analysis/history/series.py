"""A long series, thinned to what a picture can show without losing a peak."""

from collections.abc import Callable

import numpy as np

from craps_sql.analysis.distribution import Array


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
