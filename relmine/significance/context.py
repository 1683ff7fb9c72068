"""A basket's context is its size, its place in the calendar, its store and its attributes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import sqlalchemy as sa

from relmine.arrays import Ints, offsets_of, to_numpy
from relmine.baskets.baskets import Baskets
from relmine.infer.attributes import DAYPART_STARTS
from relmine.mining.bitmap.visits import NO_DAY, Visits
from relmine.significance import kernels

SIZE, CALENDAR, STORE, ATTRIBUTES = GROUPS = ("size", "calendar", "store", "attributes")
# Each factor has its group, and the fewest baskets that earn one of its levels a term.
FACTORS = {
    "size band": (SIZE, 1),
    "period": (CALENDAR, 20),
    "weekday and daypart": (CALENDAR, 20),
    "hour": (CALENDAR, 20),
    "day": (CALENDAR, 50),
    "store": (STORE, 10),
    "store and period": (STORE, 50),
    "known customer": (ATTRIBUTES, 20),
}
STORE_FACTOR = list(FACTORS).index("store")
SIZE_BANDS = 64
_BASKETS_PER_PERIOD = 50
# Day 4 was a Monday.
_FIRST_MONDAY = 4
_DAYPART_OF_HOUR = np.digitize(np.arange(24), list(DAYPART_STARTS.values())) - 1


@dataclass(frozen=True)
class Context:
    """A basket has one level of each factor: those in FACTORS, and then one for each attribute.

    All factors' levels are numbered in one run, and `offsets[f]` is the first of factor f. The model has a
    column for each of its `products`, the commonest first; `column_of` is -1 for every other item.
    """

    products: Ints
    column_of: Ints
    days: Ints
    period_of_day: Ints
    offsets: Ints
    factor_of_item: Ints
    level_of_item: Ints

    @classmethod
    def of(cls, baskets: Baskets, products: Ints) -> Self:
        items = baskets.items
        column_of = np.full(len(items), -1, np.int32)
        column_of[products] = np.arange(len(products))
        rows = baskets.rows
        listing = sa.select(rows.c.day).where(rows.c.day.is_not(None)).distinct().order_by(rows.c.day)
        days = to_numpy(baskets.database.fetch(listing, "List the days")[0])
        [(stores,)] = baskets.database.rows(
            sa.select(sa.func.coalesce(sa.func.max(rows.c.store), 0)), "Count the stores"
        )
        period_of_day = _periods(days, baskets.total)
        periods = int(period_of_day.max(initial=-1)) + 1
        values = [items.values_of(n) for n in range(len(items.attributes))]
        offsets = offsets_of(
            np.array([SIZE_BANDS, periods, 28, 24, len(days), stores, stores * periods, 2, *map(len, values)])
        )
        factor_of_item = np.full(len(items), -1, np.int32)
        level_of_item = np.full(len(items), -1, np.int32)
        for factor, own in enumerate(values, start=len(FACTORS)):
            factor_of_item[own] = factor
            level_of_item[own] = offsets[factor] + np.arange(len(own))
        return cls(products, column_of, days, period_of_day, offsets, factor_of_item, level_of_item)

    @property
    def factor_count(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def _place_of_day(self) -> Ints:
        """Each day from the first on has its place in `days`, which is quicker than a search for each basket."""
        return np.searchsorted(
            self.days, np.arange(self.days[0], self.days[-1] + 1) if len(self.days) else [0]
        )

    def group_of(self, factor: int) -> str:
        return list(FACTORS.values())[factor][0] if factor < len(FACTORS) else ATTRIBUTES

    def describe(self, visits: Visits) -> tuple[Ints, Ints]:
        """Return each basket's number of modelled products, and its level of each factor, or -1 where it has none."""
        sizes = np.zeros(len(visits.starts), np.int32)
        levels = np.full((len(sizes), self.factor_count), -1, np.int32)
        kernels.describe(*visits[:3], self.column_of, self.factor_of_item, self.level_of_item, sizes, levels)
        is_dated = visits.day != NO_DAY
        has_store = visits.store > 0
        day = self._place_of_day.take(visits.day - (self.days[0] if len(self.days) else 0), mode="clip")
        period = np.append(self.period_of_day, 0)[day]
        periods = self.offsets[2] - self.offsets[1]
        own = [
            (size_band(sizes), sizes > 0),
            (period, is_dated),
            ((visits.day - _FIRST_MONDAY) % 7 * 4 + _DAYPART_OF_HOUR[visits.hour], is_dated),
            (visits.hour, is_dated),
            (day, is_dated),
            (visits.store - 1, has_store),
            ((visits.store - 1) * periods + period, has_store & is_dated),
            (visits.buyer > 0, sizes > 0),
        ]
        for factor, (level, is_known) in enumerate(own):
            levels[:, factor] = np.where(is_known, self.offsets[factor] + level, -1)
        return sizes, levels


def size_band(sizes: Ints) -> Ints:
    """There are two bands to each doubling of the size."""
    return np.rint(2 * np.log2(np.maximum(sizes, 1))).astype(np.int32)


def _periods(days: Ints, baskets: int) -> Ints:
    """Number each day's period. It is a week, or as many weeks as a quiet shop needs to fill one."""
    weeks = (days - _FIRST_MONDAY) // 7
    span = -(-_BASKETS_PER_PERIOD * len(np.unique(weeks)) // max(baskets, 1))
    return np.unique(weeks // max(span, 1), return_inverse=True)[1]
