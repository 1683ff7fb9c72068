"""Products have risen or fallen if their share of the baskets differs by more than whole customers vary."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from relmine.arrays import Flags, Floats, Ints
from relmine.baskets.baskets import Baskets
from relmine.baskets.lines import remembered
from relmine.baskets.purchases import customer_keys
from relmine.mining.lattice import PAD
from relmine.mining.sparse import Sparse, sparse
from relmine.significance.claims import LEAST_BASKETS, LEAST_LIFT
from relmine.significance.rates import clustered_z, customer_weights
from relmine.significance.verdict import FALSE_DISCOVERY_RATE, p_values, q_values

# Changed links are tested as well, so these get only a part of the false discovery rate.
_SHARE = 0.2


class Movements(NamedTuple):
    """`counts` and `shares` of baskets have a row for each side, and `size` is the second share over the first."""

    counts: Ints
    shares: Floats
    size: Floats
    z: Floats
    q_value: Floats

    @property
    def is_real(self) -> Flags:
        return self.q_value <= FALSE_DISCOVERY_RATE


def movements(first: Baskets, second: Baskets, itemsets: Sequence[Sequence[str]]) -> Movements:
    """Test itemsets of one length, which are given by the identities of their products.

    Each must differ both per basket and per purchase. Where baskets are larger, every product is in more of
    them; and where one product soars, every other is a smaller part of the purchases.
    """
    sides = first, second
    places = _customer_places(first, second)
    held = [
        _by_customer(side, _numbers(side, itemsets)) @ own for side, own in zip(sides, places, strict=True)
    ]
    baskets, purchases = (
        [exposure(side) @ own for side, own in zip(sides, places, strict=True)]
        for exposure in (_baskets_by_customer, _purchases_by_customer)
    )
    counts = np.array([own.sum(axis=1) for own in held])
    weights = customer_weights(baskets[0] + baskets[1])
    tests = []
    for trials in (baskets, purchases):
        rates = counts / np.maximum([[own.sum()] for own in trials], 1)
        is_large = rates.max(axis=0) >= LEAST_LIFT * rates.min(axis=0)
        z = clustered_z(held, trials, weights)
        # The test weighs customers, and must point the same way as the plain shares that are shown.
        tests.append(np.where(is_large & (z * (rates[1] - rates[0]) > 0), z, 0))
    is_testable = counts.max(axis=0) >= LEAST_BASKETS
    weaker = np.sign(tests[0]) * np.abs(tests).min(axis=0)
    z = np.where(is_testable & (tests[0] * tests[1] > 0), weaker, 0)
    q_value = np.ones(len(z))
    q_value[is_testable] = q_values(2 * p_values(np.abs(z[is_testable])) / _SHARE, int(is_testable.sum()))
    shares = counts / [[first.total], [second.total]]
    # Half a basket keeps the size finite where one side has none.
    least = np.maximum(shares, [[0.5 / first.total], [0.5 / second.total]])
    return Movements(counts.astype(np.int64), shares, least[1] / least[0], z, q_value)


@remembered
def _customer_places(first: Baskets, second: Baskets) -> list[Sparse]:
    """Return for each side a table that takes its own buyers to one numbering of the customers of both."""
    place_of: dict[object, int] = {None: 0}
    places = [
        np.array(
            [place_of.setdefault(key, len(place_of)) for key in [None, *customer_keys(side).to_pylist()]]
        )
        for side in (first, second)
    ]
    return [sparse(np.arange(len(own)), own, 1, (len(own), len(place_of))) for own in places]


def _numbers(baskets: Baskets, itemsets: Sequence[Sequence[str]]) -> Ints:
    """Return the itemsets' numbers, with PAD for a product that these baskets lack."""
    known = baskets.items.by_identity
    numbers = [[known.get(key, PAD) for key in itemset] for itemset in itemsets]
    return np.array(numbers, np.int32).reshape(len(itemsets), -1 if itemsets else 1)


def _by_customer(baskets: Baskets, itemsets: Ints) -> Sparse:
    """Count each itemset in each buyer's baskets. One with PAD is in none."""
    sold = np.flatnonzero((itemsets != PAD).all(axis=1))
    shape = len(itemsets), len(customer_keys(baskets)) + 1
    if not len(sold):
        return csr_array(shape)
    tally = baskets.count(np.sort(itemsets[sold], axis=1), baskets.by_buyer)
    rows = np.repeat(sold, np.diff(tally.offsets))
    return csr_array((tally.baskets.astype(float), (rows, tally.group)), shape=shape)


@remembered
def _baskets_by_customer(baskets: Baskets) -> Floats:
    every = baskets.count(np.empty((1, 0), np.int32), baskets.by_buyer)
    return every.dense(len(customer_keys(baskets)) + 1)[0].astype(float)


@remembered
def _purchases_by_customer(baskets: Baskets) -> Floats:
    return _by_customer(baskets, baskets.items.products[:, None].astype(np.int32)).sum(axis=0)
