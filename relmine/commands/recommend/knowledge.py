"""What is known from the baskets so far gives candidates for a basket, and the clues by which to rank them."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Ints, Singles
from relmine.baskets.purchases import Purchases
from relmine.baskets.retired import has_stopped_selling
from relmine.commands.recommend.links import DOUBT, learn_links, recency
from relmine.commands.recommend.segments import learn_segment_rules
from relmine.mining import sparse
from relmine.mining.sparse import Sparse

NO_ITEM = -1
_CANDIDATES = 40
_FAVOURITES = 20
_TREND_DAYS = 21
_HABIT_DAYS = 60
# A customer's own rate starts from this many baskets at everyone's.
_OWN_DOUBT = 3
# Every item keeps this part of its usual share, whatever the basket holds.
_FLOOR = 0.1


class Queries(NamedTuple):
    """Each row is a basket to make offers for. Buyer 0 is a stranger."""

    bought: Sparse
    described: Sparse
    buyer: Ints

    def where(self, chosen: Ints | slice) -> "Queries":
        return Queries(*(column[chosen] for column in self))


class Clues(NamedTuple):
    """Each clue has a row for each basket and a column for each of its candidates. Most are logarithms."""

    company: Singles
    """This is how well the item goes with what the basket holds."""
    share: Singles
    trend: Singles
    habit: Singles
    """This is the customer's recent rate of buying it, against everyone's."""
    is_known: Singles
    loyalty: Singles
    company_if_known: Singles
    taste: Singles
    """This is how well it goes with the customer's favourites."""


class Knowledge:
    def __init__(self, purchases: Purchases, is_retired: Flags, with_history: bool) -> None:
        self.total = purchases.total
        self.counts = purchases.counts
        self.links = learn_links(purchases)
        self.segments = learn_segment_rules(purchases, self.links)
        self.is_offered = (self.counts > 0) & ~is_retired & ~has_stopped_selling(purchases)
        self.share = ((self.counts + 0.1) / (self.total + DOUBT)).astype(np.float32)
        lately = recency(purchases, _TREND_DAYS)
        self._trend = np.log((lately @ purchases.bought + 1) / (lately.sum() * self.share + 1))
        self._sellers = np.flatnonzero(self.is_offered)[
            np.argsort(-self.counts[self.is_offered], kind="stable")
        ]
        known = np.flatnonzero(purchases.buyer > 0) if with_history else np.empty(0, np.int64)
        shape = int(purchases.buyer[known].max(initial=0)) + 1, self.total
        visits = sparse.sparse(purchases.buyer[known], known, 1, shape)
        # Old visits never weigh nothing, since they are all that is known of a customer who has stayed away.
        weights = np.maximum(recency(purchases, _HABIT_DAYS), 0.02).astype(np.float32)
        recent = sparse.with_values(visits, weights[visits.indices])
        self.visits = sparse.lengths(visits)
        self.history = visits @ purchases.bought
        self._recent_visits = recent.sum(axis=1)
        self._recent_history = recent @ purchases.bought

    def favourites(self, buyer: Ints, most: int = _FAVOURITES) -> Sparse:
        return sparse.best_of_rows(self._recent_history[buyer], most)

    def with_known_buyers(self, queries: Queries) -> Queries:
        return queries._replace(buyer=np.where(queries.buyer < len(self.visits), queries.buyer, 0))

    def clues(self, queries: Queries, top: int) -> tuple[Ints, Clues]:
        """Return at least `top` candidates for each basket, padded with NO_ITEM, and their clues."""
        most = max(_CANDIDATES, top)
        rows = np.arange(len(queries.buyer))[:, None]
        buyer = queries.buyer[:, None]
        basket, rule = self.segments.met(queries.bought, queries.described)
        by_segment = sparse.sparse(
            basket, self.segments.item[rule], self.segments.gain[rule], queries.bought.shape
        )
        company = self._scores(queries.bought, by_segment)
        favourites = self.favourites(queries.buyer)
        roots = sparse.with_values(favourites, np.sqrt(favourites.data))
        taste = self._scores(sparse.scaled(roots, 1 / np.maximum(roots.sum(axis=1), 1e-9)))
        sellers = self._sellers[
            : top + _CANDIDATES // 4 + sparse.lengths(queries.bought).max(initial=0) * (top > 20)
        ]
        proposed = [
            *self._best(company, most),
            *self._best(taste, most // 2),
            sparse.padded(self.favourites(queries.buyer, 2 * most), NO_ITEM),
            np.broadcast_to(sellers, (len(rows), len(sellers))),
        ]
        items = np.sort(np.hstack(proposed), axis=1)
        is_repeat = np.diff(items, axis=1, prepend=NO_ITEM) == 0
        is_held = sparse.at(queries.bought, rows, np.maximum(items, 0)) > 0
        items[is_repeat | is_held | ~self.is_offered[items]] = NO_ITEM
        items = -np.sort(-items, axis=1)[:, : max(1, (items != NO_ITEM).sum(axis=1).max(initial=0))]
        item = np.maximum(items, 0)
        share = self.share[item]
        own = sparse.at(self.history, buyer, item)
        rate = (sparse.at(self._recent_history, buyer, item) + _OWN_DOUBT * share) / (
            self._recent_visits[buyer] + _OWN_DOUBT
        )
        fit = np.log(self._values(company, item) / share + _FLOOR)
        return items, Clues(
            company=fit,
            share=np.log(share),
            trend=self._trend[item],
            habit=np.log(rate / share),
            is_known=own > 0,
            loyalty=np.log1p(own),
            company_if_known=fit * (own > 0),
            taste=np.log(self._values(taste, item) / share + _FLOOR),
        )

    def _scores(self, held: Sparse, more: Sparse | None = None) -> tuple[Singles | None, Sparse]:
        """Add up the links from what is held, as a dense table for the core and a sparse one for the rest."""
        links = self.links
        rest = held @ links.rare_weights
        dense = held[:, links.core] @ links.weights if held.nnz else None
        return dense, rest if more is None else rest + more

    def _best(self, scores: tuple[Singles | None, Sparse], most: int) -> list[Ints]:
        dense, rest = scores
        found = [sparse.padded(sparse.best_of_rows(rest, most), NO_ITEM)]
        if dense is not None:
            first = max(dense.shape[1] - most, 0)
            found.append(self.links.core[np.argpartition(dense, first, axis=1)[:, first:]])
        return found

    def _values(self, scores: tuple[Singles | None, Sparse], items: Ints) -> Singles:
        dense, rest = scores
        rows = np.arange(len(items))[:, None]
        found = sparse.at(rest, rows, items)
        if dense is not None:
            place = self.links.place[items]
            found = found + np.where(place >= 0, dense[rows, place], 0)
        return np.maximum(found, 0)
