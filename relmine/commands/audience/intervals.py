"""These 95% intervals are for the share of a group that buys, for what it spends, and for differences."""

import math
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from relmine.arrays import Floats

Z = NormalDist().inv_cdf(0.975)
# A group's typical purchase is judged as if it also had this many buyers from both groups together.
_BORROWED_BUYERS = 50


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


def wilson(share: Any, size: Any) -> tuple[Any, Any]:
    """Return Wilson's limits for a share of so many customers. Both may be arrays."""
    pull = Z**2 / size
    centre = share + pull / 2
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)


def difference(first: Floats, second: Floats) -> Interval:
    """Estimate how much higher the first group's mean is, from a value for each customer, most of them 0.

    For values of 0 and 1 this is Newcombe's interval for the difference of two shares.
    """
    both = np.concatenate([first, second])
    one = _mean(first, both)
    other = _mean(second, both)
    gap = one.estimate - other.estimate
    below = math.hypot(one.estimate - one.low, other.high - other.estimate)
    above = math.hypot(one.high - one.estimate, other.estimate - other.low)
    return Interval(gap, gap - below, gap + above)


def _mean(values: Floats, both: Floats) -> Interval:
    """Treat the mean as a share of customers who each spend one typical amount, which gives the same variance.

    A small holdout often lacks the rare large purchase, and alone would seem more certain than it is.
    """
    buyers = np.count_nonzero(values)
    own = buyers / (buyers + _BORROWED_BUYERS)
    mean = float(values.mean())
    typical = max(own * _typical(values) + (1 - own) * _typical(both), abs(mean))
    share = abs(mean) / typical
    low, high = wilson(share, len(values))
    return Interval(mean, mean - typical * (share - low), mean + typical * (high - share))


def _typical(values: Floats) -> float:
    """Return the mean purchase, with each weighted by its own size. It is 1 where there is none."""
    return float(values @ values / np.abs(values).sum()) if values.any() else 1.0
