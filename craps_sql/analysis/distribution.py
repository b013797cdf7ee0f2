"""Whole-number values with weights: counts from sampling, or exact probabilities."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Distribution:
    values: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))  # ascending
    weights: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def of(cls, values: NDArray[Any], weights: NDArray[Any] | None = None) -> Self:
        if weights is None:
            distinct, counts = np.unique(values, return_counts=True)
            return cls(distinct, counts.astype(float))
        distinct, places = np.unique(values, return_inverse=True)
        return cls(distinct, np.bincount(places, weights, len(distinct)).astype(float))

    def __add__(self, other: Self) -> Self:
        values, weights = (self.values, other.values), (self.weights, other.weights)
        return self.of(np.concatenate(values), np.concatenate(weights))

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    def mean(self) -> float:
        return float((self.values * self.weights).sum()) / self.total

    def variance(self) -> float:
        return float(((self.values - self.mean()) ** 2 * self.weights).sum()) / self.total

    def skew(self) -> float:
        cubes = float(((self.values - self.mean()) ** 3 * self.weights).sum()) / self.total
        return cubes / spread**1.5 if (spread := self.variance()) else 0.0

    def share_above(self, value: int) -> float:
        return float(self.weights[self.values > value].sum()) / self.total

    def quantile(self, share: float) -> int:
        """The lowest value at or below which lies at least this share."""
        place = int(np.searchsorted(self.weights.cumsum(), share * self.total * (1 - 1e-12)))
        return int(self.values[min(place, len(self.values) - 1)])


Array = NDArray[Any]
