"""A segment, alone or with one product, may buy another product clearly more or less often than everyone does."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.baskets.purchases import Purchases
from relmine.commands.recommend.links import DOUBT, Links
from relmine.mining import sparse
from relmine.mining.sparse import Sparse
from relmine.significance.claims import LEAST_BASKETS

NO_PRODUCT = -1
_COMMONEST = 500
_LEAST_Z = 4


class SegmentRules(NamedTuple):
    """Rule r says that `both[r]` of the `left[r]` baskets with the `value` and the `product` have the `item`."""

    value: Ints
    product: Ints
    item: Ints
    both: Ints
    left: Ints
    gain: Floats
    """The segment adds this much to the item's share, or takes it away."""

    def met(self, bought: Sparse, described: Sparse) -> tuple[Ints, Ints]:
        """Return each basket with each rule whose left side it meets."""
        rules = np.arange(len(self.value))
        by_value = sparse.sparse(self.value, rules, 1, (described.shape[1], len(rules)))
        found = described @ by_value
        basket = sparse.rows_of(found)
        product = self.product[found.indices]
        is_met = (product == NO_PRODUCT) | (sparse.at(bought, basket, np.maximum(product, 0)) > 0)
        return basket[is_met], found.indices[is_met]


def learn_segment_rules(purchases: Purchases, links: Links) -> SegmentRules:
    items = links.core[:_COMMONEST]
    holders = purchases.described.T.tocsr()
    none = np.empty(0, np.int64)
    parts = [SegmentRules(none, none, none, none, none, np.empty(0))]
    values = np.flatnonzero(sparse.lengths(holders) >= LEAST_BASKETS)
    bought = purchases.bought[:, items]
    general = _shares(links.counts[: len(items), : len(items)], purchases.total)[2]
    products = np.append(items, NO_PRODUCT)
    for value in values.tolist():
        own = bought[holders.indices[holders.indptr[value] : holders.indptr[value + 1]]]
        both, left, share = _shares((own.T @ own).toarray(), own.shape[0])
        # A segment that buys more of an item buys more of it with every product, which is no further rule.
        usual = np.vstack([np.minimum(general[:-1] * share[-1] / general[-1], 1), general[-1]])
        expected = left * usual
        is_common = np.maximum(both, expected) >= LEAST_BASKETS
        is_clear = is_common & (np.abs(both - expected) > _LEAST_Z * np.sqrt(expected * (1 - usual)))
        row, column = np.nonzero(is_clear)
        gain = ((both - expected) / (left + DOUBT))[row, column]
        parts.append(
            SegmentRules(
                np.full(len(row), value), products[row], items[column], both[row, column], left[row, 0], gain
            )
        )
    return SegmentRules(*map(np.concatenate, zip(*parts, strict=True)))


def _shares(pairs: Ints, total: int) -> tuple[Ints, Ints, Floats]:
    """Return the counts, left sides and shares of each rule from one item to another. The last row has no item."""
    singles = pairs.diagonal()
    both = np.vstack([pairs, singles]).astype(np.int64)
    left = np.append(singles, total)[:, None].astype(np.int64)
    return both, left, both / np.maximum(left, 1)
