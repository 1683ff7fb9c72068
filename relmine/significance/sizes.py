"""What fixing a basket's size does to two products that have nothing to do with each other."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.baskets.baskets import Baskets
from relmine.mining.counter import Groups

# Only common products can fill a share of the baskets.
_COMMONEST = 100
_CLEAR_Z = 4.0
ROUNDS = 8
_FEW_PRODUCTS = 10


class SizeGroups(NamedTuple):
    mean: Floats
    variance: Floats
    largest: Ints
    spread: Floats
    """The sum of p(1 - p) over every product's share p of the group's baskets."""
    bundles: Floats
    """How many pairs that really go together a basket holds, on average."""
    is_rough: bool
    """Whether so few products make up the sales that the allowance for size is only rough."""


def size_groups(baskets: Baskets, sizes: Ints, group_of_size: Ints, groups: Groups) -> SizeGroups:
    held = baskets.sizes[sizes]
    total, first, second = (
        np.bincount(group_of_size, held * sizes.astype(float) ** power) for power in range(3)
    )
    items = np.flatnonzero(baskets.items.is_product)
    tally = baskets.count(items[:, None], by=groups)
    shares = tally.baskets / total[tally.group]
    spread = np.bincount(tally.group, shares * (1 - shares), len(total)).astype(float)
    largest = sizes[np.searchsorted(group_of_size, np.arange(len(total)), "right") - 1]
    variance = second / total - (first / total) ** 2
    rivalry = np.maximum(spread - variance, 0) / np.maximum(spread, 1e-9) ** 2
    bundles = _bundles(baskets, items[-_COMMONEST:], groups, total, rivalry) * (largest > 1)
    sales = baskets.items.counts[items].astype(float)
    is_rough = bool(sales.sum() ** 2 < _FEW_PRODUCTS * (sales @ sales))
    return SizeGroups(first / total, variance, largest, spread, bundles, is_rough)


def _bundles(baskets: Baskets, items: Ints, groups: Groups, total: Ints, rivalry: Floats) -> Floats:
    """Each product counts once, with its closest partner."""
    if len(items) < 2:
        return np.zeros(len(total))
    pairs = np.column_stack(np.triu_indices(len(items), 1))
    single, both = (
        baskets.count(rows, by=groups).dense(len(total)) / total for rows in (items[:, None], items[pairs])
    )
    x, y = single[pairs.T]
    meeting = 1 - np.minimum(0.5, (1 - x) * (1 - y) * rivalry)
    is_real = (both - meeting * x * y) @ total > _CLEAR_Z * np.sqrt(1 + (x * (1 - x) * y * (1 - y)) @ total)
    pairs, x, y, both, meeting = (each[is_real] for each in (pairs, x, y, both, meeting))
    bundled = np.zeros_like(both)
    # Solves: they meet as a bundle, or else by chance in what is left of each.
    for _ in range(ROUNDS):
        bundled = np.maximum(both - meeting * (x - bundled) * (y - bundled), 0)
    closest = np.zeros_like(single)
    for side in pairs.T:
        np.maximum.at(closest, side, bundled)
    return closest.sum(axis=0) / 2
