"""The work of the test is kept within bounds by plain counts, which need no model."""

from bisect import bisect_left

import numpy as np

from relmine.arrays import Flags, Floats, Ints
from relmine.baskets.baskets import Baskets
from relmine.baskets.items import Items
from relmine.mining.lattice import Lattice
from relmine.significance.claims import LEAST_BASKETS

_MOST_PRODUCTS = 20_000
_MOST_VALUES = 1000
_MOST_JOINS = 2_000_000
# Testing a pair takes a step for each basket, and so does modelling a product.
_PAIR_STEPS = 1_000_000_000
_FEWEST_PAIRS = 3000
_MOST_PAIRS = 50_000
_PRODUCT_STEPS = 100_000_000
_FEWEST_PRODUCTS = 500
# A rare product is modelled for the sake of a segment only if plain counts give it this rough z.
_SEGMENT_PROMISE = 4.0


def testable_products(items: Items) -> Ints:
    """Return the products that enough baskets hold, the commonest first."""
    return np.flatnonzero(items.is_product & (items.counts >= LEAST_BASKETS))[::-1][:_MOST_PRODUCTS]


def common_values(items: Items) -> Ints:
    return np.flatnonzero(items.is_named & ~items.is_product)[-_MOST_VALUES:]


def with_values(items: Items, products: Ints) -> Flags:
    """Mark these products, and the values of the attributes."""
    return np.isin(np.arange(len(items)), np.concatenate([products, common_values(items)]))


def products_to_model(baskets: Baskets) -> Ints:
    """Return the testable products or, of a long list, the commonest and those that are in a promising pair."""
    items = baskets.items
    products = testable_products(items)
    affordable = max(_PRODUCT_STEPS // max(baskets.total, 1), _FEWEST_PRODUCTS)
    if len(products) <= affordable:
        return products
    rows, counts = frequent_pairs(baskets, with_values(items, products), LEAST_BASKETS)
    expected = items.counts[rows].prod(axis=1) / baskets.total
    sizes = np.arange(len(baskets.sizes), dtype=float)
    # Unequal baskets make every pair of products meet this much more often.
    crowding = (baskets.sizes @ (sizes * (sizes - 1))) * baskets.total / (baskets.sizes @ sizes) ** 2
    held = items.is_product[rows].sum(axis=1)
    promise = rough_z(counts, np.where(held == 2, crowding * expected, expected))
    pairs = most_promising(np.where(held == 2, promise, 0), 1, affordable_pairs(baskets))
    segments = most_promising(np.where(held == 1, promise, 0), _SEGMENT_PROMISE, affordable)
    is_promising = np.isin(products, rows[np.concatenate([pairs, segments])])
    return products[is_promising | (np.arange(len(products)) < _FEWEST_PRODUCTS)]


def frequent_pairs(baskets: Baskets, wanted: Flags, least: int) -> tuple[Ints, Ints]:
    """Return the pairs of wanted items that reach the lowest affordable count from `least` up, and their counts."""
    search = baskets.search()
    floor = affordable_floor(baskets, search.lattice(least, 1, wanted=wanted), 2, least)
    return itemsets_of(search.lattice(floor, 2, wanted=wanted), 2)


def affordable_pairs(baskets: Baskets) -> int:
    return int(np.clip(_PAIR_STEPS // baskets.total, _FEWEST_PAIRS, _MOST_PAIRS))


def affordable_floor(
    baskets: Baskets, below: Lattice, depth: int, least: int, budget: int = _MOST_JOINS
) -> int:
    """Return the lowest count from `least` up at which this level has no more candidates than the budget."""
    level = below.level(depth - 1)
    sizes = np.arange(len(baskets.sizes)) + len(baskets.items.attributes)
    occurrences = float(baskets.sizes @ sizes.astype(float) ** 2) / 2

    def fits(floor: int) -> bool:
        siblings = np.bincount(below.parent[level][below.count[level] >= floor]).astype(float)
        joins = float(siblings @ (siblings - 1)) / 2
        # Only the pairs that occur are ever counted.
        most = min(joins, occurrences / floor) if depth == 2 else joins
        return most <= min(budget, baskets.memory // 400)

    return least + bisect_left(range(least, baskets.total + 2), True, key=fits)


def itemsets_of(lattice: Lattice, depth: int) -> tuple[Ints, Ints]:
    """Return the itemsets of one length as rows, and their counts."""
    nodes = np.arange(lattice.level(depth).start, lattice.level(depth).stop)
    return lattice.itemsets(nodes).reshape(len(nodes), depth), lattice.count[nodes]


def rough_z(counts: Ints, expected: Floats) -> Floats:
    return 2 * (np.sqrt(counts) - np.sqrt(expected))


def most_promising(promise: Floats, least: float, most: int) -> Ints:
    chosen = np.flatnonzero(promise >= least)
    return chosen[np.argsort(-promise[chosen], kind="stable")[:most]]
