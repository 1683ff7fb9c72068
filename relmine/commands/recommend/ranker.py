"""A ranker puts the offers for baskets in order. Once it is made, it needs no database."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from relmine.arrays import Flags, Floats, Ints, table_of, to_arrow
from relmine.baskets.baskets import Baskets
from relmine.baskets.lines import remembered
from relmine.baskets.purchases import Purchases, customer_keys, purchases_of
from relmine.baskets.retired import is_marked_retired, retired_notes
from relmine.commands.recommend.knowledge import NO_ITEM, Knowledge, Queries
from relmine.commands.recommend.links import affordable
from relmine.commands.recommend.reasons import reasons
from relmine.commands.recommend.weights import Situation, choose_weights
from relmine.mining import sparse
from relmine.mining.threads import cut_evenly, in_parallel
from relmine.observer import Observer

T = TypeVar("T")

# One piece of the baskets has about this many candidates.
_PIECE_CELLS = 200_000


class Offers(NamedTuple):
    """Each entry is one offer. They are in order of basket, and then best first."""

    basket: Ints
    rank: Ints
    item: Ints
    score: Floats


class Scorer:
    """A scorer knows only numbers. It is ready for baskets in the given situations."""

    def __init__(
        self, purchases: Purchases, is_retired: Flags, situations: Sequence[Situation], observer: Observer
    ) -> None:
        self._weights = choose_weights(purchases, list(situations), observer)
        observer.stage("Learn what goes together")
        self.known = Knowledge(purchases, is_retired, any(each.has_customer for each in situations))

    def offers(self, queries: Queries, top: int) -> Offers:
        items, clues = self.known.clues(queries, top)
        has_basket = sparse.lengths(queries.bought) > 0
        scores = np.zeros(items.shape)
        for situation, weights in self._weights.items():
            is_so = (has_basket == situation.has_basket) & ((queries.buyer > 0) == situation.has_customer)
            if is_so.any():
                scores[is_so] = weights.chances(items[is_so], type(clues)(*(each[is_so] for each in clues)))
        # Candidates come best seller first, which settles ties.
        order = np.argsort(-np.where(items == NO_ITEM, -1, scores), axis=1, kind="stable")[:, :top]
        best = np.take_along_axis(items, order, axis=1)
        basket, place = np.nonzero(best != NO_ITEM)
        return Offers(basket, place + 1, best[basket, place], scores[basket, order[basket, place]])


def in_pieces(
    queries: Queries, top: int, work: Callable[[int, Queries], T], observer: Observer | None = None
) -> list[T]:
    """Give `work` each piece of the baskets, with the number of its first."""
    count = len(queries.buyer)
    spans = cut_evenly(count, max(1, min(count, count * max(top * 4, 150) // _PIECE_CELLS)))
    return in_parallel(lambda span: work(span[0], queries.where(slice(*span))), spans, observer)


class Ranker:
    """`items` has each item's number under every name that it goes by, and `customers` each customer's."""

    def __init__(self, baskets: Baskets, situations: Sequence[Situation]) -> None:
        purchases = affordable(purchases_of(baskets))
        items = baskets.items
        self._scorer = Scorer(purchases, is_marked_retired(baskets), situations, baskets.observer)
        known = self._scorer.known
        self.notes = [*purchases.notes, *retired_notes(items, ~known.is_offered & (known.counts > 0))]
        has_customers = baskets.model.customer and any(each.has_customer for each in situations)
        keys = customer_keys(baskets).to_pylist() if has_customers else []
        self.customers = {str(key): number for number, key in enumerate(keys, start=1)}
        self._is_product = items.is_product
        self._labels = items.labels
        self._keys = items.key_array(np.arange(len(items)))
        self.items = {
            names[item]: item for names in reversed(items.spellings) for item in items.in_order.tolist()
        }

    def table(
        self,
        baskets: Sequence[Sequence[int]],
        customers: Sequence[int],
        top: int,
        observer: Observer | None = None,
    ) -> pa.Table:
        """Return the best offers for each basket of item numbers, or all offers where `top` is 0."""
        known = self._scorer.known
        top = min(top or len(self._labels), len(self._labels)) or 1
        rows = np.repeat(np.arange(len(baskets)), np.fromiter(map(len, baskets), np.int64))
        items = np.fromiter((item for own in baskets for item in own), np.int64)
        held = sparse.sparse(rows, items, 1, (len(baskets), len(self._labels)))
        is_product = self._is_product[held.indices]
        queries = Queries(
            sparse.kept(held, is_product), sparse.kept(held, ~is_product), np.array(customers, int)
        )

        def piece(first: int, own: Queries) -> pa.Table:
            found = self._scorer.offers(own, top)
            return table_of(
                {
                    "basket": found.basket + first,
                    "rank": found.rank,
                    "item": [self._labels[item] for item in found.item.tolist()],
                    "item_key": self._keys.take(to_arrow(found.item)),
                    "score": found.score,
                    "because": reasons(known, self._labels, own, found.basket, found.item),
                }
            )

        return pa.concat_tables(in_pieces(known.with_known_buyers(queries), top, piece, observer))

    def known(self, names: Iterable[Any]) -> list[int]:
        return sorted({self.items[name] for name in map(str, names) if name in self.items})


@remembered
def ranker_of(baskets: Baskets, *situations: Situation) -> Ranker:
    return Ranker(baskets, situations)
