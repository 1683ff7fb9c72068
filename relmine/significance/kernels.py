"""These kernels work out what baskets are expected to hold. `held` and `chances` have a row for each basket.

A basket's odds are the `base` odds times the row of `terms` for each of its levels, where -1 stands for none.
The last row of `terms` is therefore all ones, and a basket's levels are filled up with -1 to a multiple of LEVELS_AT_ONCE.
"""

import numpy as np

from relmine.arrays import Ints, Singles
from relmine.mining.bitmap.bits import prefetch
from relmine.mining.jit import compiled, helper, vectorized

_ONE = np.float32(1)
_CUSTOMER_ROUNDS = 5
_MOST_STEPS = 12
_AHEAD = 16
LEVELS_AT_ONCE = 4


@helper
def _look_ahead(items: Ints, starts: Ints, ends: Ints, basket: int) -> None:
    """Prefetch a later basket, since one customer's baskets lie far apart in memory."""
    if basket + _AHEAD < len(starts):
        prefetch(items, starts[basket + _AHEAD])
        prefetch(items, ends[basket + _AHEAD] - 1)


@compiled
def describe(
    items: Ints,
    starts: Ints,
    ends: Ints,
    column_of: Ints,
    factor_of: Ints,
    level_of: Ints,
    sizes: Ints,
    levels: Ints,
) -> None:
    """Count each basket's modelled products into `sizes`, and put the level of each of its attributes into `levels`."""
    for basket in range(len(starts)):
        _look_ahead(items, starts, ends, basket)
        for item in items[starts[basket] : ends[basket]]:
            if column_of[item] >= 0:
                sizes[basket] += 1
            elif factor_of[item] >= 0:
                levels[basket, factor_of[item]] = level_of[item]


@compiled
def count_by_level(items: Ints, starts: Ints, ends: Ints, column_of: Ints, levels: Ints, seen: Ints) -> None:
    """Add each basket's products to the row of `seen` for each of its levels."""
    for basket in range(len(starts)):
        _look_ahead(items, starts, ends, basket)
        for item in items[starts[basket] : ends[basket]]:
            if column_of[item] >= 0:
                for level in levels[basket]:
                    if level >= 0:
                        seen[level, column_of[item]] += 1


@compiled
def mark(
    items: Ints, starts: Ints, ends: Ints, slot_of: Ints, out: Ints, basket_step: int, slot_step: int
) -> None:
    """Set `out[basket * basket_step + slot * slot_step]` for each item of each basket that has a slot."""
    for basket in range(len(starts)):
        _look_ahead(items, starts, ends, basket)
        for item in items[starts[basket] : ends[basket]]:
            if slot_of[item] >= 0:
                out[basket * basket_step + slot_of[item] * slot_step] = 1


@helper
def _fill_odds(base: Singles, terms: Singles, levels: Ints, odds: Singles) -> None:
    """Four rows are taken at a time, since a short loop costs more to start than to run."""
    for start in range(0, len(levels), LEVELS_AT_ONCE):
        first = terms[levels[start]]
        second = terms[levels[start + 1]]
        third = terms[levels[start + 2]]
        fourth = terms[levels[start + 3]]
        if start == 0:
            for column in range(len(odds)):
                odds[column] = base[column] * first[column] * second[column] * third[column] * fourth[column]
        else:
            for column in range(len(odds)):
                odds[column] *= first[column] * second[column] * third[column] * fourth[column]


@helper
def _balanced(odds: Singles, size: int, scale: np.float32, steps: int) -> np.float32:
    """Take Newton's steps towards the factor on the odds that makes the basket's chances add up to its size."""
    for _ in range(steps):
        total = np.float32(0)
        spread = np.float32(1e-4)
        for column in range(len(odds)):
            miss = _ONE / (_ONE + scale * odds[column])
            chance = scale * odds[column] * miss
            total += chance
            spread += chance * miss
        change = np.float32(min(max(float((size - total) / spread), -0.8), 9.0))
        scale *= _ONE + change
        if abs(change) < 0.02:
            break
    return scale


