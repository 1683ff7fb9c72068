"""A visit is expected to hold a product by its customer's taste, its size and its day, but not by what came before."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints, Singles, concatenated_ranges, distinct, offsets_of
from relmine.significance.sequels_history import Histories

_ROUNDS = 3
# A factor is drawn towards 1 as if this many more purchases had been both expected and seen.
_PRIOR = 2.0
_MOST_REMEMBERED_VISITS = 50_000_000


class Fit(NamedTuple):
    """These are all visits of one product's `customers`. The nth of them has the places from `starts[n]` on."""

    customers: Ints
    starts: Ints
    is_bought: Flags
    expected: Singles

    def of(self, chosen: Ints) -> tuple[Flags, Singles]:
        """Return what was bought and what was expected on the visits of some of the customers, given by their places."""
        places = concatenated_ranges(self.starts[chosen], np.diff(self.starts)[chosen])
        return self.is_bought[places], self.expected[places]


class Fitter:
    """It fits each product when that is first asked for, on the customers who came more than once."""

    def __init__(self, histories: Histories) -> None:
        self.histories = histories
        self._by_product = histories.bought.tocsc()
        self._visits = histories.visits
        self._band = histories.size_bands()
        days, self._day = np.unique(histories.day, return_inverse=True)
        # Each of these refines the ones before, so a rare product gets its seasons and a common one its days.
        self._calendar = [days // 91, days // 28, days % 7, days // 7, np.arange(len(days))]
        self.fit = lru_cache(max(2, _MOST_REMEMBERED_VISITS // max(len(self._day), 1)))(self._fit)

    def visits_with(self, product: int) -> Ints:
        start, stop = self._by_product.indptr[product : product + 2]
        return self._by_product.indices[start:stop]

    def visits_of(self, customers: Ints) -> Ints:
        return concatenated_ranges(self.histories.starts[customers], self._visits[customers])

    def _fit(self, product: int) -> Fit:
        """Scale the three factors in turn, until the expected purchases add up to the real ones for each."""
        held = self.visits_with(product)
        held = held[self._visits[self.histories.customer[held]] > 1]
        customers = distinct(self.histories.customer[held])
        visits = self.visits_of(customers)
        sizes = self._visits[customers]
        starts = offsets_of(sizes)
        band = self._band[visits]
        day = self._day[visits]
        is_bought = np.zeros(len(visits), bool)
        is_bought[np.searchsorted(visits, held)] = True
        by_customer = np.add.reduceat(is_bought, starts[:-1], dtype=float)
        by_band = np.bincount(self._band[held], minlength=band.max() + 1)
        by_day = np.bincount(self._day[held], minlength=len(self._calendar[0]))

        taste = np.repeat(by_customer / sizes, sizes)
        season = np.ones(len(visits))
        for _ in range(_ROUNDS):
            size = _factor(by_band, np.bincount(band, taste * season))[band]
            season = self._seasons(by_day, np.bincount(day, taste * size, len(by_day)))[day]
            taste = np.repeat(by_customer / np.add.reduceat(size * season, starts[:-1]), sizes)
        return Fit(customers, starts, is_bought, (taste * size * season).astype(np.float32))

    def _seasons(self, seen: Ints, expected: Ints) -> Floats:
        factor = np.ones(len(seen))
        for period in self._calendar:
            factor *= _factor(np.bincount(period, seen), np.bincount(period, expected * factor))[period]
        return factor


def _factor(seen: Ints, expected: Ints) -> Floats:
    return (seen + _PRIOR) / (expected + _PRIOR)
