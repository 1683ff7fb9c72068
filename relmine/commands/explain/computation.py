"""`explain`: everything about one rule."""

import math
from typing import Any

import numpy as np
import sqlalchemy as sa

from relmine.arrays import Ints, table_of, text_to_arrow
from relmine.baskets.baskets import DAYS_PER_MONTH
from relmine.baskets.choices import with_usable_attributes
from relmine.baskets.conditions import Conditions
from relmine.baskets.naming import condition_named, with_attributes_of
from relmine.baskets.proof import Proof, around_sides
from relmine.commands.explain import ExplainOptions
from relmine.commands.explain.result import Explanation
from relmine.commands.itemsets.fields import measures_named
from relmine.commands.run import Run
from relmine.errors import InputError
from relmine.infer.ranges import in_order
from relmine.mining.lattice import PAD
from relmine.output.sql import pretty_sql
from relmine.significance import describing
from relmine.significance.claims import LEAST_FLOOR
from relmine.significance.sentences import sentence, times
from relmine.significance.testing import Claims, Evidence, Tester
from relmine.significance.verdict import (
    FALSE_DISCOVERY_RATE,
    LEAST_LIFT,
    explaining_attribute,
    families,
    p_values,
)
from relmine.sources import functions as fn
from relmine.wording import counted, listed


def explain(run: Run, options: ExplainOptions) -> Explanation:
    baskets = run.baskets(
        with_attributes_of(with_usable_attributes(run.lines), [*options.if_, *options.then])
    )
    conditions = Conditions(baskets)
    left, right = (
        list(dict.fromkeys(condition_named(conditions, text, flag) for text in texts))
        for texts, flag in ((options.if_, "if_"), (options.then, "then"))
    )
    if shared := set(left) & set(right):
        raise InputError(f"{listed(map(conditions.label, shared))} cannot be on both sides of a rule.")
    claim = Claims(np.array([left]), np.array([right]), conditions.totals(np.array([left + right])))
    tester = Tester(conditions)
    cells = tester.grid.cells(by_customer=True, by_period=True)
    each = [tester.condition(claim, column, cells) for column in range(len(left))]
    evidence = Evidence(*map(np.concatenate, zip(*each, strict=True)))
    lift, p_value = evidence.lift.min(keepdims=True), p_values(evidence.z.min(keepdims=True))
    columns = describing.rule_columns(
        conditions, claim, (*measures_named(["all"]), *["revenue"] * bool(baskets.model.amount))
    )
    columns |= {
        **describing.customers(conditions, tester.grid, claim),
        "adjusted_lift": lift,
        "p_value": p_value,
    }
    table, counts = table_of(columns), describing.contingency(conditions, claim)
    [row] = table.to_pylist()
    proof = Proof(baskets, np.setdiff1d(conditions.attribute(claim.items), [PAD]).tolist())
    marks = ([proof.mark(conditions.members(n)) for n in side] for side in (left, right))
    (start, between, end), (on_left, on_right) = around_sides(proof.template), map(" * ".join, marks)
    breakdown = {
        each.name: by_attribute(conditions, claim, n) for n, each in enumerate(baskets.model.attributes)
    }
    info = {
        "left_count": int(counts.left[0]),
        "right_count": int(counts.right[0]),
        "verdict": _verdict(tester, claim, evidence, row),
        "conditions": [
            {"condition": conditions.label(n), "z": float(z), "adjusted_lift": float(own)}
            for n, z, own in zip(left, *evidence, strict=True)
        ],
        "breakdown": {name: parts for name, parts in breakdown.items() if parts} | _by_month(tester, claim),
        "sql": pretty_sql(start + on_left + between + on_right + end, proof.dialect),
        "dialect": proof.dialect,
    }
    text = sentence(row) if row["confidence"] is not None else "No basket holds the left side."
    return run.result(Explanation, table.append_column("sentence", text_to_arrow([text])), baskets, **info)


