"""A customer who buys two products should have both in some baskets. Substitutes meet far less often than that."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.baskets.purchases import Purchases
from relmine.mining.sparse import Sparse, lengths, scaled, sparse

_RAKING_ROUNDS = 6
# Data of up to this many days is compared day by day, and longer data week by week.
_MOST_SINGLE_DAYS = 60
# An occasion that moves a pair's meetings by more than this share is allowed for too roughly to judge company by.
_PLAIN_OVERLAP = 0.2


class Shared(NamedTuple):
    """These arrays have an entry for each customer who bought both products of a pair."""

    together: Floats
    expected: Floats


class Trips:
    """These are the baskets of customers who came more than once. Products are known by their place in `products`.

    `together` has the number of baskets with each pair, and `expected` the number if each customer's purchases
    were spread over their own trips by chance. Where the products are `of_one_kind`, a small basket is itself the
    sign of a choice, so sizes are not allowed for.
    """

    def __init__(self, purchases: Purchases, products: Ints, of_one_kind: bool) -> None:
        visits = np.bincount(purchases.buyer)
        regular = purchases.where(np.flatnonzero((purchases.buyer > 0) & (visits[purchases.buyer] > 1)))
        self._buyer = regular.buyer
        self._visits = np.maximum(visits, 1)
        owned = _grouping(regular.buyer, len(visits))
        bought = regular.bought[:, products]
        counts = owned @ bought
        self._chance = 1 / self._visits if of_one_kind else _chance_of_meeting(owned, regular.bought)
        self._baskets = bought.T.tocsr()
        self._counts = counts.T.tocsr()
        self.together: Floats = _pairs(self._baskets @ bought)
        expected = _pairs(scaled(counts, self._chance).T.tocsr() @ counts)
        sizes = lengths(regular.bought)
        self._is_plain = np.ones(expected.shape, bool)
        explained = expected.copy()
        for occasion in _occasions(regular):
            overlap = _overlap(occasion, bought, sizes)
            self._is_plain &= np.abs(overlap - 1) <= _PLAIN_OVERLAP
            explained *= overlap
            # A customer's own store or hour is allowed for already, and to count it twice would feign a shortfall.
            expected *= np.minimum(overlap, 1)
        self._explained = _raked(explained, self.together)
        self.expected: Floats = (
            expected if of_one_kind else np.minimum(expected, _raked(expected, self.together))
        )

    def shared(self, first: int, second: int) -> Shared:
        """Split a pair's baskets, and those that were expected, by customer."""
        customers, first_counts, second_counts, together = self._of_both(first, second)
        expected = first_counts * second_counts * self._chance[customers]
        return Shared(together, expected * self.expected[first, second] / max(expected.sum(), 1e-12))

    def agreement(self, first: Ints, second: Ints) -> tuple[Floats, Floats]:
        """Return the correlation of each pair's company, beyond what customer and occasion explain, and its z.

        Two products of one season keep the same company too, but nothing of it is left here.
        """
        explained = self._explained
        is_used = np.minimum(explained[first], explained[second]) >= 1
        is_used &= self._is_plain[first] & self._is_plain[second]

        def residuals(products: Ints) -> Floats:
            seen = self.together[products] * is_used
            usual = explained[products] * is_used
            usual *= (seen.sum(axis=1) / np.maximum(usual.sum(axis=1), 1e-12))[:, None]
            return (seen - usual) / np.sqrt(np.maximum(usual, 1e-12))

        left = residuals(first)
        right = residuals(second)
        norms = np.linalg.norm(left, axis=1) * np.linalg.norm(right, axis=1)
        correlation = (left * right).sum(axis=1) / np.maximum(norms, 1e-12)
        z = np.arctanh(np.clip(correlation, 0, 0.999)) * np.sqrt(np.maximum(is_used.sum(axis=1) - 3, 0))
        return correlation, z

    def crossing(self, first: int, second: int) -> float:
        """Return how often one product's buyers take the other on another trip, against how often they repeat.

        It is near 1 for products with just the same buyers, and lower where customers have a favourite.
        """
        customers, first_counts, second_counts, together = self._of_both(first, second)
        across = ((first_counts * second_counts - together) / self._visits[customers]).sum()
        return float(across / max(np.sqrt(self._repeats(first) * self._repeats(second)), 1e-12))

    def _repeats(self, product: int) -> float:
        customers, counts = row_of(self._counts, product)
        return float((counts * (counts - 1) / self._visits[customers]).sum())

    def _of_both(self, first: int, second: int) -> tuple[Ints, Floats, Floats, Floats]:
        """Return the customers who bought both, with their baskets of the first, of the second and of both."""
        first_buyers, first_counts = row_of(self._counts, first)
        second_buyers, second_counts = row_of(self._counts, second)
        customers, left, right = np.intersect1d(first_buyers, second_buyers, True, return_indices=True)
        both = np.intersect1d(row_of(self._baskets, first)[0], row_of(self._baskets, second)[0], True)
        together = np.bincount(np.searchsorted(customers, self._buyer[both]), minlength=len(customers))
        return customers, first_counts[left], second_counts[right], together.astype(float)


def row_of(table: Sparse, row: int) -> tuple[Ints, Floats]:
    """Return the columns and the values of one row's entries."""
    span = slice(table.indptr[row], table.indptr[row + 1])
    return table.indices[span], table.data[span]


def _grouping(group: Ints, size: int) -> Sparse:
    """Return the table that adds up baskets by their group."""
    return sparse(group, np.arange(len(group)), 1, (size, len(group)))


def _pairs(table: Sparse) -> Floats:
    dense: Floats = table.toarray()
    np.fill_diagonal(dense, 0)
    return dense


def _chance_of_meeting(owned: Sparse, bought: Sparse) -> Floats:
    """Return, for each customer, the chance that two of their purchases of different products share a basket."""
    sizes = lengths(bought).astype(float)
    repeats = (owned @ bought).astype(float).power(2).sum(axis=1)
    return (owned @ (sizes * (sizes - 1))) / np.maximum((owned @ sizes) ** 2 - repeats, 1)


def _occasions(purchases: Purchases) -> list[Ints]:
    """Return each basket's week (or day, in short data), weekday, time of day and store, where these vary."""
    if not purchases.total:
        return []
    day = np.floor(purchases.day).astype(np.int64)
    hour = np.rint((purchases.day - day) * 24).astype(np.int64)
    period = day // 7 if np.ptp(day) > _MOST_SINGLE_DAYS else day
    numbered = (np.unique(each, return_inverse=True)[1] for each in (period, day % 7, hour, purchases.store))
    return [each for each in numbered if each.any()]


def _overlap(occasion: Ints, bought: Sparse, sizes: Ints) -> Floats:
    """Return how often each pair would meet given when or where the two sell, as a multiple of the usual."""
    sold = (_grouping(occasion, int(occasion.max()) + 1) @ bought).toarray()
    volume = np.maximum(np.bincount(occasion, sizes), 1)
    profile = (sold / np.maximum(sold.sum(axis=0), 1) / np.sqrt(volume / volume.sum())[:, None]).astype(
        np.float32
    )
    return profile.T @ profile


def _raked(expected: Floats, together: Floats) -> Floats:
    """Scale the expected baskets to each product's total, since some products are mostly bought alone."""
    totals = together.sum(axis=1) + 1
    factor = np.ones(len(expected), np.float32)
    for _ in range(_RAKING_ROUNDS):
        factor *= np.sqrt(totals / (factor * (expected @ factor) + 1))
    return expected * factor * factor[:, None]
