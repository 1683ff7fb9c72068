"""The verdict on one rule is put into words, with the way from its plain lift to its adjusted one."""

from itertools import pairwise
from typing import Any

import numpy as np

from relmine.mining.lattice import PAD
from relmine.significance.claims import LEAST_BASKETS, LEAST_LIFT
from relmine.significance.context import ATTRIBUTES, CALENDAR, SIZE, STORE
from relmine.significance.evidence import FEWEST_TO_FIT, weigh
from relmine.significance.sentences import shortfall, times
from relmine.significance.verdict import FALSE_DISCOVERY_RATE, Judge, Verdicts
from relmine.wording import counted, listed

_STEP_OF_GROUP = {SIZE: "size", CALENDAR: "calendar", STORE: "store", ATTRIBUTES: "customer"}


def verdict_text(judge: Judge, verdict: Verdicts, row: dict[str, Any], steps: list[dict[str, Any]]) -> str:
    evidence = verdict.evidence
    lift = row["adjusted_lift"]
    if row["count"] < LEAST_BASKETS or lift is None:
        return f"Too little data: {shortfall(row)}."
    weakest = judge.conditions.label(int(evidence.weakest[0]))
    right = listed(row["consequent"])
    if verdict.is_same_customers[0]:
        return (
            f"Real, of the customers: those who buy {weakest} buy {right} on their other trips "
            f"{times(evidence.across_lift[0])} times as often as expected. Nothing shows that the two belong on the same trip."
        )
    among = "among the baskets that meet the other conditions, " * (verdict.claims.left.shape[1] > 1)
    effect = f"{among}{weakest} comes with {right} {times(lift)} times as often as expected"
    rules = f"{judge.family_sizes(verdict.claims)[0]:,.0f} rules like it that could be formed"
    if verdict.is_finding[0]:
        return f"Real: {effect}. That is beyond chance even among the {rules}."
    if lift < LEAST_LIFT and (cause := _main_cause(judge, verdict, steps)):
        return f"Explained by {cause}: once that is allowed for, {shortfall(row)}."
    if lift < LEAST_LIFT:
        return (
            f"Not a finding: {among}{weakest} adds little to what is expected of {right}; {shortfall(row)}."
        )
    if row["p_value"] > FALSE_DISCOVERY_RATE:
        behind = counted(row["customers"], "customer")
        return f"Could be chance: {effect}, but with {behind} behind it that is no surprise (p = {row['p_value']:.2g})."
    return (
        f"Not a finding, but worth checking on new data: {effect} (p = {row['p_value']:.2g}). "
        f"That would pass as a single test, but among the {rules}, chance alone could give one as strong. "
        "It is good evidence only if you suspected this rule before you saw the data."
    )


def _main_cause(judge: Judge, verdict: Verdicts, steps: list[dict[str, Any]]) -> str | None:
    """Name what takes most from a lift that basket size alone would have left high enough."""
    lifts = [(each["step"], each["lift"]) for each in steps if each["step"] in _STEP_OF_GROUP.values()]
    if len(lifts) < 2 or lifts[0][1] < LEAST_LIFT or lifts[-1][1] >= LEAST_LIFT:
        return None
    _, step = max((before - after, step) for (_, before), (step, after) in pairwise(lifts))
    if step != "customer":
        return f"the {step}"
    conditions = judge.conditions
    items = conditions.items
    sides = np.array([verdict.evidence.weakest[0], verdict.claims.right[0, 0]])
    meetings = {"the kind of customer": 1.1}
    for attribute, name in enumerate(items.attributes):
        values = items.values_of(attribute)
        first, second = (
            conditions.totals(np.column_stack([values, np.full(len(values), side)])) for side in sides
        )
        # This is the lift that the two would have if they were unrelated within each value.
        sizes = items.counts[values]
        meetings[name] = (first * second / sizes).sum() * sizes.sum() / max(first.sum() * second.sum(), 1)
    return max(meetings, key=meetings.__getitem__)


def steps_of(judge: Judge, verdict: Verdicts) -> list[dict[str, Any]]:
    """Return the rule's lift after each further thing that is allowed for. A step that the data lacks is left out."""
    evidence = verdict.evidence
    if not (verdict.claims.baskets[0] and np.isfinite(evidence.lift[0])):
        return []
    lifts = _plain_lifts(judge, verdict)
    measurer = judge.measurer_for(verdict.claims)
    if len(measurer.context.products) >= FEWEST_TO_FIT:
        groups = measurer.expectation.groups
        for count, group in enumerate(groups[:-1], start=1):
            lifts[_STEP_OF_GROUP[group]] = weigh(measurer, verdict.claims, groups[:count]).raw_lift[0]
        lifts[_STEP_OF_GROUP[groups[-1]]] = evidence.raw_lift[0]
    lifts["adjusted"] = evidence.lift[0]
    if judge.baskets.by_buyer.size > 1 and np.isfinite(evidence.own_lift[0]):
        lifts["habits"] = evidence.own_lift[0]
    return [{"step": step, "lift": float(lift)} for step, lift in lifts.items()]


def _plain_lifts(judge: Judge, verdict: Verdicts) -> dict[str, float]:
    """Return the plain lift and, for a longer rule, that of its weakest condition among the baskets that meet the others."""
    conditions = judge.conditions
    claim = verdict.claims
    confidence = claim.baskets[0] / conditions.totals(claim.left)[0]
    lifts = {"plain": confidence * judge.baskets.total / conditions.totals(claim.right)[0]}
    if claim.left.shape[1] > 1:
        others = np.where(claim.left == verdict.evidence.weakest[0], PAD, claim.left)
        lifts["conditions"] = (
            confidence * conditions.totals(others)[0] / conditions.totals(np.hstack([others, claim.right]))[0]
        )
    return lifts
