"""The evidence for a sequel multiplies two products' residuals on nearby visits, in one order less the other.

A shared taste cancels, because it has no order. So does a customer's drift from one product to the other, because the
two residuals then rise and fall at the same times.
"""

from collections.abc import Sequence

import numpy as np

from relmine.arrays import Flags, Floats, Ints, distinct, offsets_of
from relmine.significance.claims import LEAST_BASKETS, LEAST_LIFT
from relmine.significance.sequels_fitting import Fitter
from relmine.significance.sequels_history import Reach


class Pair:
    """The arrays here run over all visits of the customers who have bought both products."""

    def __init__(self, fitter: Fitter, antecedent: int, consequent: int, reach: Reach) -> None:
        first = fitter.fit(antecedent)
        second = fitter.fit(consequent)
        customers, in_first, in_second = np.intersect1d(
            first.customers, second.customers, assume_unique=True, return_indices=True
        )
        self._fitter = fitter
        self._visits = fitter.visits_of(customers)
        self._sizes = np.diff(first.starts)[in_first]
        self._has_first, self._due_first = first.of(in_first)
        self._has_second, self._due_second = second.of(in_second)
        self._ahead = reach.ahead[self._visits]
        self._behind = reach.behind[self._visits]
        self._anchors = np.flatnonzero(self._has_first)

    def evidence(self) -> float:
        """Return the pair's z, or NaN if it is too rare or too weak to be a sequel."""
        after, before = self._around(self._has_second, self._anchors)
        count = np.count_nonzero(after)
        if count < LEAST_BASKETS or count <= np.count_nonzero(before):
            return np.nan
        lift, rise = self._lifts()
        return self.z() if lift >= LEAST_LIFT and rise > 1 else np.nan

    def z(self, leaders: Sequence[int] = (), followers: Sequence[int] = ()) -> float:
        """Weigh the order of the two, leaving out the antecedent beside `leaders` and the consequent beside `followers`.

        Each customer is one piece of evidence, so the habits of a few prove nothing.
        """
        first = self._residuals(self._has_first, self._due_first, leaders)
        second = self._residuals(self._has_second, self._due_second, followers)
        after, before = self._around(second, np.arange(len(second)))
        starts = offsets_of(self._sizes)[:-1]
        sums = np.add.reduceat(first * (after - before), starts)
        # A customer with many visits in each window has a noisier sum.
        sums /= np.sqrt(np.maximum(np.add.reduceat(self._ahead, starts) / self._sizes, 1))
        return float(sums.sum() / np.sqrt(np.square(sums).sum() + 1))

    def figures(self) -> tuple[int, int, int, float, float]:
        """Return the counts after and before, the customers, the adjusted lift and the typical gap."""
        histories = self._fitter.histories
        after, before = self._around(self._has_second, self._anchors)
        followed = self._anchors[after > 0]
        preceded = self._anchors[before > 0]
        seconds = np.flatnonzero(self._has_second)
        day = histories.day[self._visits]
        days_after = day[seconds[np.searchsorted(seconds, followed, side="right")]] - day[followed]
        days_before = day[preceded] - day[seconds[np.searchsorted(seconds, preceded) - 1]]
        customers = len(distinct(histories.customer[self._visits[followed]]))
        gap = _median_of_extra(days_after, days_before)
        return len(followed), len(preceded), customers, self._lifts()[0], gap

    def _lifts(self) -> tuple[float, float]:
        """Compare the consequent's rate after the antecedent with that before it, and with that on all other visits.

        A rate is the purchases for each one expected. Without the second figure, a dip before would pass for a rise after.
        """
        after, before = (each.sum() for each in self._around(self._has_second, self._anchors))
        due_after, due_before = (each.sum() for each in self._around(self._due_second, self._anchors))
        rate = after / due_after

        def against(seen: float, due: float) -> float:
            # One more purchase at the rate after keeps the ratio finite, and draws it towards 1.
            return float((rate * due + 1) / (seen + 1))

        others = ~self._has_first
        rise = against(self._has_second[others].sum(), self._due_second[others].sum())
        return against(before, due_before), rise

    def _around(self, values: Ints, places: Ints) -> tuple[Floats, Floats]:
        """Add up the values over the visits that each of these reaches ahead, and over those behind."""
        sums = np.zeros(len(values) + 1)
        np.cumsum(values, dtype=float, out=sums[1:])
        after = sums[places + 1 + self._ahead[places]] - sums[places + 1]
        return after, sums[places] - sums[places - self._behind[places]]

    def _residuals(self, is_bought: Flags, expected: Ints, without: Sequence[int]) -> Floats:
        if not without:
            return is_bought - expected
        unwanted = np.concatenate([self._fitter.visits_with(product) for product in without])
        is_kept = ~np.isin(self._visits, unwanted)
        is_bought = is_bought & is_kept
        expected = expected * is_kept
        return is_bought - expected * (is_bought.sum() / max(expected.sum(), 1))


def _median_of_extra(days_after: Ints, days_before: Ints) -> float:
    """Return the median gap of the purchases that make the difference. The usual ones are alike on both sides."""
    size = max(days_after.max(), days_before.max(initial=0)) + 1
    extra = np.cumsum(np.bincount(days_after, minlength=size) - np.bincount(days_before, minlength=size))
    return float(np.argmax(extra >= extra.max() / 2))
