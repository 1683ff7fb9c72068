"""Each measure is one formula over a rule's four counts, used by filters, output and docs alike."""

from collections.abc import Callable
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats


class Contingency(NamedTuple):
    """How many baskets hold both sides, the left side, the right side, and how many there are."""

    both: Floats
    left: Floats
    right: Floats
    total: float


Measure = Callable[[Contingency], Floats]
MEASURES: dict[str, Measure] = {}


def measure(formula: Measure) -> Measure:
    MEASURES[formula.__name__] = formula
    return formula


@measure
def support(t: Contingency) -> Floats:
    """The share of baskets that hold the whole rule."""
    return t.both / t.total


@measure
def confidence(t: Contingency) -> Floats:
    """The share of the left side's baskets that also hold the right side."""
    return t.both / t.left


@measure
def lift(t: Contingency) -> Floats:
    """How many times more often the two sides meet than they would by chance."""
    return t.both * t.total / (t.left * t.right)


@measure
def correlation(t: Contingency) -> Floats:
    """Pearson's r between holding the left side and holding the right side (phi)."""
    spread = (t.left * (t.total - t.left)) * (t.right * (t.total - t.right))
    return (t.both * t.total - t.left * t.right) / np.sqrt(spread)


def evaluate(name: str, t: Contingency) -> Floats:
    """Infinite or NaN where the measure is."""
    with np.errstate(all="ignore"):
        return MEASURES[name](t)


def fraction(threshold: float) -> Fraction:
    """What the user meant: 7/100 for 0.07, and 5/6 for `5 / 6`."""
    return Fraction(threshold).limit_denominator(10**9)


def at_least(name: str, t: Contingency, threshold: float) -> Flags:
    """Exact: a value within rounding error of the threshold is worked out again with 60 digits."""
    values = evaluate(name, t)
    meets = values >= threshold
    close = np.flatnonzero(np.abs(values - threshold) <= 1e-12 * max(1.0, abs(threshold)))
    if len(close):
        tables, which = np.unique(
            np.column_stack([t.both[close], t.left[close], t.right[close]]), axis=0, return_inverse=True
        )
        both, left, right = np.vectorize(Decimal, otypes=[object])(tables).T
        with localcontext(prec=60):
            precise = MEASURES[name](Contingency(both, left, right, Decimal(t.total)))  # type: ignore[arg-type]
            wanted = Decimal(fraction(threshold).numerator) / fraction(threshold).denominator
            meets[close] = (precise >= wanted - Decimal("1e-45"))[which.ravel()]  # type: ignore[operator]
    return meets
