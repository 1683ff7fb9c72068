"""Links say how much each product in a basket raises the chance of each other one.

The commonest products form a core, whose weights are EASE's. A table of all products would be too large, so a pair
with a rarer one is weighed by its own count alone, and each product keeps only its best few of those.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import vstack

from relmine.arrays import Floats, Ints, Singles
from relmine.baskets.purchases import Purchases
from relmine.mining import sparse
from relmine.mining.ease import ease_weights
from relmine.mining.sparse import Sparse

# So many baskets are added to every left side, so that two out of two is no certainty.
DOUBT = 20
CORE = 4000
_RARE_PARTNERS = 30
# Unlike EASE's weights, those of single pairs repeat each other's evidence.
_RARE_WEIGHT = 0.5
_HALF_LIFE_DAYS = 180
_MOST_PAIRS = 400_000_000


class Links(NamedTuple):
    """`weights` and `counts` have a row and a column for each of the items `core`. `place` is -1 outside it."""

    core: Ints
    place: Ints
    weights: Singles
    counts: Ints
    rare_weights: Sparse
    rare_counts: Sparse

    def together(self, first: Ints, second: Ints) -> Ints:
        """Return how many baskets hold each pair, or 0 for a rare pair that was not kept."""
        rows = self.place[first]
        columns = self.place[second]
        is_core = (rows >= 0) & (columns >= 0)
        found = np.zeros(len(first), np.int64)
        found[is_core] = self.counts[rows[is_core], columns[is_core]]
        found[~is_core] = sparse.at(self.rare_counts, first[~is_core], second[~is_core])
        return found


def learn_links(purchases: Purchases) -> Links:
    bought = purchases.bought
    counts = purchases.counts
    core = core_of(counts)
    place = np.full(len(counts), -1, np.int32)
    place[core] = np.arange(len(core))
    gram = np.zeros((len(core), len(core)), np.float32)
    together = np.zeros(gram.shape, np.int32)
    share = (counts / max(purchases.total, 1)).astype(np.float32)

    def digest(span: slice, block: Sparse) -> tuple[Sparse, Sparse]:
        first = sparse.rows_of(block) + span.start
        rows = place[first]
        columns = place[block.indices]
        is_core = (rows >= 0) & (columns >= 0)
        cells = rows[is_core], columns[is_core]
        together[cells] = block.data.real[is_core]
        gram[cells] = block.data.imag[is_core]
        both = block.data.real
        rare = sparse.kept(sparse.with_values(block, both), ~is_core & (both > 1) & (first != block.indices))
        left = counts[sparse.rows_of(rare) + span.start]
        gain = (rare.data - 1) / (left + DOUBT) - share[rare.indices]
        best = sparse.best_of_rows(sparse.with_values(rare, gain.astype(np.float32)), _RARE_PARTNERS)
        return best * _RARE_WEIGHT, sparse.with_values(
            best, sparse.at(rare, sparse.rows_of(best), best.indices)
        )

    # One product of complex numbers gives each pair's count and its weighted count at once.
    weighted = (1 + 1j * _weights(purchases)).astype(np.complex64)
    holders = sparse.with_values(bought, np.repeat(weighted, sparse.lengths(bought))).T.tocsr()
    blocks = sparse.product_in_blocks(holders, bought.astype(np.complex64), digest)
    rare_weights, rare_counts = (vstack(parts, format="csr") for parts in zip(*blocks, strict=True))
    # The noise in a pair's count grows as its root.
    ridge = max(DOUBT / 2, np.sqrt(purchases.total) / 4)
    return Links(core, place, ease_weights(gram, ridge), together, rare_weights, rare_counts)


def core_of(counts: Ints) -> Ints:
    commonest = np.argsort(-counts, kind="stable")[:CORE]
    return commonest[counts[commonest] > 0]


def recency(purchases: Purchases, half_life: float) -> Floats:
    """Return a weight for each basket, which is 1 for the latest and halves with every `half_life` days of age."""
    return 0.5 ** ((purchases.day.max(initial=0) - purchases.day) / half_life)


def affordable(purchases: Purchases) -> Purchases:
    """Leave out the very largest baskets, if their pairs would take too long to count."""
    sizes = sparse.lengths(purchases.bought)
    ordered = np.sort(sizes).astype(np.int64)
    allowance = max(_MOST_PAIRS, 100 * int(ordered.sum()))
    excess = ordered[np.cumsum(ordered**2) > allowance]
    if not len(excess) or excess[0] <= np.median(ordered):
        return purchases
    note = f"Learned from baskets of fewer than {excess[0]:,} items, and counts only those; the others hold too many pairs."
    return purchases.where(np.flatnonzero(sizes < excess[0]))._replace(notes=(*purchases.notes, note))


def _weights(purchases: Purchases) -> Floats:
    """A large basket says less about each of its pairs, and an old one less about today. A line weighs 1 on average."""
    sizes = sparse.lengths(purchases.bought)
    weights = np.maximum(recency(purchases, _HALF_LIFE_DAYS), 0.01) / np.sqrt(np.maximum(sizes, 1))
    return weights * sizes.sum() / max(weights @ sizes, 1e-9)
