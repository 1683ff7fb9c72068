"""A quick count over all pairs of products picks those whose order is worth a test."""

import numpy as np

from relmine.arrays import Floats, Ints, Singles, concatenated_ranges
from relmine.mining.sparse import Sparse, lengths, scaled, sparse
from relmine.mining.threads import Span, in_parallel, weighted_ranges
from relmine.significance.claims import LEAST_BASKETS
from relmine.significance.sequels_history import Histories, Reach

# The commonest products are counted in a square table, which this keeps small.
MOST_PRODUCTS = 4000
_MOST_PAIRS = 5000
_LEAST_Z = 2.0
_LEAST_RATIO = 1.1
_MOST_PERIODS = 200
_BLOCK_LINES = 10_000_000
_BLOCKS_AT_ONCE = 2


def common_products(histories: Histories) -> Ints:
    """Return the products that enough visits of returning customers hold, rarest first."""
    is_returning = histories.visits[histories.customer] > 1
    counts = histories.bought.T @ is_returning.astype(np.float32)
    order = np.argsort(counts, kind="stable")
    return order[counts[order] >= LEAST_BASKETS]


def promising_pairs(histories: Histories, products: Ints, reach: Reach) -> Ints:
    """Return rows of two products that come in this order more often than in the other, best first."""
    bought = histories.bought[:, products]
    counts = np.zeros((len(products), len(products)), np.float32)
    period = histories.day // max(7, histories.last_day // _MOST_PERIODS)
    visits = np.arange(len(period))
    in_period = sparse(visits, period, 1, (len(visits), period.max() + 1))
    sizes = scaled(in_period, lengths(bought))
    meetings = np.zeros((sizes.shape[1], sizes.shape[1]), np.float32)
    work = lengths(bought) * reach.behind + 1

    def of_block(block: Span) -> tuple[Singles, Singles]:
        some = slice(*block)
        links = _links(visits[some], reach)
        return (bought[some].T.tocsr() @ (links @ bought)).toarray(), (
            sizes[some].T @ (links @ sizes)
        ).toarray()

    blocks = weighted_ranges(work, _BLOCKS_AT_ONCE * (1 + int(work.sum() // _BLOCK_LINES)))
    for first_block in range(0, len(blocks), _BLOCKS_AT_ONCE):
        for counted, met in in_parallel(of_block, blocks[first_block : first_block + _BLOCKS_AT_ONCE]):
            counts += counted
            meetings += met

    # Without a rough calendar, the products of one season and the next would take all the places.
    sales = (in_period.T @ bought).toarray()
    shares = sales / np.maximum(sales.sum(axis=1, keepdims=True), 1)
    expected = shares.T @ (meetings @ shares)
    first, second = np.nonzero((counts >= LEAST_BASKETS) & (counts >= _LEAST_RATIO * counts.T))
    z = _order_z(
        counts[first, second], counts[second, first], expected[first, second], expected[second, first]
    )
    best = np.argsort(-z, kind="stable")[: min(_MOST_PAIRS, (z >= _LEAST_Z).sum())]
    return products[np.column_stack([first[best], second[best]])]


def _links(visits: Ints, reach: Reach) -> Sparse:
    """Return a row for each of these visits, with a 1 for each visit that it reaches ahead."""
    ahead = reach.ahead[visits]
    rows = np.repeat(np.arange(len(visits)), ahead)
    return sparse(rows, concatenated_ranges(visits + 1, ahead), 1, (len(visits), len(reach.ahead)))


def _order_z(forward: Singles, backward: Singles, due_forward: Floats, due_backward: Floats) -> Floats:
    """Compare the two orders of each pair as if they were tosses of a coin that the calendar has bent."""
    total = forward + backward
    chance = due_forward / (due_forward + due_backward)
    return (forward - total * chance) / np.sqrt(total * chance * (1 - chance) + 1)
