"""Substitutes are bought by the same customers and in the same company, and customers choose between them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints
from relmine.baskets.purchases import Purchases
from relmine.mining.sparse import lengths
from relmine.observer import Observer
from relmine.significance.substitution_company import Telling, company_of, told_apart
from relmine.significance.substitution_trips import Trips, row_of
from relmine.significance.verdict import FALSE_DISCOVERY_RATE, p_values, q_values

LEAST_CUSTOMERS = 10
LEAST_EXPECTED = 5
APART, ALIKE = "apart", "alike"

# A pair is kept apart if it has at most this share of its expected baskets.
_MOST_MEETING = 0.5
# The expectation is rough, so the test is of a shortfall from this share of it.
_TESTED_MEETING = 0.8
_LEAST_CUSTOMER_Z = 2.5
_LEAST_CLARITY = 0.3
_GREAT_CLARITY = 0.6
_SIMILAR_COMPANY = 0.7
_SAME_COMPANY = 0.88
_MOST_TELLING_Z = 2.7
_CLEARLY_TELLING_Z = 4
_LEAST_AGREEMENT = 0.45
# Rarer products cannot be told apart whether they are alike or not.
_LEAST_ALIKE_BASKETS = 250
_LEAST_ALIKE_EXPECTED = 20
_MOST_CROSSING = 0.88
_NEAREST = 4


class Pair(NamedTuple):
    """Two items are substitutes. `together` and `expected` count the baskets of their shared customers."""

    first: int
    second: int
    evidence: str
    shared_customers: int
    together: int
    expected: float
    q_value: float


class Substitution:
    """This tests all pairs of some products, which its methods know by their place in `products`."""

    def __init__(self, purchases: Purchases, products: Ints, of_one_kind: bool, observer: Observer) -> None:
        observer.stage("Look for substitutes")
        self._observer = observer
        self._purchases = purchases
        self._products = products
        self._of_one_kind = of_one_kind
        self._trips = Trips(purchases, products, of_one_kind)
        self._company = company_of(purchases, products)
        self._baskets = purchases.bought[:, products].T.tocsr()
        self.is_tested: Flags = self._trips.expected >= LEAST_EXPECTED

    def pairs(self) -> list[Pair]:
        """Return the pairs that are kept apart, and then those that are only alike."""
        apart = list(self._apart())
        taken = np.isin(self._products, [pair[:2] for pair in apart])
        return apart if self._of_one_kind else apart + list(self._alike(~taken))

    def _apart(self) -> Iterator[Pair]:
        """Yield the pairs that their shared customers seldom put into one basket."""
        first, second = np.nonzero(np.triu(self.is_tested))
        together = self._trips.together[first, second].astype(float)
        expected = self._trips.expected[first, second].astype(float)
        most, tested = (_TESTED_MEETING, 1) if self._of_one_kind else (_MOST_MEETING, _TESTED_MEETING)
        is_low = together <= most * expected
        z = _shortfall_z(together[is_low], tested * expected[is_low])
        passed = _passing(first[is_low], second[is_low], z, len(first))
        for a, b, q in self._observer.through("Test the pairs that seldom meet", passed):
            if self._has_other_company(a, b):
                continue
            shared = self._trips.shared(a, b)
            missing = shared.expected - shared.together
            is_widespread = missing.sum() >= _LEAST_CUSTOMER_Z * np.linalg.norm(missing)
            if len(missing) >= LEAST_CUSTOMERS and is_widespread and self._has_similar_company(a, b):
                yield self._pair(a, b, APART, q)

    def _has_other_company(self, a: int, b: int) -> bool:
        """Where a shop has separate ranges, most pairs never meet. This rules them out without a look at each."""
        likeness, clarity = self._company
        is_other = clarity[a, b] >= _GREAT_CLARITY and likeness[a, b] < _SIMILAR_COMPANY
        return bool(is_other and not self._of_one_kind)

    def _has_similar_company(self, a: int, b: int) -> bool:
        """Fuel and pork never meet either, but that is because they belong to different kinds of trip."""
        if self._of_one_kind:
            return True
        is_clear = self._company.clarity[a, b] >= _LEAST_CLARITY
        is_similar = is_clear and self._company.likeness[a, b] >= _SIMILAR_COMPANY
        return bool(is_similar or self._told_apart(a, b).basket < _CLEARLY_TELLING_Z)

    def _alike(self, is_free: Flags) -> Iterator[Pair]:
        """Yield pairs that do meet, as flavours do, but that nothing tells apart except a customer's favourite.

        Neighbours on a shelf can look like that too, so a product gets only its one best match.
        """
        likeness, clarity = self._company
        is_eligible = is_free & (lengths(self._baskets) >= _LEAST_ALIKE_BASKETS)
        is_possible = (self._trips.expected >= _LEAST_ALIKE_EXPECTED) & np.outer(is_eligible, is_eligible)
        is_same = is_possible & (clarity >= _LEAST_CLARITY) & (likeness >= _SAME_COMPANY)
        nearest = np.argsort(np.where(is_same, -likeness, 0)[is_eligible], axis=1, kind="stable")[
            :, :_NEAREST
        ]
        is_near = np.zeros_like(is_same)
        is_near[np.flatnonzero(is_eligible)[:, None], nearest] = True
        first, second = np.nonzero(np.triu(is_same & is_near & is_near.T))
        agreement, z_values = self._trips.agreement(first, second)
        z_values[agreement < _LEAST_AGREEMENT] = 0
        passed = _passing(first, second, z_values, int(is_possible.sum()) // 2)
        matches = [
            (max(self._told_apart(a, b)), a, b, q)
            for a, b, q in self._observer.through("Test the pairs that look alike", passed)
            if self._trips.crossing(a, b) <= _MOST_CROSSING
        ]
        seen: set[int] = set()
        for z, a, b, q in sorted(matches):
            if z <= _MOST_TELLING_Z and seen.isdisjoint((a, b)):
                pair = self._pair(a, b, ALIKE, q)
                if pair.shared_customers >= LEAST_CUSTOMERS:
                    yield pair
            seen.update((a, b))

    def _told_apart(self, a: int, b: int) -> Telling:
        with_first, with_second = (row_of(self._baskets, each)[0] for each in (a, b))
        return told_apart(self._purchases, with_first, with_second, self._products[[a, b]])

    def _pair(self, a: int, b: int, evidence: str, q_value: float) -> Pair:
        first, second = (self._purchases.buyer[row_of(self._baskets, each)[0]] for each in (a, b))
        return Pair(
            int(self._products[a]),
            int(self._products[b]),
            evidence,
            int(np.count_nonzero(np.intersect1d(first, second))),
            int(self._trips.together[a, b]),
            float(self._trips.expected[a, b]),
            q_value,
        )


def _shortfall_z(count: Floats, expected: Floats) -> Floats:
    """Return how far below its mean each Poisson count is, by the root of its deviance."""
    corrected = count + 0.5
    return np.sqrt(2 * (corrected * np.log(corrected / expected) + expected - corrected))


def _passing(first: Ints, second: Ints, z: Floats, tested: int) -> list[tuple[int, int, float]]:
    """Return the pairs that pass Benjamini and Hochberg's correction for so many tests, with their q-values."""
    order = np.argsort(-z, kind="stable")
    # The two kinds of evidence share the false discovery rate.
    q_value = q_values(p_values(z[order]), 2 * tested)
    passed = order[q_value <= FALSE_DISCOVERY_RATE]
    return list(zip(first[passed].tolist(), second[passed].tolist(), q_value.tolist(), strict=False))
