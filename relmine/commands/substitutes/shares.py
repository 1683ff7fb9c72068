"""If a product is dropped, each of its buyers is taken to divide its purchases among the substitutes as now."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from relmine.arrays import Floats
from relmine.baskets.purchases import Purchases
from relmine.mining.sparse import sparse
from relmine.significance.substitution import ALIKE, Pair
from relmine.significance.substitution_trips import row_of

# The period to come has as much chance in it as the one that the estimate rests on.
_Z = 1.96 * 2**0.5


class Transfer(NamedTuple):
    """The substitute might take a share of the item's baskets. Only those of known customers are counted."""

    item: int
    substitute: int
    pair: Pair
    share: float
    share_low: float
    share_high: float
    at_risk: float
    """This share of the item's baskets is of customers who never bought any of its substitutes."""
    baskets: int


def transfers(purchases: Purchases, pairs: list[Pair], of_one_kind: bool) -> list[Transfer]:
    """Return both directions of each pair. An item's rows are together, the surest and largest first.

    Among products of one kind every other takes its part, even one that is too rare for a pair of its own.
    """
    known = np.flatnonzero(purchases.buyer)
    shape = int(purchases.buyer.max(initial=0)) + 1, purchases.total
    counts = (sparse(purchases.buyer[known], known, 1, shape) @ purchases.bought).T.tocsr()
    all_bought = counts.sum(axis=0)
    pairs_of: dict[int, dict[int, Pair]] = defaultdict(dict)
    for pair in pairs:
        pairs_of[pair.first][pair.second] = pair
        pairs_of[pair.second][pair.first] = pair
    groups = []
    for item, own in pairs_of.items():
        customers, baskets = row_of(counts, item)
        others = counts[list(own)][:, customers].toarray().astype(float)
        totals = all_bought[customers] - baskets if of_one_kind else others.sum(axis=0)
        rows = _divided(item, own, baskets.astype(float), others, totals)
        groups.append(sorted(rows, key=lambda row: (-row.share, row.substitute)))
    groups.sort(key=lambda rows: (rows[0].pair.evidence == ALIKE, -rows[0].baskets, rows[0].item))
    return [row for rows in groups for row in rows]


def _divided(
    item: int, pairs: dict[int, Pair], baskets: Floats, others: Floats, totals: Floats
) -> list[Transfer]:
    """Share out each customer's baskets by their baskets of each substitute (`others`) and of all (`totals`).

    At the low end, customers with no substitute all leave, and the rest switch only as far as the pair is kept
    apart. At the high end everyone switches, and those with no substitute choose as the rest do.
    """
    has_any = totals > 0
    at_risk = float(baskets[~has_any].sum() / baskets.sum())
    rows = []
    for (substitute, pair), parts in zip(pairs.items(), others / np.maximum(totals, 1), strict=True):
        share, least, _ = _mean(parts, baskets)
        _, _, most = _mean(parts[has_any], baskets[has_any])
        apartness = 0 if pair.evidence == ALIKE else 1 - pair.together / pair.expected
        rows.append(
            Transfer(item, substitute, pair, share, least * apartness, most, at_risk, int(baskets.sum()))
        )
    return rows


def _mean(parts: Floats, baskets: Floats) -> tuple[float, float, float]:
    """Return the customers' mean part, weighted by their baskets, with a 95% interval for a like period."""
    mean = float(np.average(parts, weights=baskets))
    error = _Z * float(np.linalg.norm(baskets * (parts - mean)) / baskets.sum())
    return mean, max(mean - error, 0.0), min(mean + error, 1.0)
