"""These are the fields of rules that are given as rows of conditions."""

from typing import Any

import numpy as np

from relmine.arrays import Floats, Ints, lists_to_arrow
from relmine.baskets.baskets import Baskets
from relmine.baskets.conditions import Conditions
from relmine.baskets.context_measures import context_measures
from relmine.mining.lattice import PAD
from relmine.mining.measures import MEASURES, STANDARD_MEASURES, Contingency, evaluate
from relmine.significance.claims import Claims
from relmine.significance.verdict import Judge, Verdicts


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
    columns["count"] = claims.baskets
    columns |= {name: evaluate(name, counts) for name in measures if name in MEASURES}
    return columns | context_measures(conditions, claims.left, claims.right, counts, measures)


def verdict_columns(judge: Judge, verdicts: Verdicts) -> dict[str, Any]:
    """Return who is behind each rule, how large its effect is, and how sure."""
    conditions = judge.conditions
    claims = verdicts.claims
    low, high = verdicts.interval
    columns = {
        **customers(conditions, claims),
        "left_count": conditions.totals(claims.left),
        "expected_count": verdicts.expected_baskets,
        "adjusted_lift": verdicts.evidence.lift,
        "adjusted_lift_low": low,
        "adjusted_lift_high": high,
        "q_value": verdicts.q_value,
        "extra_baskets": verdicts.extra_baskets,
    }
    if judge.baskets.model.amount:
        columns["extra_revenue"] = verdicts.extra_baskets * amount_per_basket(conditions, claims)
    return columns


def amount_per_basket(conditions: Conditions, claims: Claims) -> Floats:
    """Return what each rule's right side brings in, on average, in one of the rule's baskets.

    What all its products bring in there is shared out by what each side's bring in anywhere.
    """

    def mean(rows: Ints) -> Floats:
        tally, place = conditions.tally(rows, weight=True)
        # A sum that is too large for a float is unknown.
        amounts = np.where(np.isfinite(tally.amounts()), tally.amounts(), np.nan)
        return np.maximum(amounts / np.maximum(tally.totals(), 1), 0)[place]

    singles = np.zeros(len(conditions.items) + 1)
    products = np.setdiff1d(conditions.products(claims.items), [PAD])
    singles[products] = mean(products[:, None])
    right, both = (singles[conditions.products(rows)].sum(axis=1) for rows in (claims.right, claims.items))
    return mean(claims.items) * right / np.maximum(both, 1e-12)


def customers(conditions: Conditions, claims: Claims) -> dict[str, Ints]:
    """Count the different customers behind each rule. A basket without one is its own, and is also counted apart."""
    buyers = conditions.baskets.by_buyer
    if buyers.size == 1:
        return {"customers": claims.baskets, "anonymous_baskets": claims.baskets}
    tally, place = conditions.tally(claims.items, buyers)
    itemset = tally.itemset
    known = tally.group > 0
    pairs = np.unique(itemset[known] * buyers.size + tally.group[known])
    size = len(tally.offsets) - 1
    anonymous = np.bincount(itemset[~known], tally.baskets[~known], size).astype(np.int64)
    people = np.bincount(pairs // buyers.size, minlength=size) + anonymous
    return {"customers": people[place], "anonymous_baskets": anonymous[place]}


def people_in(conditions: Conditions, rows: Ints) -> Ints:
    """Count the customers whose baskets meet each row of conditions.

    Baskets without a customer count as one each only where they are the most: a few do not hide the known customers.
    """
    if not len(rows):
        return np.zeros(0, np.int64)
    totals = conditions.totals(rows)
    found = customers(conditions, Claims(rows, rows[:, :0], totals))
    anonymous = found["anonymous_baskets"]
    return found["customers"] - np.where(2 * anonymous > totals, 0, anonymous)


def people_in_segments(conditions: Conditions, claims: Claims) -> Floats:
    """Count the customers in each rule's segment, or give NaN for a rule without one."""
    segments = conditions.segment(claims.left)
    narrowed = np.flatnonzero((segments != PAD).any(axis=1))
    found = np.full(len(segments), np.nan)
    found[narrowed] = people_in(conditions, segments[narrowed])
    return found


def holding_several(baskets: Baskets, families: list[list[int]], by_customer: bool) -> list[int]:
    """Count the baskets, or the known customers on any of their trips, that have at least two products of each family."""
    products = np.array(sorted({product for family in families for product in family}), np.int32)
    if not len(products):
        return [0] * len(families)
    groups = baskets.by_buyer if by_customer else baskets.one_by_one
    tally = baskets.count(products[:, None], groups)

    def count(family: list[int]) -> int:
        places = np.searchsorted(products, family)
        holders = [
            np.unique(tally.group[tally.offsets[place] : tally.offsets[place + 1]]) for place in places
        ]
        every, times = np.unique(np.concatenate([[PAD], *holders]), return_counts=True)
        return int(((times > 1) & (every > 0)).sum())

    return list(map(count, families))


def period_of(judge: Judge) -> dict[str, str] | None:
    """Return the first and the last day of the baskets, which their extra baskets and sales are totals for."""
    days = judge.measurer.context.days.astype("datetime64[D]")
    return {"first_day": str(days[0]), "last_day": str(days[-1])} if len(days) else None