@vectorized
def fill_chances(
    base: Singles, terms: Singles, levels: Ints, sizes: Ints, scales: Singles, chances: Singles
) -> None:
    """Write each basket's own factor to `scales`, and its chances to `chances`, whose rows are reused if too few."""
    for basket in range(len(sizes)):
        odds = chances[basket % len(chances)]
        _fill_odds(base, terms, levels[basket], odds)
        total = np.float32(1e-20)
        for column in range(len(odds)):
            total += odds[column]
        scale = _balanced(odds, sizes[basket], np.float32(sizes[basket] / total), _MOST_STEPS)
        for column in range(len(odds)):
            odds[column] = scale * odds[column] / (_ONE + scale * odds[column])
        scales[basket] = scale


@vectorized
def expect_by_level(
    base: Singles,
    terms: Singles,
    levels: Ints,
    scales: Singles,
    weights: Singles,
    baskets: Ints,
    factor: int,
    odds: Singles,
    out: Singles,
) -> None:
    """Add these baskets' weighted chances and variances to `out[level]`, for their level of one factor."""
    for basket in baskets:
        _fill_odds(base, terms, levels[basket], odds)
        due = out[levels[basket, factor], 0]
        spread = out[levels[basket, factor], 1]
        scale = scales[basket]
        weight = weights[basket]
        for column in range(len(odds)):
            miss = _ONE / (_ONE + scale * odds[column])
            chance = weight * scale * odds[column] * miss
            due[column] += chance
            spread[column] += chance * miss


def fit_customers(held: Ints, sizes: Ints, bounds: Ints, chances: Singles) -> None:
    """Refit the chances in place with a term for each customer and product. Customer c has the rows `bounds[c:c + 2]`."""
    products = held.shape[1]
    odds = np.empty((np.diff(bounds).max(initial=0), products), np.float32)
    totals = np.empty((3, products), np.float32)
    _fit_customers(held, sizes, bounds, chances, odds, totals, np.empty(products, np.int64))


@vectorized
def _fit_customers(
    held: Ints, sizes: Ints, bounds: Ints, chances: Singles, odds: Singles, totals: Singles, bought: Ints
) -> None:
    seen = totals[0]
    for customer in range(len(bounds) - 1):
        first = bounds[customer]
        count = bounds[customer + 1] - first
        for column in range(len(seen)):
            seen[column] = 0
        for row in range(first, first + count):
            for column in range(len(seen)):
                seen[column] += held[row, column]
        # A product that the customer never bought has no chance, so only the others are fitted.
        kinds = 0
        for column in range(len(seen)):
            if seen[column]:
                bought[kinds] = column
                seen[kinds] = seen[column]
                kinds += 1
        for row in range(count):
            for at in range(kinds):
                chance = chances[first + row, bought[at]]
                odds[row, at] = (chance + np.float32(1e-12)) / (np.float32(1.0001) - chance)
            for column in range(len(seen)):
                chances[first + row, column] = 0
        _fit_customer(odds, seen[:kinds], sizes[first : first + count], totals[1], totals[2])
        for row in range(count):
            for at in range(kinds):
                chances[first + row, bought[at]] = odds[row, at] / (_ONE + odds[row, at])


@helper
def _fit_customer(odds: Singles, seen: Singles, sizes: Ints, due: Singles, spread: Singles) -> None:
    """Scale the columns and the rows in turn, until the chances add up to the products' counts and the baskets' sizes."""
    for _ in range(_CUSTOMER_ROUNDS):
        for at in range(len(seen)):
            due[at] = 0
            spread[at] = 1e-12
        for row in range(len(sizes)):
            for at in range(len(seen)):
                miss = _ONE / (_ONE + odds[row, at])
                due[at] += odds[row, at] * miss
                spread[at] += odds[row, at] * miss * miss
        for at in range(len(seen)):
            due[at] = _ONE + min(max((seen[at] - due[at]) / spread[at], np.float32(-0.8)), np.float32(1e4))
        for row in range(len(sizes)):
            own = odds[row][: len(seen)]
            for at in range(len(own)):
                own[at] = min(own[at] * due[at], np.float32(1e9))
            scale = _balanced(own, sizes[row], _ONE, 2)
            for at in range(len(own)):
                own[at] *= scale
