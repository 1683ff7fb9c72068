"""Whether a rule's association differs between two periods by more than noise.

Each condition's odds ratio, over what basket sizes alone would give, is compared. Confidence would not do:
it moves whenever the consequent sells better.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints
from relmine.baskets.baskets import Baskets
from relmine.baskets.conditions import Conditions
from relmine.infer.ranges import covered
from relmine.mining.lattice import PAD
from relmine.mining.measures import Contingency
from relmine.significance.claims import LEAST_FLOOR
from relmine.significance.describing import contingency
from relmine.significance.testing import Claims, Tester
from relmine.significance.verdict import FALSE_DISCOVERY_RATE, LEAST_LIFT, families, p_values

_ABSENT = -2
Keys = Sequence[Sequence[str]]


class Period(NamedTuple):
    counts: Contingency
    log_odds: Floats
    """For each rule and each of its conditions; 0 where one of its items is not sold."""
    variance: Floats
    family: Floats


class Change(NamedTuple):
    z: Floats
    is_real: Flags
    held_before: Flags
    holds_now: Flags


def measure(baskets: Baskets, lefts: Keys, rights: Keys) -> Period:
    """The rules are given by the identities of their items."""
    conditions = Conditions(baskets)
    left, right = (_rows(conditions, side) for side in (lefts, rights))
    has_left, has_right = ((rows != _ABSENT).all(axis=1) for rows in (left, right))
    left, right = (np.where(rows == _ABSENT, PAD, rows) for rows in (left, right))
    is_sold = has_left & has_right
    claims = Claims(left, right, conditions.totals(np.hstack([left, right])) * is_sold)
    counts = contingency(conditions, claims)
    counts = counts._replace(left=counts.left * has_left, right=counts.right * has_right)
    log_odds, variance, family = np.zeros(left.shape), np.zeros(left.shape), np.ones(len(left))
    tester = Tester(conditions)
    family[is_sold] = families(tester, claims.where(is_sold), LEAST_FLOOR)[1]
    clustering = _clustering(tester, claims)
    for column in range(left.shape[1]):
        if len(own := np.flatnonzero(is_sold & (left[:, column] != PAD))):
            log_odds[own, column], variance[own, column] = _log_odds(tester, claims.where(own), column)
    return Period(counts, log_odds, variance * clustering[:, None], family)


def compare(before: Period, after: Period) -> Change:
    """The bar allows for every rule of the shape, since the thresholds picked these for being lucky."""
    difference = after.log_odds - before.log_odds
    each = difference / np.sqrt(np.maximum(before.variance + after.variance, 1e-9))
    strongest = np.arange(len(each)), np.abs(each).argmax(axis=1)
    z, family = each[strongest], np.maximum(before.family, after.family)
    is_beyond_noise = 2 * p_values(np.abs(z)) * family * each.shape[1] <= FALSE_DISCOVERY_RATE
    is_real = is_beyond_noise & (np.abs(difference[strongest]) >= np.log(LEAST_LIFT))
    # Where one period lacks an item, only enough baskets in the other show that something has changed.
    for lacking, other in ((before, after), (after, before)):
        due = other.counts.both * lacking.counts.total / other.counts.total
        is_real &= (lacking.variance[strongest] > 0) | (due >= 2 * LEAST_FLOOR)
    held, holds = (
        period.log_odds[strongest] > np.maximum(np.log(LEAST_LIFT), 3 * np.sqrt(period.variance[strongest]))
        for period in (before, after)
    )
    return Change(z, is_real, held, holds)


def _rows(conditions: Conditions, sides: Keys) -> Ints:
    baskets = conditions.baskets
    item_of = dict(baskets.items.by_identity)
    values = [key for key in item_of if key.startswith("value:")]
    for key in {key for side in sides for key in side if key.startswith("value:")} - item_of.keys():
        name, _, span = key.partition("=")
        own = [other for other in values if other.partition("=")[0] == name]
        if parts := covered(span, [other.partition("=")[2] for other in own]):
            item_of[key] = conditions.union([item_of[own[index]] for index in parts], key)
    width = max(map(len, sides))
    return np.array(
        [[item_of.get(key, _ABSENT) for key in side] + [PAD] * (width - len(side)) for side in sides],
        np.int32,
    )


def _log_odds(tester: Tester, claims: Claims, column: int) -> tuple[Floats, Floats]:
    conditions = tester.conditions
    x, others = claims.left[:, column : column + 1], np.delete(claims.left, column, axis=1)
    known = conditions.known(x)
    n, with_x, with_y = (
        conditions.totals(np.hstack([others, *more])) for more in ([known], [x], [known, claims.right])
    )
    extra = tester.scores(claims, column, tester.grid.cells(by_customer=False))[:, 2]

    def cells(both: Floats) -> Floats:
        return np.maximum([both, n - with_x - with_y + both, with_x - both, with_y - both], 0) + 0.5

    observed, expected = cells(claims.baskets), cells(claims.baskets - extra)
    return np.array([1, 1, -1, -1]) @ np.log(observed / expected), (1 / observed).sum(axis=0)


def _clustering(tester: Tester, claims: Claims) -> Floats:
    """How many of a rule's baskets count as one, because they come from the same customer."""
    grid, clustering = tester.grid, np.ones(len(claims.left))
    if grid.customers and len(held := np.flatnonzero(claims.baskets)):
        tally, place = tester.conditions.tally(claims.items[held], grid.by_buyer)
        squares = np.bincount(tally.itemset, tally.baskets * np.where(tally.group > 0, tally.baskets, 1.0))
        clustering[held] = squares[place] / claims.baskets[held]
    return clustering
