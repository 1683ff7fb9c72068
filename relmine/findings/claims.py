"""The rules that `discover` examines: those of the commonest itemsets of each length."""

from bisect import bisect_left

import numpy as np

from relmine.arrays import Ints
from relmine.findings.testing import Claims
from relmine.mining.lattice import PAD, Lattice
from relmine.mining.search import Search

LONGEST = 4
LEAST_FLOOR = 10
_MOST_ITEMSETS, _MOST_CANDIDATES = 60_000, 2_000_000


def commonest_itemsets(
    search: Search, length: int, floor: int | None = None, given: int | None = None
) -> list[tuple[Ints, Ints, int]]:
    """For each length from 2: the itemsets with a product, their counts, and the floor that they reach.

    Unless a floor is given, each length gets the lowest that keeps the work within the budget.
    """
    found, below = [], None
    least = floor or LEAST_FLOOR
    for depth in range(2 - (given is not None), length + 1 - (given is not None)):
        if floor is None and depth > 1:
            least = affordable_floor(
                search, below or search.lattice(least, 1), depth, least, _MOST_CANDIDATES
            )
        below = search.lattice(least, depth, given=given)
        nodes = np.arange(below.level(depth).start, below.level(depth).stop)
        rows, counts = below.itemsets(nodes).reshape(len(nodes), depth), below.count[nodes]
        if given is not None:
            rows = np.column_stack([rows, np.full(len(rows), given, np.int32)])
        has_product = search.is_product[rows].any(axis=1)
        rows, counts = rows[has_product], counts[has_product]
        own = least
        if floor is None and len(counts) > _MOST_ITEMSETS:
            own = int(np.partition(counts, -_MOST_ITEMSETS)[-_MOST_ITEMSETS]) + 1
        found.append((rows[counts >= own], counts[counts >= own], own))
    return found


def claims_of(search: Search, itemsets: list[tuple[Ints, Ints, int]]) -> Claims:
    """Each product of an itemset in turn is its consequent."""
    width = max(rows.shape[1] for rows, _, _ in itemsets) - 1
    parts = []
    for rows, counts, _ in itemsets:
        for column in range(rows.shape[1]):
            own = search.is_product[rows[:, column]]
            others = np.delete(rows[own], column, axis=1)
            left = np.pad(others, ((0, 0), (width - others.shape[1], 0)), constant_values=PAD)
            parts.append(Claims(left, rows[own, column : column + 1], counts[own].astype(np.int64)))
    return Claims(*map(np.concatenate, zip(*parts, strict=True)))


def affordable_floor(search: Search, below: Lattice, depth: int, least: int, budget: int) -> int:
    """The lowest count from `least` up at which this level has no more candidates than the budget."""
    level = below.level(depth - 1)
    parents, counts = below.parent[level], below.count[level]
    sizes = np.arange(len(search.census.sizes)) + search.vocabulary.attribute_count
    occurrences = float(search.census.sizes @ sizes.astype(float) ** 2) / 2

    def fits(floor: int) -> bool:
        siblings = np.bincount(parents[counts >= floor]).astype(float)
        joins = float(siblings @ (siblings - 1)) / 2
        # Only the pairs that occur are ever counted.
        most = min(joins, occurrences / floor) if depth == 2 else joins
        return most <= min(budget, search.memory // 400)

    return least + bisect_left(range(least, search.total + 2), True, key=fits)
