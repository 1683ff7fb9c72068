"""Each listed customer gets a reason, which is a count that a person can check."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from relmine.arrays import Ints, distinct_rows, text_to_arrow, values_taken
from relmine.commands.audience.affinity import Affinity
from relmine.commands.audience.history import History
from relmine.commands.audience.intervals import wilson
from relmine.commands.audience.text import spelled_day
from relmine.wording import counted, percent

_LEAST_SHARED = 3
_OWN_ORDERS, _PRODUCT, _ALL_ORDERS = range(3)


def reasons(
    history: History, affinity: Affinity, customers: Ints, labels: Sequence[str], has_days: bool
) -> pa.Array:
    """Give the customer's own orders of the item, or else a product that points to it, or else all their orders."""
    size = history.customers
    own = history.own.counts(size)
    is_buyer = own > 0
    holders = np.bincount(affinity.bought.indices, minlength=history.products)
    shared = np.bincount(affinity.bought[is_buyer].indices, minlength=history.products)
    usual = float(is_buyer.mean())
    is_telling = (shared >= _LEAST_SHARED) & (affinity.weights > 0)
    is_telling[is_telling] = wilson(shared[is_telling] / holders[is_telling], holders[is_telling])[0] > usual
    product = _strongest_products(affinity, np.flatnonzero(is_telling))

    # Many customers have the same reason, which is a kind, a number and a day, so each is spelled only once.
    cases = [is_buyer, product >= 0]
    last = np.select(cases, [history.own.last_days(size), history.first_day], history.orders.last_days(size))
    facts = [
        np.select(cases, [_OWN_ORDERS, _PRODUCT], _ALL_ORDERS),
        np.select(cases, [own, product], history.orders.counts(size)),
        last.astype(np.int64) - history.first_day,
    ]
    distinct, place = distinct_rows(np.column_stack(facts)[customers])

    def sentence(kind: int, number: int, day: int) -> str:
        if kind == _PRODUCT:
            return (
                f"Bought {labels[number]}: {shared[number]:,} of its {holders[number]:,} customers "
                f"({percent(shared[number] / holders[number])}) have bought this, against {percent(usual)} of all."
            )
        opening = "Bought this in" if kind == _OWN_ORDERS else "Placed"
        when = f"{', the last' if number > 1 else ''} on {spelled_day(history.first_day + day)}"
        return f"{opening} {counted(number, 'order')}{when if has_days else ''}."

    return values_taken(text_to_arrow([sentence(*row) for row in distinct.tolist()]), place)


def _strongest_products(affinity: Affinity, products: Ints) -> Ints:
    """Return, for each customer, the one of these products with the most weight that they bought, or else -1."""
    weakest_first = np.append(-1, products[np.argsort(affinity.weights[products], kind="stable")])
    strength = np.zeros(len(affinity.weights), np.int32)
    strength[weakest_first[1:]] = np.arange(1, len(weakest_first))
    bought = affinity.bought
    has_any = np.diff(bought.indptr) > 0
    best = np.zeros(len(has_any), np.int32)
    best[has_any] = np.maximum.reduceat(strength[bought.indices], bought.indptr[:-1][has_any])
    return weakest_first[best]