def _verdict(tester: Tester, claim: Claims, evidence: Evidence, row: dict[str, Any]) -> str:
    conditions, p_value = tester.conditions, row["p_value"]
    if row["count"] < LEAST_FLOOR:
        return f"Too little data: {counted(row['count'], 'basket')} cannot show whether this is real."
    weakest = int(np.argmin(evidence.lift if row["adjusted_lift"] < LEAST_LIFT else evidence.z))
    name, ratio = conditions.label(claim.left[0, weakest]), f"{_exactly(row['adjusted_lift'])} times as often"
    effect = (
        f"among baskets of the same size, {name} comes with {listed(row['consequent'])} {ratio} as expected"
    )
    if row["adjusted_lift"] < LEAST_LIFT:
        return f"Not a finding: {effect}, and a finding needs {LEAST_LIFT}."
    if p_value > FALSE_DISCOVERY_RATE:
        behind = counted(row["customers"], "customer")
        return (
            f"Could be chance: {effect}, but with {behind} behind it that is no surprise (p = {p_value:.2g})."
        )
    if (attribute := int(explaining_attribute(tester, claim)[0])) != PAD:
        name = tester.baskets.model.attributes[attribute].name
        return f"Explained by {name}: the same people buy both, and within each value of {name} the rule does not hold."
    family = families(tester, claim, LEAST_FLOOR)[1][0]
    if p_value * family > FALSE_DISCOVERY_RATE:
        return (
            f"Likely, if you thought of it before you looked: {effect} (p = {p_value:.2g}). "
            f"Among the {family:,.0f} rules like it that could be formed, chance alone could give one as strong."
        )
    return f"Real: {effect}. That is beyond chance even among the {family:,.0f} rules like it that could be formed."


def _exactly(lift: float) -> str:
    """So that a near miss does not read as the bar itself."""
    return f"{math.floor(100 * lift) / 100:.2f}" if 1.1 < lift < LEAST_LIFT else times(lift)


def by_attribute(conditions: Conditions, claim: Claims, attribute: int) -> list[dict[str, Any]]:
    """The rule's own condition on the attribute gives way to each value in turn."""
    baskets = conditions.baskets
    codes = baskets.items.values_of(attribute)
    others = np.where(conditions.attribute(claim.left) == attribute, PAD, claim.left)
    lefts = np.column_stack([np.repeat(others, len(codes), axis=0), codes])
    boths = np.hstack([lefts, np.repeat(claim.right, len(codes), axis=0)])
    found = _parts(
        [str(baskets.items.keys[code]) for code in codes],
        conditions.totals(lefts),
        conditions.totals(boths),
    )
    parts = {part["value"]: part for part in sorted(found, key=lambda part: -part["left_count"])}
    return [
        parts[value] for value in in_order(list(parts), baskets.model.attributes[attribute].natural_order)
    ]


def _by_month(tester: Tester, claim: Claims) -> dict[str, list[dict[str, Any]]]:
    grid = tester.grid
    month = fn.quotient(grid.profile.c.day, DAYS_PER_MONTH)
    query = sa.select(sa.func.min(month), sa.func.max(month))
    [(first, last)] = tester.baskets.database.rows(query, "Find the months")
    if first is None:
        return {}
    groups = tester.baskets.groups(month - first, last - first + 1)
    tallies = (tester.conditions.tally(rows, groups)[0] for rows in (claim.left, claim.items))
    counts = (np.bincount(tally.group, tally.baskets, groups.size).astype(int) for tally in tallies)
    parts = _parts([f"{n // 12}-{n % 12 + 1:02}" for n in range(first, last + 1)], *counts)
    return {"month": parts} if parts else {}


def _parts(values: list[str], left: Ints, both: Ints) -> list[dict[str, Any]]:
    return [
        {"value": value, "left_count": every, "count": count, "confidence": count / every}
        for value, every, count in zip(values, left.tolist(), both.tolist(), strict=True)
        if every
    ]
