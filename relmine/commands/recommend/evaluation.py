"""A recommender that knows the earlier baskets is asked to guess a hidden item of each later one."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa

from relmine.arrays import Ints, Singles, table_of
from relmine.baskets.baskets import Baskets
from relmine.baskets.purchases import Purchases, purchases_of
from relmine.commands.recommend.knowledge import Knowledge, Queries
from relmine.commands.recommend.links import affordable, core_of
from relmine.commands.recommend.ranker import Scorer, in_pieces
from relmine.commands.recommend.weights import SITUATIONS, Situation, in_situation, questions
from relmine.errors import InputError
from relmine.mining import sparse
from relmine.mining.ease import ease_weights
from relmine.mining.sparse import Sparse
from relmine.wording import counted

_TRAINING_SHARE = 0.8
_OFFERS = 5
_MOST_TESTED = 50_000
_MOST_FOR_TUNING = 3000
_RIDGES = (30, 150, 750)

Method = Callable[[Queries], tuple[Ints, Ints]]
"""A method returns the basket and the item of each of its offers."""


def evaluate(baskets: Baskets) -> tuple[pa.Table, list[str]]:
    """Return the hit rate and the coverage of each method, and notes on how they were measured."""
    purchases = purchases_of(baskets)
    earlier, later = _split(purchases)
    earlier = affordable(earlier)
    asked, hidden = questions(later, _MOST_TESTED)
    if not len(hidden) or not earlier.bought.nnz:
        raise InputError("cannot evaluate: none of the latest 20% of baskets holds two items.")
    has_customers = bool(earlier.buyer.any())
    situations = [each for each in SITUATIONS if each.has_basket and has_customers >= each.has_customer]
    scorer = Scorer(earlier, np.zeros(len(baskets.items), bool), situations, baskets.observer)
    known = scorer.known
    asked = known.with_known_buyers(asked)

    def rules(knows_customer: bool, own: Queries) -> tuple[Ints, Ints]:
        found = scorer.offers(in_situation(own, Situation(True, knows_customer)), _OFFERS)
        return found.basket, found.item

    methods: dict[str, Method] = {}
    if has_customers:
        methods["rules with the customer"] = partial(rules, True)
        methods["own favourites"] = partial(_by_habit, known, True)
    methods["rules"] = partial(rules, False)
    methods["EASE"] = _tuned_ease(earlier)
    methods["best sellers"] = partial(_by_habit, known, False)
    in_turn = baskets.observer.through("Guess the hidden items", list(methods.values()))
    hits, offered = np.array([_score(method, asked, hidden) for method in in_turn]).T
    note = (
        f"Learned from {'the earlier' if baskets.model.time else 'a random'} {counted(earlier.total, 'basket')}. Hid one item "
        f"in each of {counted(len(hidden), 'other basket')}; a hit has it among the best {_OFFERS}. "
        "Coverage is the share of the products that were offered at all."
    )
    table = {
        "method": list(methods),
        "hit_rate": hits / len(hidden),
        "hits": hits,
        "coverage": offered / np.count_nonzero(known.counts),
    }
    return table_of(table), [*earlier.notes, note]


def _split(purchases: Purchases) -> tuple[Purchases, Purchases]:
    cut = int(purchases.total * _TRAINING_SHARE)
    return purchases.where(slice(cut)), purchases.where(slice(cut, None))


def _score(method: Method, asked: Queries, hidden: Ints) -> tuple[int, int]:
    """Return the number of hits, and of different items offered."""

    def piece(first: int, own: Queries) -> tuple[int, Ints]:
        basket, item = method(own)
        return int((hidden[first + basket] == item).sum()), item

    hits, items = zip(*in_pieces(asked, _OFFERS, piece), strict=True)
    return sum(hits), int(np.count_nonzero(np.bincount(np.concatenate(items))))


def _by_habit(known: Knowledge, knows_customer: bool, asked: Queries) -> tuple[Ints, Ints]:
    """Offer what the customer bought most often, if they are known, and then the best sellers."""
    sellers = core_of(known.counts)[: _OFFERS + sparse.lengths(asked.bought).max(initial=0)]
    rows = np.repeat(np.arange(len(asked.buyer)), len(sellers))
    scores = sparse.sparse(rows, np.tile(sellers, len(asked.buyer)), 1e-9, asked.bought.shape)
    scores += known.history[asked.buyer * knows_customer]
    is_held = sparse.at(asked.bought, sparse.rows_of(scores), scores.indices) > 0
    ranked = sparse.with_values(scores, (scores.data + known.share[scores.indices]) * ~is_held)
    best = sparse.best_of_rows(ranked, _OFFERS)
    return sparse.rows_of(best), best.indices


def _tuned_ease(purchases: Purchases) -> Method:
    """Return EASE as it was published, on the commonest products, with the ridge that does best on held-back baskets."""
    core = core_of(purchases.counts)
    first, last = _split(purchases)
    asked, hidden = questions(last, _MOST_FOR_TUNING)
    gram = _gram(first.bought[:, core])

    def hits(ridge: int) -> int:
        return _score(partial(_by_weights, core, ease_weights(gram, ridge)), asked, hidden)[0]

    ridge = max(_RIDGES, key=hits)
    return partial(_by_weights, core, ease_weights(gram + _gram(last.bought[:, core]), ridge))


def _gram(bought: Sparse) -> Singles:
    return (bought.T @ bought).toarray()


def _by_weights(core: Ints, weights: Singles, asked: Queries) -> tuple[Ints, Ints]:
    held = asked.bought[:, core]
    scores = held @ weights
    scores[sparse.rows_of(held), held.indices] = -np.inf
    first = max(len(core) - _OFFERS, 0)
    best = np.argpartition(scores, first, axis=1)[:, first:]
    basket, place = np.nonzero(np.isfinite(np.take_along_axis(scores, best, axis=1)))
    return basket, core[best[basket, place]]
