"""Each product has a repeat rate and a cycle. Both allow for the customers whose time has not come yet."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints, offsets_of
from relmine.baskets.baskets import Baskets
from relmine.baskets.lines import remembered
from relmine.mining.sparse import rows_of
from relmine.significance.claims import LEAST_BASKETS
from relmine.significance.sequels_history import Histories, histories_of

_HORIZONS = (1, 7, 14, 30, 60, 90, 180, 365)


class Repeats(NamedTuple):
    """The arrays are indexed by an item's number, and a figure that too few customers support is NaN.

    Of a product's `customers`, `repeaters` have bought it on a second day, and the share `rate` do so within
    `days` of the first time. Half of all repeat purchases come within `cycle` days of the one before.
    """

    days: int
    customers: Ints
    repeaters: Ints
    rate: Floats
    cycle: Floats


class _Curves(NamedTuple):
    """Of the waits for a `product`, the share `ended` is over after so many `days`. They are sorted by both."""

    product: Ints
    days: Ints
    ended: Floats
    waiting: Ints

    def highest(self, is_counted: Flags, products: int) -> Floats:
        found = np.zeros(products)
        np.maximum.at(found, self.product[is_counted], self.ended[is_counted])
        return found


@remembered
def repeats_of(baskets: Baskets, within: int | None = None) -> Repeats:
    """Return the repeats of all products. The rate is for so many days, or else for up to half of the data's."""
    histories = histories_of(baskets)
    baskets.observer.stage("Measure how products repeat")
    return repeats(histories, within)


def repeats(histories: Histories, within: int | None = None) -> Repeats:
    horizon = within or max(days for days in _HORIZONS if days <= max(histories.last_day / 2, 1))
    products = histories.bought.shape[1]
    by_product = histories.bought.T.tocsr()
    product = rows_of(by_product)
    day = histories.day[by_product.indices]
    is_first = np.ones(len(day), bool)
    is_first[1:] = (np.diff(product) != 0) | (np.diff(histories.customer[by_product.indices]) != 0)
    is_repeated = ~np.roll(is_first, -1)
    wait = np.where(is_repeated, np.roll(day, -1), histories.last_day) - day

    def tally(is_counted: Flags) -> Ints:
        return np.bincount(product[is_counted], minlength=products)

    first = _curves(product[is_first], wait[is_first], is_repeated[is_first])
    rate = first.highest(first.days <= horizon, products)
    rate[tally(is_first & (histories.last_day - day >= horizon)) < LEAST_BASKETS] = np.nan
    repeaters = tally(is_first & is_repeated)
    cycle = _median_waits(_curves(product, wait, is_repeated), products)
    cycle[repeaters < LEAST_BASKETS] = np.nan
    return Repeats(horizon, tally(is_first), repeaters, rate, cycle)


def _curves(product: Ints, wait: Ints, has_ended: Flags) -> _Curves:
    """Return Kaplan and Meier's estimate for each product, in which an open wait counts for as long as it has lasted."""
    span = int(wait.max(initial=0)) + 1
    keys, place, waits = np.unique(
        product.astype(np.int64) * span + wait, return_inverse=True, return_counts=True
    )
    product = keys // span
    start = np.searchsorted(product, product)
    passed = offsets_of(waits)
    waiting = passed[np.searchsorted(product, product, side="right")] - passed[:-1]
    # The floor keeps the logarithm finite where all waits end, so that one running sum serves every product.
    steps = np.log(np.maximum(1 - np.bincount(place, has_ended) / waiting, 1e-12))
    sums = np.concatenate([[0], np.cumsum(steps)])
    return _Curves(product, keys % span, np.round(1 - np.exp(sums[1:] - sums[start]), 9), waiting)


def _median_waits(curves: _Curves, products: int) -> Floats:
    """Return the days by which half of the waits that ever end have done so."""
    # The last few waits would move the end of a curve by large steps.
    final = curves.highest(curves.waiting >= LEAST_BASKETS, products)
    is_past = (curves.ended >= final[curves.product] / 2) & (curves.ended > 0)
    found = np.full(products, np.nan)
    reached, first = np.unique(curves.product[is_past], return_index=True)
    found[reached] = curves.days[is_past][first]
    return found
