"""The cells by which the test needs its counts: customer, basket size, and sometimes period or an attribute."""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from relmine.arrays import Ints, to_numpy
from relmine.baskets.baskets import Baskets
from relmine.baskets.lines import remembered
from relmine.caller import setting
from relmine.errors import InputError
from relmine.mining.counter import Groups, Split
from relmine.significance.sizes import SizeGroups, size_groups
from relmine.sources import functions as fn
from relmine.sources.functions import Expression

_GROUPS_PER_DOUBLING = 3
# Beyond this many, customers are pooled. The pools are as independent as customers, and bound the work.
_MOST_CLUSTERS = 4096
_PERIODS = 24
ALWAYS = 2**_PERIODS - 1
# A gap in which this many sales were due is no accident.
_SALES_MISSED = 7


class Cells(NamedTuple):
    """A cell's number is `(cluster * periods + period) * strata + stratum`; cluster 0 has no customers.

    A stratum's number is `value * size groups + size group`.
    """

    groups: Groups
    periods: int
    strata: int


class Grid:
    def __init__(self, baskets: Baskets) -> None:
        if baskets.items.hierarchy:
            raise InputError(
                f"basket sizes need one level of items. Give {setting('item')} one column; only rules and itemsets take several."
            )
        self._baskets = baskets
        self._database = baskets.database
        self.profile = baskets.rows
        [(buyers,)] = self._database.rows(sa.select(sa.func.max(self.profile.c.buyer)), "Count the customers")
        self.customers = int(buyers or 0)
        self._sizes = np.flatnonzero(baskets.sizes)
        doublings = np.floor(_GROUPS_PER_DOUBLING * np.log2(self._sizes + 1e-6))
        _, first, self._group_of_size = np.unique(doublings, return_index=True, return_inverse=True)
        self._size_edges = self._sizes[first][1:].tolist()
        self._size_count = len(self._size_edges) + 1
        self.cells = cache(self._cells)

    @cached_property
    def by_buyer(self) -> Groups:
        """Group 0 has the baskets without a customer."""
        return self._baskets.groups(self.profile.c.buyer, self.customers + 1)

    @cached_property
    def size_groups(self) -> SizeGroups:
        groups = self.cells(by_customer=False).groups
        return size_groups(self._baskets, self._sizes, self._group_of_size, groups)

    def on_sale(self, products: Ints) -> Ints:
        """For each product, a bit for each period throughout which it could be bought."""
        edges = self._period_edges
        masks = np.full(len(products), ALWAYS, np.int64)
        if edges:
            sales = self._baskets.count(products[:, None], by=self._by_period).dense(len(edges) + 1)
            for index in np.flatnonzero((sales == 0).any(axis=1)):
                masks[index] = _periods_on_sale(sales[index].tolist())
        return masks

    def _cells(self, *, by_customer: bool, by_period: bool = False) -> Cells:
        profile, strata = self.profile, self._size_count
        number = position(profile.c.size, self._size_edges)
        periods = len(self._period_edges) + 1 if by_period else 1
        if by_period:
            number += position(profile.c.day, self._period_edges) * strata
        clusters = min(self.customers, _MOST_CLUSTERS) if by_customer else 0
        if clusters:
            cluster = sa.case((profile.c.buyer > 0, 1 + profile.c.buyer % clusters), else_=0)
            number += cluster * (periods * strata)
        return Cells(self._baskets.groups(number, (clusters + 1) * periods * strata), periods, strata)

    def cells_by(self, attribute: int) -> Cells:
        """By customer, with a stratum for each of the attribute's values."""
        cells = self.cells(by_customer=True)
        baskets, coarse = self._baskets, cells.groups.rows
        coded, codes = (
            baskets.coding.attribute_codes,
            baskets.items.place[baskets.items.values_of(attribute)],
        )
        split = Split(cells.groups, cells.strata, baskets.items.values_of(attribute))
        number = split.number(coarse.c.number, sa.func.coalesce(coded.c.code - int(codes[0]) + 1, 0))
        matches = sa.and_(coded.c.basket == coarse.c.basket, coded.c.attribute == attribute)
        query = sa.select(coarse.c.basket, fn.as_code(number).label("number")).outerjoin_from(
            coarse, coded, matches
        )
        times = len(codes) + 1
        groups = Groups(self._database.step(query, "split_cells"), cells.groups.size * times, split=split)
        return Cells(groups, cells.periods, cells.strata * times)

    @cached_property
    def _by_period(self) -> Groups:
        return self._baskets.groups(position(self.profile.c.day, self._period_edges), _PERIODS)

    @cached_property
    def _period_edges(self) -> list[int]:
        """The days that start periods with about equally many baskets."""
        day = self.profile.c.day
        query = sa.select(day, sa.func.count()).where(day.is_not(None)).group_by(day).order_by(day)
        days, baskets = map(to_numpy, self._database.fetch(query, "Count the baskets by day").columns)
        period = (np.cumsum(baskets) - baskets) * _PERIODS // max(baskets.sum(), 1)
        return days[1:][np.diff(period) > 0].tolist()


@remembered
def grid_of(baskets: Baskets) -> Grid:
    return Grid(baskets)


def _periods_on_sale(sales: list[int]) -> int:
    """Without the long gaps and, if anything is then left, without the part-periods beside them."""
    rate = sum(sales) / max(sum(map(bool, sales)), 1)
    gaps = 0
    for sold, run in groupby(range(len(sales)), lambda period: sales[period] > 0):
        periods = list(run)
        if not sold and len(periods) * rate >= _SALES_MISSED:
            gaps |= sum(1 << period for period in periods)
    if not gaps:
        return ALWAYS
    every = (1 << len(sales)) - 1
    return every & ~(gaps | gaps << 1 | gaps >> 1) or every & ~gaps


def position(value: Expression, edges: Sequence[int]) -> Expression:
    """Return how many of the rising edges the value has reached, or 0 for NULL."""
    whens = [(value >= edge, count) for count, edge in enumerate(edges, start=1)]
    return sa.case(*reversed(whens), else_=0) if whens else sa.literal(0)
