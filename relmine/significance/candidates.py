"""Plain counts pick the rules that are worth testing.

Passing over a rule can only lose a finding, since the test allows for every rule that could be formed.
"""

from itertools import combinations

import numpy as np

from relmine.arrays import Floats, Ints, distinct_rows
from relmine.mining.lattice import PAD, Lattice
from relmine.significance.claims import LEAST_BASKETS, Claims
from relmine.significance.evidence import FEWEST_TO_FIT
from relmine.significance.measuring import Measurer
from relmine.significance.screening import (
    affordable_floor,
    affordable_pairs,
    common_values,
    frequent_pairs,
    itemsets_of,
    most_promising,
    rough_z,
    testable_products,
    with_values,
)

_MOST_LONGER = 1000
_MOST_EXTENDED = 200
# These are the rough z that a pair and a longer rule must reach by plain counts.
_PAIR_PROMISE = 1.0
_LONGER_PROMISE = 1.5
# Below this z a longer rule seldom passes, so it is tested only as far as these steps go, of which each basket takes one.
_CLEAR_PROMISE = 4.0
_LONG_SHOT_STEPS = 30_000_000
# The z is taken beyond this lift, since a rule that barely beats what is expected is no finding.
_MARGIN = 1.1


def candidates(
    measurer: Measurer, floor: int | None = None, about: int | None = None
) -> tuple[Claims, list[int]]:
    """Return the rules to test, and the least counts of the pairs and the triples among them.

    Without a `floor`, each length gets the lowest that keeps the work short. With one, every pair that
    reaches it is tested. With `about`, only rules that hold this item are.
    """
    baskets = measurer.baskets
    items = baskets.items
    is_usual = floor is None and about is None
    wanted = with_values(items, measurer.context.products if is_usual else testable_products(items))
    search = baskets.search()
    floors = []
    least = floor or LEAST_BASKETS
    lattice = search.lattice(least, 1, wanted=wanted, given=about)
    found = []
    for length in (2, 3):
        depth = length - (about is not None)
        if depth > 1:
            least = least if floor else affordable_floor(baskets, lattice, depth, least)
            lattice = search.lattice(least, depth, wanted=wanted, given=about)
        floors.append(least)
        rows, counts = itemsets_of(lattice, depth)
        rows = rows if about is None else np.sort(np.column_stack([rows, np.full(len(rows), about)]), axis=1)
        found.append((rows, counts))
    pairs = _pairs(measurer, *found[0], takes_all=not is_usual)
    rows, counts = found[1]
    subsets = _subsets_by_counting(measurer, rows) if about is not None else _subsets_in(lattice)
    least = max(floor or 0, LEAST_BASKETS)
    # The best pairs are tried in every segment, since the floor of the triples can be too high for them.
    best = _in_narrower_segments(measurer, pairs[0].where(slice(_MOST_EXTENDED if is_usual else 0)), least)
    claims = Claims.joined([*pairs, best, *_longer(measurer, rows, counts, subsets, least)])
    rules = distinct_rows(np.hstack([np.sort(claims.left, axis=1), claims.right]))[1]
    return claims.where(np.sort(np.unique(rules, return_index=True)[1])), floors


def rare_pairs(measurer: Measurer, least: int, about: int | None) -> Claims:
    """Return the most promising pairs of products that are too rare to be findings."""
    rows, counts = frequent_pairs(measurer.baskets, measurer.context.column_of >= 0, least)
    chosen = np.flatnonzero(
        (counts < LEAST_BASKETS) & (True if about is None else (rows == about).any(axis=1))
    )
    if len(chosen):
        chosen = chosen[
            most_promising(
                rough_z(counts[chosen], expected_by_size(measurer, rows[chosen])), 0, _MOST_EXTENDED
            )
        ]
    return _claims(measurer, rows[chosen], counts[chosen])


