"""Each offer comes with a count that a person can check."""

from collections.abc import Sequence

import numpy as np

from relmine.arrays import Ints, concatenated_ranges
from relmine.commands.recommend.knowledge import Knowledge, Queries
from relmine.commands.recommend.links import DOUBT
from relmine.commands.recommend.segments import NO_PRODUCT
from relmine.mining import sparse
from relmine.mining.sparse import Sparse
from relmine.significance.claims import LEAST_LIFT
from relmine.wording import counted, percent

_FAVOURITES = 10


def pair_reason(left: str, item: str, both: int, held: int) -> str:
    return f"{left} → {item} in {both:,} of {counted(held, 'basket')}"


def reasons(known: Knowledge, labels: Sequence[str], queries: Queries, basket: Ints, item: Ints) -> list[str]:
    """Give each offer the surest rule that leads to it, and say how often its customer has bought it."""
    counts = known.counts.tolist()
    found = [f"in {percent(counts[own] / known.total)} of all baskets" for own in item.tolist()]
    sureness = known.share[item].astype(float)
    buyer = queries.buyer[basket]
    own = sparse.at(known.history, buyer, item).astype(np.int64)
    for offer, left, both in _surest(known, queries.bought, basket, item, sureness):
        found[offer] = pair_reason(labels[left], labels[item[offer]], both, counts[left])
    rules = known.segments
    offer_of = sparse.sparse(basket, item, np.arange(1, len(item) + 1), queries.bought.shape)
    met, rule = rules.met(queries.bought, queries.described)
    met = met[rules.gain[rule] > 0]
    rule = rule[rules.gain[rule] > 0]
    offers = sparse.at(offer_of, met, rules.item[rule]).astype(np.int64) - 1
    for offer, number in zip(offers[offers >= 0].tolist(), rule[offers >= 0].tolist(), strict=True):
        if (sure := rules.both[number] / (rules.left[number] + DOUBT)) > sureness[offer]:
            sureness[offer] = sure
            sides = (rules.value[number], rules.product[number])
            condition = " and ".join(labels[side] for side in sides if side != NO_PRODUCT)
            found[offer] = pair_reason(condition, labels[item[offer]], rules.both[number], rules.left[number])
    # What the customer buys anyway explains only a new item that the basket does not.
    bar = np.where((own == 0) & (sureness == known.share[item]), LEAST_LIFT * sureness, np.inf)
    for offer, left, both in _surest(known, known.favourites(queries.buyer, _FAVOURITES), basket, item, bar):
        reason = pair_reason(labels[left], labels[item[offer]], both, counts[left])
        found[offer] = f"{reason}, and this customer buys the first"
    visits = known.visits[buyer]
    for offer in np.flatnonzero(own).tolist():
        found[offer] += f"; in {own[offer]:,} of this customer's {visits[offer]:,}"
    return found


def _surest(
    known: Knowledge, held: Sparse, basket: Ints, item: Ints, sureness: Ints
) -> list[tuple[int, int, int]]:
    """Return (offer, product, baskets) where a held product's rule is surer than `sureness`, which is then raised."""
    sizes = sparse.lengths(held)[basket] * np.isfinite(sureness)
    offer = np.repeat(np.arange(len(item)), sizes)
    left = held.indices[concatenated_ranges(held.indptr[basket], sizes)]
    both = known.links.together(left, item[offer])
    sure = both / (known.counts[left] + DOUBT)
    best = np.flatnonzero((sparse.places(offer, sure) == 0) & (sure > sureness[offer]))
    sureness[offer[best]] = sure[best]
    return list(zip(offer[best].tolist(), left[best].tolist(), both[best].tolist(), strict=True))
