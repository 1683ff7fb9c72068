"""A sequel is a product that customers buy more after another product than they do before it.

The evidence multiplies the two products' residuals on nearby visits, in one order less the other. A shared taste
cancels, because it has no order. So does a customer's drift from one product to the other, because the two residuals
then rise and fall at the same times.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints, distinct, offsets_of
from relmine.baskets.baskets import Baskets
from relmine.baskets.lines import remembered
from relmine.mining.hierarchy import Hierarchy
from relmine.significance.claims import LEAST_BASKETS, LEAST_LIFT
from relmine.significance.sequels_fitting import Fitter
from relmine.significance.sequels_history import Histories, Reach, histories_of
from relmine.significance.sequels_screening import MOST_PRODUCTS, common_products, promising_pairs
from relmine.significance.verdict import FALSE_DISCOVERY_RATE, p_values

_WINDOWS = (30, 60, 90, 180, 365)
_GAPS_IN_WINDOW = 3
# A sequel needs this z on the visits that stronger sequels leave.
_OWN_Z = 2.5


class Sequel(NamedTuple):
    """`count` visits with the antecedent were followed by the consequent, and `count_before` were preceded by it.

    That is on the very next visit if `is_next_visit`, and else on any within the window.
    """

    antecedent: int
    consequent: int
    is_next_visit: bool
    count: int  # type: ignore[assignment]
    count_before: int
    customers: int
    adjusted_lift: float
    median_days: float
    q_value: float


class Search(NamedTuple):
    """The sequels are best first. Of the `common` products, the pairs of the `examined` ones were looked at."""

    sequels: list[Sequel]
    common: int
    examined: Ints


def usual_window(histories: Histories) -> int:
    """Return a round number of days in which a returning customer makes a few visits."""
    gaps = histories.gaps
    needed = _GAPS_IN_WINDOW * np.median(gaps) if len(gaps) else 0
    return next((days for days in _WINDOWS if days >= needed), _WINDOWS[-1])


@remembered
def sequels_of(baskets: Baskets, within: int) -> Search:
    """Return the sequels of all products within so many days, such as the `usual_window`."""
    return search(histories_of(baskets), within, baskets.items.hierarchy)


def search(histories: Histories, within: int, hierarchy: Hierarchy | None = None) -> Search:
    """Test each promising pair on the next visit, which is sharp, and on the whole window, which is patient."""
    common = common_products(histories)
    products = common[-MOST_PRODUCTS:]
    if len(products) < 2:
        return Search([], len(common), products)
    window = histories.reach(within)
    reaches = {True: window.nearest(), False: window}
    tests = sorted(
        (first, second, is_next)
        for is_next, reach in reaches.items()
        for first, second in promising_pairs(histories, products, reach).tolist()
        if not (hierarchy and hierarchy.related(first, np.array([second]))[0])
    )
    fitter = Fitter(histories)
    z = np.array(
        [_Pair(fitter, first, second, reaches[is_next]).evidence() for first, second, is_next in tests]
    )
    q_value = q_values(p_values(z), len(reaches) * len(products) * (len(products) - 1))

    passed: dict[tuple[int, int], list[Sequel]] = {}
    for place in np.argsort(-z, kind="stable")[: (q_value <= FALSE_DISCOVERY_RATE).sum()]:
        first, second, is_next = tests[place]
        figures = _Pair(fitter, first, second, reaches[is_next]).figures()
        passed.setdefault((first, second), []).append(
            Sequel(first, second, is_next, *figures, float(q_value[place]))
        )
    # A pair that passes both tests is described by the one that accounts for more purchases.
    sequels = [max(both, key=lambda each: each.count - each.count_before) for both in passed.values()]
    sequels = _without_echoes(fitter, reaches, sequels)
    return Search(sorted(sequels, key=lambda each: each.q_value), len(common), products)


def q_values(p: Floats, family: int) -> Floats:
    """Return Benjamini and Hochberg's q-values, where the rest of a family of this size has failed."""
    order = np.argsort(p)
    scaled = p[order] * family / np.arange(1, len(p) + 1)
    q_value = np.empty(len(p))
    q_value[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return np.minimum(q_value, 1)


def _without_echoes(fitter: Fitter, reaches: dict[bool, Reach], sequels: list[Sequel]) -> list[Sequel]:
    """Drop each sequel that holds only because one of its products shares baskets with that of a stronger one."""
    kept: list[Sequel] = []
    for sequel in sequels:
        leaders = [each.antecedent for each in kept if each.consequent == sequel.consequent]
        followers = [each.consequent for each in kept if each.antecedent == sequel.antecedent]
        pair = _Pair(fitter, sequel.antecedent, sequel.consequent, reaches[sequel.is_next_visit])
        if pair.z(leaders, followers) >= _OWN_Z:
            kept.append(sequel)
    return kept


class _Pair:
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
        if np.count_nonzero(after) < max(LEAST_BASKETS, np.count_nonzero(before) + 1):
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
