"""The fields of rules that are given as rows of conditions."""

from typing import Any

import numpy as np

from relmine.arrays import Ints, lists_to_arrow
from relmine.baskets.conditions import Conditions
from relmine.baskets.context_measures import context_measures
from relmine.mining.measures import MEASURES, STANDARD_MEASURES, Contingency, evaluate
from relmine.significance.cells import Grid
from relmine.significance.testing import Claims


def contingency(conditions: Conditions, claims: Claims) -> Contingency:
    left, right = (conditions.totals(side).astype(float) for side in claims[:2])
    return Contingency(claims.baskets.astype(float), left, right, float(conditions.baskets.total))


def rule_columns(
    conditions: Conditions, claims: Claims, measures: tuple[str, ...] = STANDARD_MEASURES
) -> dict[str, Any]:
    counts = contingency(conditions, claims)
    sides = {
        "segment": conditions.segment(claims.left),
        "antecedent": conditions.products(claims.left),
        "consequent": claims.right,
    }
    columns = {
        name: lists_to_arrow(list(map(conditions.labels, rows.tolist()))) for name, rows in sides.items()
    }
    columns |= {"count": claims.baskets} | {
        name: evaluate(name, counts) for name in measures if name in MEASURES
    }
    return columns | context_measures(conditions, claims.left, claims.right, counts, measures)


def customers(conditions: Conditions, grid: Grid, claims: Claims) -> dict[str, Ints]:
    """How many different customers are behind each rule. A basket without one is its own, and is also counted apart."""
    if not grid.customers:
        return {"customers": claims.baskets, "anonymous_baskets": claims.baskets}
    tally, place = conditions.tally(claims.items, grid.by_buyer)
    itemset, known = tally.itemset, tally.group > 0
    pairs = np.unique(itemset[known] * (grid.customers + 1) + tally.group[known])
    size = len(tally.offsets) - 1
    anonymous = np.bincount(itemset[~known], tally.baskets[~known], size).astype(np.int64)
    people = np.bincount(pairs // (grid.customers + 1), minlength=size) + anonymous
    return {"customers": people[place], "anonymous_baskets": anonymous[place]}
