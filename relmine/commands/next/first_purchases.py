"""Some products in a first order are followed by a second order more often than others are."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints
from relmine.baskets.baskets import Baskets
from relmine.baskets.lines import remembered
from relmine.mining.sparse import Sparse, at, rows_of, sparse
from relmine.significance.claims import LEAST_BASKETS
from relmine.significance.sequels_history import Histories, histories_of
from relmine.significance.verdict import FALSE_DISCOVERY_RATE, p_values, q_values

# This share of the customers who come back do so within the days that count as the data's opening.
_BACK_BY_THEN = 0.9
_COHORT_DAYS = 30
# A rate of return is often above a half, and has less room to rise than a share of baskets.
_LEAST_LIFT = 1.1


class Opener(NamedTuple):
    """So many new `customers` had the product in their first order, and so many of them `returned` in time."""

    item: int
    customers: int
    returned: int
    adjusted_lift: float
    q_value: float


class FirstPurchases(NamedTuple):
    """Of the `customers` who count as new, so many `returned` within the window. The `openers` are best first.

    Left out are the `early` ones, first seen in the data's `opening_days`, and the `recent`, whose window is still open.
    """

    openers: list[Opener]
    customers: int
    returned: int
    opening_days: int
    early: int
    recent: int


@remembered
def first_purchases_of(baskets: Baskets, within: int) -> FirstPurchases:
    """Return the products whose first-time customers more often order again within so many days."""
    histories = histories_of(baskets)
    baskets.observer.stage("Test the first purchases")
    return first_purchases(histories, within)


def first_purchases(histories: Histories, within: int) -> FirstPurchases:
    first = histories.starts[:-1]
    day = histories.day[first]
    is_back = histories.visits > 1
    wait = np.full(len(first), np.inf)
    wait[is_back] = histories.day[first[is_back] + 1] - day[is_back]
    opening = int(np.ceil(np.quantile(wait[is_back], _BACK_BY_THEN))) if is_back.any() else 0
    is_early = day < opening
    is_recent = ~is_early & (histories.last_day - day < within)
    is_new = ~is_early & ~is_recent

    has_returned = wait[is_new] <= within
    cohort = day[is_new] // _COHORT_DAYS
    kind = histories.size_bands()[first[is_new]] * (cohort.max(initial=0) + 1) + cohort
    stratum = np.unique(kind, return_inverse=True)[1]
    openers = _openers(histories.bought[first[is_new]], stratum, has_returned) if is_new.any() else []
    counts = (int(flags.sum()) for flags in (is_new, has_returned, is_early, is_recent))
    customers, returned, early, recent = counts
    return FirstPurchases(openers, customers, returned, opening, early, recent)


def _openers(bought: Sparse, stratum: Ints, has_returned: Flags) -> list[Opener]:
    """Compare each product's customers with the others of their stratum, as Mantel and Haenszel do."""
    shape = stratum.max() + 1, len(stratum)
    held = sparse(stratum, np.arange(len(stratum)), 1, shape) @ bought
    held_and_back = sparse(stratum, np.arange(len(stratum)), has_returned, shape) @ bought
    # These have an entry for each product in each stratum.
    row = rows_of(held)
    own = held.data.astype(float)
    own_back = at(held_and_back, row, held.indices)
    everyone = np.bincount(stratum)[row]
    all_back = np.bincount(stratum, has_returned)[row]
    rate = all_back / everyone

    def total(values: Ints) -> Floats:
        return np.bincount(held.indices, values, bought.shape[1]).astype(float)

    customers = total(own)
    returned = total(own_back)
    variance = total(own * (everyone - own) * rate * (1 - rate) / np.maximum(everyone - 1, 1))
    seen = total(own_back * (everyone - own) / everyone)
    due = total((all_back - own_back) * own / everyone)
    lift = (seen + 1) / (due + 1)
    tested = np.flatnonzero((customers >= LEAST_BASKETS) & (variance > 0))
    z = _z(returned[tested], total(own * rate)[tested], customers[tested], variance[tested])
    is_strong = (lift[tested] >= _LEAST_LIFT) & (returned[tested] >= LEAST_BASKETS)
    q_value = q_values(np.where(is_strong, p_values(z), 1), len(tested))
    best = np.argsort(-z, kind="stable")
    return [
        Opener(item, int(customers[item]), int(returned[item]), float(lift[item]), q)
        for item, q in zip(tested[best].tolist(), q_value[best].tolist(), strict=True)
        if q <= FALSE_DISCOVERY_RATE
    ]


def _z(seen: Floats, expected: Floats, trials: Floats, variance: Floats) -> Floats:
    """Return the root of the binomial deviance, which allows for skew, scaled to the variance within strata."""
    seen = np.maximum(seen - 0.5, expected)
    missed = trials - seen
    deviance = 2 * (seen * np.log(seen / expected) + missed * np.log(missed / (trials - expected)))
    return np.sqrt(deviance.clip(0) * expected * (1 - expected / trials) / variance)
