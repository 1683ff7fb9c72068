"""Expected counts are scaled to each product's ordinary partners, which allows for bundles and small catalogues."""

from functools import partial

import numpy as np

from relmine.arrays import Floats, Singles
from relmine.baskets.visits import Ask
from relmine.mining.bitmap.visits import Visits
from relmine.observer import Observer
from relmine.significance.context import GROUPS
from relmine.significance.fitting import Expectation
from relmine.significance.sums import OTHERS, REGULARS, WITHIN_REGULARS, Block, Sums, plus, summed

# The commonest products are partners by themselves, and all others are pooled into as many again.
_SINGLE_PARTNERS = 24
_SAMPLE_CELLS = 6_000_000
_ROUNDS = 30
# So many baskets that went as expected are added, which keeps a rare product's factor near 1.
_PRIOR = 50
# Products that only ever meet their own bundle would otherwise be expected to meet nothing.
_LEAST = 0.9
_GOLDEN_RATIO = 0.6180339887498949


def factors(expectation: Expectation, ask: Ask) -> tuple[Floats, Floats]:
    """Return each product's factor for the usual chances, and that for the chances within customers."""
    share = _SAMPLE_CELLS / len(expectation.base) / expectation.baskets.sum()
    [sums] = ask(partial(_partner_sums, expectation, share), plus)
    return _raked(*(sums[OTHERS] + sums[REGULARS])), _raked(*(sums[OTHERS] + sums[WITHIN_REGULARS]))


def _pools(products: int) -> Singles:
    """Return a matrix with a row for each product, which is 1 in the column of its pool."""
    column = np.arange(products)
    pool = np.where(column < _SINGLE_PARTNERS, column, _SINGLE_PARTNERS + column % _SINGLE_PARTNERS)
    return np.eye(pool.max() + 1, dtype=np.float32)[pool]


def _partner_sums(expectation: Expectation, share: float, visits: Visits) -> Sums:
    """Sum the excess and the expected count of each product with each pool, over a share of the customers."""
    pools = _pools(len(expectation.base))

    def add(block: Block, sums: Sums) -> None:
        held = block.marks(expectation.context.column_of, len(pools))
        paired = block.sizes > 1
        for layer, every in block.layers(expectation, held, GROUPS):
            chances = every[paired]
            residuals = held[paired] - chances
            spread = chances * (1 - chances)
            rivalry = spread.T @ (spread @ pools / (spread.sum(axis=1, keepdims=True) + 1e-6))
            sums[0][layer] += (
                residuals.T @ (residuals @ pools) + rivalry,
                chances.T @ (chances @ pools) - rivalry,
            )

    draw = np.where(visits.buyer > 0, visits.buyer * _GOLDEN_RATIO % 1, visits.draw)
    return summed(
        expectation, visits.where(draw < share), lambda: [np.zeros((3, 2, *pools.shape))], add, Observer()
    )


def _raked(excess: Floats, expected: Floats) -> Floats:
    """Find factors whose products scale the expected counts to those seen. A pair far from that gets little say."""
    pools = _pools(len(excess))
    expected = np.maximum(expected, 0)
    seen = np.maximum(expected + excess, 0)
    members = pools * (expected.sum(axis=1, keepdims=True) + 1e-9)
    members /= members.sum(axis=0) + 1e-30
    own = np.ones(len(excess))
    for _ in range(_ROUNDS):
        scaled = expected * np.outer(own, own @ members)
        # These are Huber's weights.
        say = (1 - pools) / np.maximum(1, np.abs(seen - scaled) / (2 * np.sqrt(scaled + 1)))
        own *= np.sqrt(((say * seen).sum(axis=1) + _PRIOR) / ((say * scaled).sum(axis=1) + _PRIOR * own))
        own = np.maximum(own, _LEAST)
    return own
