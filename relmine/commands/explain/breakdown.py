"""A rule's confidence is broken down by each attribute, and by month."""

from typing import Any

import numpy as np
import sqlalchemy as sa

from relmine.arrays import Ints
from relmine.baskets.conditions import Conditions
from relmine.infer.ranges import in_order
from relmine.mining.lattice import PAD
from relmine.significance.claims import Claims
from relmine.sources import functions as fn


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


def by_month(conditions: Conditions, claim: Claims) -> list[dict[str, Any]]:
    baskets = conditions.baskets
    if not baskets.model.time:
        return []
    month = fn.year(baskets.rows.c.time) * 12 + fn.month(baskets.rows.c.time) - 1
    [(first, last)] = baskets.database.rows(
        sa.select(sa.func.min(month), sa.func.max(month)), "Find the months"
    )
    if first is None:
        return []
    months = range(int(first), int(last) + 1)
    groups = baskets.groups(month - months.start, len(months))
    tallies = (conditions.tally(rows, groups)[0] for rows in (claim.left, claim.items))
    counts = (np.bincount(tally.group, tally.baskets, groups.size).astype(int) for tally in tallies)
    return _parts([f"{n // 12}-{n % 12 + 1:02}" for n in months], *counts)


def _parts(values: list[str], left: Ints, both: Ints) -> list[dict[str, Any]]:
    return [
        {"value": value, "left_count": every, "count": count, "confidence": count / every}
        for value, every, count in zip(values, left.tolist(), both.tolist(), strict=True)
        if every
    ]
