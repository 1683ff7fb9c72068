"""The example shop's baskets are filled at random, and then the planted rules are applied.

A basket's size is drawn first, from nothing else, and planting never changes it. So any association
that is left once size is allowed for was planted, as a rule or as a decoy.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from relmine.arrays import Flags, Ints
from relmine.shop.catalogue import Catalogue
from relmine.shop.planted import PLANTED, REGULAR_PAIR, Planted

MEAN_SIZE = 5
LARGEST_SIZE = 60

# For an attribute item such as `age=25-34`, which baskets have it.
Attributes = Mapping[str, Flags]


@dataclass(frozen=True)
class Demand:
    """In the flagged baskets, each pick goes to this product with this chance, whatever the other picks are."""

    baskets: Flags
    product: str
    chance: float


def draw_baskets(
    rng: np.random.Generator,
    catalogue: Catalogue,
    attributes: Attributes,
    decoy_demands: Sequence[Demand],
    is_regular: Flags,
) -> Flags:
    """Return a matrix with a row per basket and a column per product, true where the basket holds the product."""
    held = np.zeros((len(is_regular), len(catalogue.names)), bool)
    for name in REGULAR_PAIR:
        held[is_regular, catalogue.position(name)] = True
    tastes = [
        Demand(_in_segment(rule, attributes, len(held)), rule.consequent, rule.chance)
        for rule in PLANTED
        if not rule.antecedent
    ]
    # A later demand overrules an earlier one, so the decoys take nothing from the planted tastes.
    _fill(rng, held, _draw_sizes(rng, len(held)), catalogue, [*decoy_demands, *tastes])
    for rule in PLANTED:
        if rule.antecedent:
            _plant_pair(rng, held, rule, catalogue, _in_segment(rule, attributes, len(held)) & ~is_regular)
    return held


def _draw_sizes(rng: np.random.Generator, baskets: int) -> Ints:
    """Draw basket sizes, of which most are small and a few are very large."""
    spread = 0.8
    appetite = (MEAN_SIZE - 1) * rng.lognormal(-(spread**2) / 2, spread, baskets)
    return np.minimum(1 + rng.poisson(appetite), LARGEST_SIZE)


def _fill(
    rng: np.random.Generator, held: Flags, sizes: Ints, catalogue: Catalogue, demands: Sequence[Demand]
) -> None:
    """Pick products by popularity and by the demands on each basket, again where a pick repeats an earlier one."""
    shares = catalogue.popularity / catalogue.popularity.sum()
    unfilled = np.arange(len(held))
    while len(unfilled):
        room = sizes[unfilled] - np.count_nonzero(held[unfilled], axis=1)
        unfilled = unfilled[room > 0]
        basket = np.repeat(unfilled, room[room > 0])
        product = rng.choice(len(shares), len(basket), p=shares)
        for demand in demands:
            # Few picks are swayed, so it is cheaper to draw which than to toss a coin for each.
            drawn = rng.choice(len(basket), rng.binomial(len(basket), demand.chance), replace=False)
            swayed = drawn[demand.baskets[basket[drawn]]]
            product[swayed] = catalogue.position(demand.product)
        held[basket, product] = True


def _plant_pair(
    rng: np.random.Generator, held: Flags, rule: Planted, catalogue: Catalogue, eligible: Flags
) -> None:
    """In some baskets with the antecedent, put the consequent in place of a random other product."""
    antecedent = [catalogue.position(name) for name in rule.antecedent]
    consequent = catalogue.position(rule.consequent)
    baskets = np.flatnonzero(eligible & held[:, antecedent].all(axis=1) & ~held[:, consequent])
    baskets = baskets[rng.random(len(baskets)) < rule.chance]
    others = held[baskets]
    others[:, antecedent] = False
    has_other = others.any(axis=1)
    baskets = baskets[has_other]
    others = others[has_other]
    displaced = np.argmax(others + rng.random(others.shape), axis=1)
    held[baskets, displaced] = False
    held[baskets, consequent] = True


def _in_segment(rule: Planted, attributes: Attributes, baskets: int) -> Flags:
    inside = np.ones(baskets, bool)
    for item in rule.segment:
        inside &= attributes[item]
    return inside
