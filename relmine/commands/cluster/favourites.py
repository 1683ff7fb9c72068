"""A cluster of customers is named by the products that it buys more of."""

from typing import Any

import numpy as np

from relmine.arrays import Ints
from relmine.features.bought import Bought

FEWEST_PEOPLE = 10
LEAST_SHARE = 0.1
_MOST_PRODUCTS = 3
_LEAST_LIFT = 1.2


def favourites(bought: Bought, members: Ints) -> list[dict[str, Any]]:
    """Return the products that most set these customers apart, among those that many of them buy.

    A lift is the product's share of their purchases, over its share of all customers' purchases.
    """
    own = bought.counts[members]
    if not own.nnz:
        return []
    buyers = own.sign().sum(axis=0)
    lift = _shares(own) / _shares(bought.counts)
    # With roots, a few heavy buyers cannot make a product the whole cluster's favourite.
    damped = _shares(own.sqrt())
    damped_lift = damped / _shares(bought.counts.sqrt())
    is_common = buyers >= max(FEWEST_PEOPLE, LEAST_SHARE * len(members))
    usable = np.flatnonzero(is_common & (np.minimum(lift, damped_lift) >= _LEAST_LIFT))
    surprise = damped * (np.log(damped_lift) - 1 + 1 / damped_lift)
    best = usable[np.argsort(-surprise[usable], kind="stable")[:_MOST_PRODUCTS]]
    return [{"item": bought.names[n], "lift": float(lift[n]), "customers": int(buyers[n])} for n in best]


def _shares(counts: Any) -> Any:
    return np.maximum(counts.sum(axis=0), 1e-9) / counts.sum()
