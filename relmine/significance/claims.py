"""The rules that `discover` examines: those of the most promising itemsets of each length."""

from bisect import bisect_left
from itertools import combinations

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.baskets.baskets import Baskets
from relmine.mining.lattice import PAD, Lattice
from relmine.significance.testing import Claims

LONGEST = 4
LEAST_FLOOR = 10
_MOST_ITEMSETS, _MOST_CANDIDATES = 40_000, 2_000_000


def promising_itemsets(
    baskets: Baskets, length: int, floor: int | None = None, given: int | None = None
) -> list[tuple[Ints, Ints, int]]:
    """For each length from 2: the itemsets with a product, their counts, and the floor that they reach.

    Unless a floor is given, each length gets the lowest that keeps the work within the budget.
    Passing over itemsets can only lose findings, since the test allows for every rule that could be formed.
    """
    found, below = [], None
    least = floor or LEAST_FLOOR
    for depth in range(2 - (given is not None), length + 1 - (given is not None)):
        if floor is None and depth > 1:
            least = affordable_floor(
                baskets, below or baskets.search().lattice(least, 1), depth, least, _MOST_CANDIDATES
            )
        below = baskets.search().lattice(least, depth, given=given)
        nodes = np.arange(below.level(depth).start, below.level(depth).stop)
        rows, counts = below.itemsets(nodes).reshape(len(nodes), depth), below.count[nodes]
        if given is not None:
            rows = np.column_stack([rows, np.full(len(rows), given, np.int32)])
        products = baskets.items.is_product[rows].sum(axis=1)
        chosen = np.flatnonzero(products)
        if floor is None and len(chosen) > _MOST_ITEMSETS:
            promise = counts if given is not None else _promise(baskets, below, rows)
            shapes = [np.flatnonzero(products == own) for own in range(1, rows.shape[1] + 1)]
            most = _MOST_ITEMSETS // (rows.shape[1] - 1)
            chosen = np.sort(
                np.concatenate([own[np.argsort(-promise[own], kind="stable")[:most]] for own in shapes])
            )
        found.append((rows[chosen], counts[chosen], least))
    return found


def claims_of(baskets: Baskets, itemsets: list[tuple[Ints, Ints, int]]) -> Claims:
    """Each product of an itemset in turn is its consequent."""
    width = max(rows.shape[1] for rows, _, _ in itemsets) - 1
    parts = []
    for rows, counts, _ in itemsets:
        for column in range(rows.shape[1]):
            own = baskets.items.is_product[rows[:, column]]
            others = np.delete(rows[own], column, axis=1)
            left = np.pad(others, ((0, 0), (width - others.shape[1], 0)), constant_values=PAD)
            parts.append(Claims(left, rows[own, column : column + 1], counts[own].astype(np.int64)))
    return Claims(*map(np.concatenate, zip(*parts, strict=True)))


def _promise(baskets: Baskets, lattice: Lattice, rows: Ints) -> Floats:
    """For each top-level itemset, a rough z of its best rule's weakest condition, with no allowance for size."""
    depth, count = lattice.depth, lattice.count.astype(np.float32)
    without, root = lattice.links(depth), np.sqrt(count[lattice.level(depth)])
    weakest = np.where(baskets.items.is_product[rows.T], np.float32(np.inf), np.float32(-np.inf))
    for first, second in combinations(range(depth), 2):
        rest = lattice.links(depth - 1)[without[:, second] - lattice.starts[depth - 1], first]
        z = root - np.sqrt(count[without[:, first]] * count[without[:, second]] / count[rest])
        for column in (first, second):
            np.minimum(weakest[column], z, out=weakest[column])
    return weakest.max(axis=0)


def affordable_floor(baskets: Baskets, below: Lattice, depth: int, least: int, budget: int) -> int:
    """The lowest count from `least` up at which this level has no more candidates than the budget."""
    level = below.level(depth - 1)
    parents, counts = below.parent[level], below.count[level]
    sizes = np.arange(len(baskets.sizes)) + len(baskets.items.attributes)
    occurrences = float(baskets.sizes @ sizes.astype(float) ** 2) / 2

    def fits(floor: int) -> bool:
        siblings = np.bincount(parents[counts >= floor]).astype(float)
        joins = float(siblings @ (siblings - 1)) / 2
        # Only the pairs that occur are ever counted.
        most = min(joins, occurrences / floor) if depth == 2 else joins
        return most <= min(budget, baskets.memory // 400)

    return least + bisect_left(range(least, baskets.total + 2), True, key=fits)
