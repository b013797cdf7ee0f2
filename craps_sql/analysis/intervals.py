"""Confidence intervals."""

import math
from statistics import NormalDist

Interval = tuple[float, float] | None  # 95%; a single trial has none


def interval(mean: float, variance: float, count: int, intervals: int = 1) -> Interval:
    """A 95% interval for a mean, widened by Bonferroni's rule if it is one of several."""
    if count < 2:
        return None
    level = 1 - 0.025 / intervals
    if count > 5_000:  # Student's t is as good as normal here, and SciPy is slow to load
        reach = NormalDist().inv_cdf(level)
    else:
        from scipy.special import stdtrit

        reach = float(stdtrit(count - 1, level))
    margin = reach * math.sqrt(max(variance, 0) / (count - 1))
    return mean - margin, mean + margin


def share_interval(count: int, out_of: int) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval, which holds even for a handful of cases."""
    from scipy.special import betaincinv

    rest = out_of - count
    low = float(betaincinv(count, rest + 1, 0.025)) if count else 0.0
    return low, float(betaincinv(count + 1, rest, 0.975)) if rest else 1.0
