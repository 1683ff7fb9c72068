"""Each measure is one formula over a rule's four counts, used by filters, output and docs alike."""

from collections.abc import Callable
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, distinct_rows
from relmine.deferred import deferred

stats = deferred("scipy.stats")


class Contingency(NamedTuple):
    """These count the baskets that hold both sides of a rule, its left side and its right side, and all baskets."""

    both: Floats
    left: Floats
    right: Floats
    total: float

    @property
    def cells(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Return how many baskets hold both sides, only the left, only the right, and neither."""
        neither = self.total - self.left - self.right + self.both
        return self.both, self.left - self.both, self.right - self.both, neither

    @property
    def excess(self) -> Floats:
        """Return the baskets beyond chance, times the total. It is a whole number, so independence gives exactly 0."""
        return self.both * self.total - self.left * self.right


_Z_95 = 1.959963984540054
Measure = Callable[[Contingency], Floats]
MEASURES: dict[str, Measure] = {}
STANDARD_MEASURES = ("support", "confidence", "lift", "correlation")


def measure(formula: Measure) -> Measure:
    MEASURES[formula.__name__] = formula
    return formula


@measure
def support(t: Contingency) -> Floats:
    """Support is the share of baskets that hold the whole rule."""
    return t.both / t.total


@measure
def confidence(t: Contingency) -> Floats:
    """Confidence is the share of the left side's baskets that also hold the right side."""
    return t.both / t.left


@measure
def lift(t: Contingency) -> Floats:
    """Lift is how many times more often the two sides meet than they would by chance."""
    return t.both * t.total / (t.left * t.right)


@measure
def correlation(t: Contingency) -> Floats:
    """Correlation (phi) is Pearson's r between holding the left side and holding the right side."""
    spread = (t.left * (t.total - t.left)) * (t.right * (t.total - t.right))
    return t.excess / np.sqrt(spread)


@measure
def antecedent_support(t: Contingency) -> Floats:
    """Antecedent support is the share of baskets that hold the left side."""
    return t.left / t.total


@measure
def consequent_support(t: Contingency) -> Floats:
    """Consequent support is the share of baskets that hold the right side."""
    return t.right / t.total


@measure
def representativity(t: Contingency) -> Floats:
    """Representativity is the share of baskets in which the rule can be checked: all, since NULL is never an item."""
    return np.ones_like(t.both)


@measure
def leverage(t: Contingency) -> Floats:
    """Leverage is the share of baskets that hold the rule, less the share that would by chance."""
    return t.excess / t.total**2


@measure
def conviction(t: Contingency) -> Floats:
    """Conviction is how many times more often the rule would be wrong if its sides were independent."""
    return t.left * (t.total - t.right) / (t.total * (t.left - t.both))


@measure
def zhangs_metric(t: Contingency) -> Floats:
    """Zhang's metric runs from -1, where the sides never meet, to 1, where the right never comes without the left."""
    return t.excess / np.maximum(t.both * (t.total - t.left), t.left * (t.right - t.both))


@measure
def jaccard(t: Contingency) -> Floats:
    """Jaccard's index is the share of the baskets with either side that hold both."""
    return t.both / (t.left + t.right - t.both)


@measure
def certainty(t: Contingency) -> Floats:
    """Certainty is the rule's gain over the right side's support, as a share of the largest possible gain."""
    return t.excess / (t.left * (t.total - t.right))


@measure
def kulczynski(t: Contingency) -> Floats:
    """Kulczynski's measure is the mean of the confidences in the two directions."""
    return (t.both / t.left + t.both / t.right) / 2


@measure
def cosine(t: Contingency) -> Floats:
    """Cosine is the geometric mean of the confidences in the two directions."""
    return t.both / np.sqrt(t.left * t.right)


@measure
def imbalance(t: Contingency) -> Floats:
    """Imbalance is the difference between the sides' counts, as a share of the baskets with either side."""
    return np.abs(t.left - t.right) / (t.left + t.right - t.both)


@measure
def added_value(t: Contingency) -> Floats:
    """Added value is the confidence less the right side's support."""
    return t.excess / (t.left * t.total)


@measure
def kappa(t: Contingency) -> Floats:
    """Cohen's kappa is the agreement between the two sides beyond chance."""
    return 2 * t.excess / (t.left * (t.total - t.right) + t.right * (t.total - t.left))


@measure
def mutual_information(t: Contingency) -> Floats:
    """Mutual information is how many bits one side tells about the other."""
    lefts = (t.left, t.total - t.left)
    rights = (t.right, t.total - t.right)
    margins = (left * right for left in lefts for right in rights)
    terms = (
        np.where(n > 0, n * np.log2(n * t.total / margin), 0)
        for n, margin in zip(t.cells, margins, strict=True)
    )
    return sum(terms, np.zeros_like(t.both)) / t.total


@measure
def chi_square(t: Contingency) -> Floats:
    """Chi-square is Pearson's test statistic for independence, without a continuity correction."""
    return t.total * correlation(t) ** 2


@measure
def fisher_p(t: Contingency) -> Floats:
    """Fisher's p is the chance that independent sides would meet at least this often."""
    tables, place = distinct_rows(np.column_stack(t[:3]).astype(np.int64))
    return stats.hypergeom.sf(tables[:, 0] - 1, t.total, tables[:, 1], tables[:, 2])[place]


@measure
def odds_ratio(t: Contingency) -> Floats:
    """The odds ratio is how many times higher the odds of the right side are with the left side than without."""
    both, left_only, right_only, neither = t.cells
    return both * neither / (left_only * right_only)


@measure
def odds_ratio_low(t: Contingency) -> Floats:
    """This is the lower end of Woolf's 95% interval for the odds ratio."""
    return _odds_ratio_bound(t, -_Z_95)


@measure
def odds_ratio_high(t: Contingency) -> Floats:
    """This is the upper end of Woolf's 95% interval for the odds ratio."""
    return _odds_ratio_bound(t, _Z_95)


@measure
def confidence_low(t: Contingency) -> Floats:
    """This is the lower end of Wilson's 95% interval for the confidence."""
    return _confidence_bound(t, -_Z_95)


@measure
def confidence_high(t: Contingency) -> Floats:
    """This is the upper end of Wilson's 95% interval for the confidence."""
    return _confidence_bound(t, _Z_95)


def _odds_ratio_bound(t: Contingency, z: float) -> Floats:
    """Return one end of Woolf's interval, adding half a basket to each cell of a table that has an empty one."""
    cells = np.array(t.cells)
    cells += 0.5 * (cells == 0).any(axis=0)
    return cells[0] * cells[3] / (cells[1] * cells[2]) * np.exp(z * np.sqrt((1 / cells).sum(axis=0)))


def _confidence_bound(t: Contingency, z: float) -> Floats:
    reach = z * np.sqrt(t.both * (t.left - t.both) / t.left + z * z / 4)
    return np.clip((t.both + z * z / 2 + reach) / (t.left + z * z), 0, 1)


def evaluate(name: str, t: Contingency) -> Floats:
    """Compute the named measure. Where it is infinite or undefined, the value is inf or NaN, without a warning."""
    with np.errstate(all="ignore"):
        return MEASURES[name](t)


def fraction(threshold: float) -> Fraction:
    """Return the fraction that a threshold stands for: 7/100 for 0.07, and 5/6 for 0.8333333333333334."""
    return Fraction(threshold).limit_denominator(10**9)


def at_least(name: str, t: Contingency, threshold: float) -> Flags:
    """Flag the rules that meet the threshold exactly. A value within rounding error of it is recomputed with 60 digits."""
    values = evaluate(name, t)
    meets = values >= threshold
    close = np.flatnonzero(np.abs(values - threshold) <= 1e-12 * max(1.0, abs(threshold)))
    if len(close):
        counts = np.column_stack([t.both[close], t.left[close], t.right[close]])
        tables, which = np.unique(counts, axis=0, return_inverse=True)
        both, left, right = np.vectorize(Decimal, otypes=[object])(tables).T
        with localcontext(prec=60):
            precise = MEASURES[name](Contingency(both, left, right, Decimal(t.total)))  # type: ignore[arg-type]
            wanted = Decimal(fraction(threshold).numerator) / fraction(threshold).denominator
            meets[close] = (precise >= wanted - Decimal("1e-45"))[which.ravel()]  # type: ignore[operator]
    return meets
