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
# Without a limit, a few gaps from one season to the next would outweigh all those within a season.
_MOST_WEIGHT = 2


class Repeats(NamedTuple):
    """The arrays are indexed by an item's number, and a figure that too few customers support is NaN.

    Of a product's `customers`, `repeaters` have bought it on a second day, and the share `rate` do so within
    `days` of the first time. `cycle` estimates the median days from a purchase to its repeat.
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
    watched = histories.last_day - day
    wait = np.where(is_repeated, np.roll(day, -1) - day, watched)

    def tally(is_counted: Flags) -> Ints:
        return np.bincount(product[is_counted], minlength=products)

    first = _curves(product[is_first], wait[is_first], is_repeated[is_first])
    rate = first.highest(first.days <= horizon, products)
    rate[tally(is_first & (watched >= horizon)) < LEAST_BASKETS] = np.nan
    repeaters = tally(is_first & is_repeated)
    cycle = _typical_gaps(product, watched, wait, is_repeated, products)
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
    return _Curves(product, keys % span, np.round(1 - np.exp(sums[1:] - sums[start]), 9))


def _typical_gaps(product: Ints, watched: Ints, wait: Ints, is_repeated: Flags, products: int) -> Floats:
    """Return each product's weighted median of the gaps that have been seen. The purchases are sorted by product.

    A long gap can show only after a purchase that has been `watched` that long, so it also stands for the later ones.
    """
    span = int(watched.max(initial=0)) + 1
    base = product.astype(np.int64) * span
    gaps, counts = np.unique((base + wait)[is_repeated], return_counts=True)
    owner = gaps // span
    purchases = np.bincount(product, minlength=products)
    watched_so_long = np.cumsum(purchases)[owner] - np.searchsorted(np.sort(base + watched), gaps)
    weights = counts * np.minimum(purchases[owner] / watched_so_long, _MOST_WEIGHT)
    totals = np.bincount(owner, weights, products)
    # The margin keeps rounding in the running sums from deciding a tie.
    middles = np.cumsum(totals) - totals / 2 - 1e-3
    has_gaps = totals > 0
    found = np.full(products, np.nan)
    found[has_gaps] = gaps[np.searchsorted(np.cumsum(weights), middles[has_gaps])] % span
    return found
