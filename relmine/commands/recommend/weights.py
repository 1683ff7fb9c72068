"""The clues are weighed by how well they would have foretold an item hidden in each of the latest baskets."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints
from relmine.baskets.purchases import Purchases
from relmine.commands.recommend.knowledge import NO_ITEM, Clues, Knowledge, Queries
from relmine.mining import sparse
from relmine.observer import Observer

# These weights hold where there are too few baskets to choose others.
_USUAL = np.array(
    [{"company": 0.8, "share": 1, "trend": 0.5, "habit": 0.5}.get(name, 0) for name in Clues._fields]
)
_PULL_TO_USUAL = 10
_HELD_BACK = 0.1
_MOST_HELD_BACK = 3000
_LEAST_QUESTIONS = 50
_ROUNDS = 6


class Situation(NamedTuple):
    has_basket: bool
    has_customer: bool


SITUATIONS = [Situation(basket, customer) for basket in (False, True) for customer in (False, True)]


class Weights(NamedTuple):
    of_clues: Floats
    reach: float
    """The hidden item was among the candidates this often."""

    def chances(self, items: Ints, clues: Clues) -> Floats:
        """Return each candidate's chance of being the one further item in its basket."""
        return self.reach * _shares(
            np.stack(clues, axis=-1, dtype=np.float32), self.of_clues, items != NO_ITEM
        )


def questions(purchases: Purchases, most: int, least_size: int = 2) -> tuple[Queries, Ints]:
    """Hide one item in each of at most so many baskets, and return what is left with the hidden items."""
    large = np.flatnonzero(sparse.lengths(purchases.bought) >= least_size)
    chosen = purchases.where(large[:: 1 + len(large) // (most + 1)])
    bought = chosen.bought.sorted_indices()
    hidden = bought.indptr[:-1] + np.random.default_rng(0).integers(sparse.lengths(bought))
    is_shown = np.ones(bought.nnz, bool)
    is_shown[hidden] = False
    return Queries(sparse.kept(bought, is_shown), chosen.described, chosen.buyer), bought.indices[hidden]


def choose_weights(
    purchases: Purchases, situations: list[Situation], observer: Observer
) -> dict[Situation, Weights]:
    """Learn from all but the latest baskets, and fit the weights on those."""
    cut = purchases.total - min(int(purchases.total * _HELD_BACK), 5 * _MOST_HELD_BACK)
    found = dict.fromkeys(situations, Weights(_USUAL, 1.0))
    if purchases.total - cut < _LEAST_QUESTIONS:
        return found
    with_history = any(situation.has_customer for situation in situations)
    observer.stage("Learn from the earlier baskets")
    earlier = Knowledge(purchases.where(slice(cut)), np.zeros(purchases.bought.shape[1], bool), with_history)
    later = purchases.where(slice(cut, None))
    for situation in observer.through("Weigh the clues on the latest baskets", situations):
        pool = later.where(np.flatnonzero(later.buyer > 0)) if situation.has_customer else later
        asked, hidden = questions(pool, _MOST_HELD_BACK, 1 + situation.has_basket)
        asked = in_situation(earlier.with_known_buyers(asked), situation)
        if len(hidden) >= _LEAST_QUESTIONS:
            found[situation] = _fitted(*earlier.clues(asked, 1), hidden)
    return found


def in_situation(queries: Queries, situation: Situation) -> Queries:
    """Forget the baskets' contents or their customers."""
    bought = sparse.kept(queries.bought, np.full(queries.bought.nnz, situation.has_basket))
    return Queries(bought, queries.described, queries.buyer * situation.has_customer)


def _fitted(items: Ints, clues: Clues, hidden: Ints) -> Weights:
    """Maximise the likelihood of the hidden items among the candidates, by Newton's method."""
    is_hidden = items == hidden[:, None]
    is_found = is_hidden.any(axis=1)
    table = np.stack(clues, axis=-1, dtype=np.float32)[is_found]
    is_candidate = items[is_found] != NO_ITEM
    observed = table[is_hidden[is_found]].sum(axis=0)
    flat = table.reshape(-1, len(_USUAL))

    def loss(weights: Floats) -> float:
        chances = _shares(table, weights, is_candidate)[is_hidden[is_found]]
        return float(_PULL_TO_USUAL / 2 * ((weights - _USUAL) ** 2).sum() - np.log(chances + 1e-30).sum())

    weights = _USUAL
    for _ in range(_ROUNDS):
        weighted = table * _shares(table, weights, is_candidate)[..., None]
        means = weighted.sum(axis=1)
        slope = observed - means.sum(axis=0) - _PULL_TO_USUAL * (weights - _USUAL)
        bend = weighted.reshape(flat.shape).T @ flat - means.T @ means + _PULL_TO_USUAL * np.eye(len(weights))
        step = np.linalg.solve(bend, slope)
        weights = min((weights + part * step for part in (1, 0.3, 0)), key=loss)
    return Weights(weights, float((is_found.sum() + 1) / (len(is_found) + 1)))


def _shares(table: Floats, weights: Floats, is_candidate: Flags) -> Floats:
    logs = np.where(is_candidate, table @ weights.astype(np.float32), np.float32(-1e30))
    odds = np.exp(logs - logs.max(axis=1, keepdims=True)) * is_candidate
    return odds / np.maximum(odds.sum(axis=1, keepdims=True), 1e-30)