def expected_by_size(measurer: Measurer, pairs: Ints) -> Floats:
    """Return roughly how many baskets would hold each pair of modelled products if only their sizes mattered."""
    if len(measurer.context.products) < FEWEST_TO_FIT:
        return measurer.baskets.items.counts[pairs].prod(axis=1) / measurer.baskets.total
    fitted = measurer.expectation
    first, second = measurer.context.column_of[pairs].T
    expected = np.zeros(len(pairs), np.float32)
    for seen, baskets, purchases in zip(
        fitted.seen.astype(np.float32), fitted.baskets, fitted.sizes, strict=True
    ):
        # The first product takes up one of a basket's places.
        expected += np.float32((1 - baskets / purchases) / baskets) * seen[first] * seen[second]
    return expected.astype(float)


def _pairs(measurer: Measurer, rows: Ints, counts: Ints, takes_all: bool) -> list[Claims]:
    """Return the promising pairs of products, best first, and every attribute value with a product."""
    products = measurer.baskets.items.is_product[rows].sum(axis=1)
    chosen = np.flatnonzero(products == 2)
    if len(chosen) and not takes_all:
        promise = rough_z(counts[chosen], _MARGIN * expected_by_size(measurer, rows[chosen]))
        chosen = chosen[most_promising(promise, _PAIR_PROMISE, affordable_pairs(measurer.baskets))]
    return [_claims(measurer, rows[own], counts[own]) for own in (chosen, np.flatnonzero(products == 1))]


def _longer(measurer: Measurer, rows: Ints, counts: Ints, pair_counts: Ints, floor: int) -> list[Claims]:
    """Return the promising rules of three products, and of a pair in a segment of one or two attributes."""
    items = measurer.baskets.items
    # This is Kirkwood's estimate of a triple from its three pairs.
    expected = (pair_counts / items.counts[rows]).prod(axis=1) * measurer.baskets.total
    promise = rough_z(counts, _MARGIN * expected)
    products = items.is_product[rows].sum(axis=1)
    triples, in_segments = (_affordable_longer(measurer, np.where(products == n, promise, 0)) for n in (3, 2))
    segmented = _claims(measurer, rows[in_segments], counts[in_segments])
    turned = (np.roll(rows[triples], turn, axis=1) for turn in range(3))
    return [
        *(Claims(own[:, :2], own[:, 2:], counts[triples]) for own in turned),
        segmented,
        _in_narrower_segments(measurer, segmented.where(slice(_MOST_EXTENDED)), floor),
    ]


def _in_narrower_segments(measurer: Measurer, claims: Claims, floor: int) -> Claims:
    """Add a value of another attribute to each rule, and keep those in which it raises the confidence."""
    conditions = measurer.conditions
    values = common_values(conditions.items)
    rule, value = np.nonzero(
        conditions.attribute(claims.left).max(axis=1)[:, None] != conditions.attribute(values)
    )
    left = np.column_stack([claims.left[rule], values[value]])
    narrower = Claims(left, claims.right[rule], conditions.totals(np.hstack([left, claims.right[rule]])))
    confidence = claims.baskets / conditions.totals(claims.left)
    promise = np.where(
        narrower.baskets >= floor,
        rough_z(narrower.baskets, _MARGIN * confidence[rule] * conditions.totals(left)),
        0,
    )
    return narrower.where(_affordable_longer(measurer, promise))


def _affordable_longer(measurer: Measurer, promise: Floats) -> Ints:
    most = int((promise >= _CLEAR_PROMISE).sum()) + _LONG_SHOT_STEPS // max(measurer.baskets.total, 1)
    return most_promising(promise, _LONGER_PROMISE, min(most, _MOST_LONGER))


def _subsets_in(lattice: Lattice) -> Ints:
    """Return the counts of each triple's three pairs."""
    return lattice.count[lattice.links(3)] if lattice.depth == 3 else np.empty((0, 3), np.int64)


def _subsets_by_counting(measurer: Measurer, rows: Ints) -> Ints:
    return np.column_stack([measurer.conditions.totals(rows[:, pair]) for pair in combinations(range(3), 2)])


def _claims(measurer: Measurer, rows: Ints, counts: Ints) -> Claims:
    """Put each itemset's commonest product on the right, which gives its most confident rule."""
    y = measurer.conditions.products(rows).max(axis=1, keepdims=True, initial=PAD)
    return Claims(rows[rows != y].reshape(len(rows), rows.shape[1] - 1), y, counts)
