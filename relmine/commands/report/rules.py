"""Every rule in the report has its counts, its breakdown and the pieces of its SQL."""

from typing import Any, NamedTuple

import numpy as np

from relmine.arrays import Ints, table_of
from relmine.baskets.conditions import Conditions
from relmine.baskets.proof import Proof, around_sides
from relmine.commands.discover.computation import Discovery
from relmine.commands.discover.text import backing
from relmine.commands.product.facts import rule_key
from relmine.commands.product.sales import sales_of
from relmine.commands.report.privacy import FEWEST_IN_GROUP, can_show
from relmine.infer.ranges import in_order
from relmine.mining.lattice import PAD
from relmine.output.sql import pretty_sql
from relmine.significance import describing, sentences
from relmine.significance.claims import Claims
from relmine.significance.verdict import Verdicts

_MOST_FINDINGS = 2500
_COMMON_PAIRS = 100
_COMMON_PRODUCTS = 30
_MOST_ATTRIBUTES = 8
_MOST_VALUES = 10
# A share of fewer baskets says little, and might be one customer's.
_LEAST_IN_PART = 20


class Rules(NamedTuple):
    """The rules are best first, and `place_of` finds one by its `rule_key`."""

    rows: list[dict[str, Any]]
    place_of: dict[tuple[int, ...], int]
    parts: list[dict[str, Any]]
    """Each rule's `left_by_part` and `count_by_part` run through the values of these attributes and periods."""
    sql: tuple[str, str, str]
    marks: dict[str, str]
    unlisted: int
    withheld: int
    """This many of the lines of findings are about too few customers to be shown."""


def rules_of(found: Discovery, with_common_pairs: bool) -> Rules:
    """Describe the lines of findings, then those that they stand for, then common pairs that the test sets aside."""
    judge = found.judge
    conditions = judge.conditions
    leading = [line.finding for line in found.lines]
    others = np.setdiff1d(np.arange(len(found.findings.q_value)), leading)
    order = np.concatenate(
        [leading, others[np.argsort(found.findings.q_value[others], kind="stable")]]
    ).astype(int)
    listed = found.findings.where(order[:_MOST_FINDINGS])
    sections = [line.section for line in found.lines[:_MOST_FINDINGS]]
    sections += ["folded"] * (len(listed.q_value) - len(sections))
    if with_common_pairs:
        listed = Verdicts.joined(listed, _common_pairs(found))
    sections += ["unconfirmed"] * (len(listed.q_value) - len(sections))
    claims = listed.claims
    columns = {
        **describing.rule_columns(conditions, claims, ("confidence", "lift")),
        **describing.verdict_columns(judge, listed),
        "right_count": conditions.totals(claims.right),
        "other_trips_lift": np.where(listed.is_same_customers, listed.evidence.across_lift, np.nan),
        "section": sections,
    }
    shown = np.flatnonzero(can_show(columns["customers"], describing.people_in_segments(conditions, claims)))
    every = table_of(columns).to_pylist()
    rows = [every[place] for place in shown.tolist()]
    claims = claims.where(shown)
    parts, lefts, counts = _breakdown(conditions, claims)
    for row, left, count in zip(rows, lefts.tolist(), counts.tolist(), strict=True):
        row |= _words(row) | {"left_by_part": left, "count_by_part": count}
    used = np.setdiff1d(claims.items, [PAD])
    listed_lines = min(len(leading), _MOST_FINDINGS)
    proof = Proof(judge.baskets, np.setdiff1d(conditions.attribute(used), [PAD]).tolist())
    return Rules(
        rows,
        {
            rule_key(items, right): n
            for n, (items, [right]) in enumerate(
                zip(claims.items.tolist(), claims.right.tolist(), strict=True)
            )
        },
        parts,
        around_sides(pretty_sql(proof.template, proof.dialect)),
        {conditions.label(n): proof.mark(conditions.members(n)) for n in used.tolist()},
        max(len(order) - _MOST_FINDINGS, 0),
        listed_lines - int((shown < listed_lines).sum()),
    )


def _words(row: dict[str, Any]) -> dict[str, str]:
    if row["other_trips_lift"]:
        return {"sentence": sentences.same_customers_sentence(row, []), "backing": ""}
    if row["section"] == "unconfirmed":
        return {"sentence": sentences.sentence(row), "backing": f"Not a finding: {sentences.shortfall(row)}."}
    return {"sentence": sentences.sentence(row), "backing": backing(row | {"section": None})}


def _common_pairs(found: Discovery) -> Verdicts:
    judge = found.judge
    popular = np.flatnonzero(judge.baskets.items.is_product)[-_COMMON_PRODUCTS:].astype(np.int32)
    pairs = popular[np.column_stack(np.triu_indices(len(popular), 1))]
    counts = judge.conditions.totals(pairs)
    chosen = np.argsort(-counts, kind="stable")[: min(_COMMON_PAIRS, np.count_nonzero(counts))]
    verdicts = judge.verdicts(Claims(pairs[chosen, :1], pairs[chosen, 1:], counts[chosen]))
    return verdicts.where(np.flatnonzero(~verdicts.is_finding))


def _breakdown(conditions: Conditions, claims: Claims) -> tuple[list[dict[str, Any]], Ints, Ints]:
    """Count each rule's left side, and the whole of it, for each value of each attribute and in each period."""
    baskets = conditions.baskets
    items = baskets.items
    size = len(claims.baskets)
    parts = []
    tables: list[list[Ints]] = [[np.zeros((size, 0), np.int64)] * 2]
    for attribute, name in enumerate(items.attributes[:_MOST_ATTRIBUTES] if size else []):
        values = _largest_values(conditions, attribute)
        # The rule's own condition on the attribute gives way to each value in turn.
        others = np.where(conditions.attribute(claims.left) == attribute, PAD, claims.left)
        lefts = np.column_stack([np.repeat(others, len(values), axis=0), np.tile(values, size)])
        wholes = np.hstack([lefts, np.repeat(claims.right, len(values), axis=0)])
        # A large segment and a large value can have only a few customers in common.
        is_large = np.ones(len(lefts), bool)
        narrowed = np.repeat(conditions.is_attribute(others).any(axis=1), len(values))
        people = describing.people_in(conditions, conditions.segment(lefts[narrowed]))
        is_large[narrowed] = people >= FEWEST_IN_GROUP
        tables.append(
            [(conditions.totals(rows) * is_large).reshape(size, len(values)) for rows in (lefts, wholes)]
        )
        parts.append({"name": name, "values": [str(items.keys[value]) for value in values], "is_time": False})
    sales = sales_of(baskets)
    if size and len(sales.periods) > 1:
        tables.append([_by_period(conditions, rows) for rows in (claims.left, claims.items)])
        parts.append({"name": sales.unit, "values": sales.periods, "is_time": True})
    lefts, counts = map(np.hstack, zip(*tables, strict=True))
    is_shown = lefts >= _LEAST_IN_PART
    return parts, lefts * is_shown, counts * is_shown


def _largest_values(conditions: Conditions, attribute: int) -> Ints:
    items = conditions.items
    values = np.sort(items.values_of(attribute))[::-1][:_MOST_VALUES]
    values = values[describing.people_in(conditions, values[:, None]) >= FEWEST_IN_GROUP]
    return in_natural_order(conditions, attribute, values)


def in_natural_order(conditions: Conditions, attribute: int, values: Ints) -> Ints:
    """Sort an attribute's values as a reader expects them, such as weekdays from Monday and incomes from low to high."""
    number_of = {str(conditions.items.keys[value]): value for value in values.tolist()}
    ordered = in_order(list(number_of), conditions.baskets.model.attributes[attribute].natural_order)
    return np.array([number_of[text] for text in ordered], np.int32)


def _by_period(conditions: Conditions, rows: Ints) -> Ints:
    sales = sales_of(conditions.baskets)
    tally, place = conditions.tally(rows, sales.groups)
    table = np.zeros((len(tally.offsets) - 1, sales.groups.size), np.int64)
    np.add.at(table, (tally.itemset, tally.group), tally.baskets)
    return table[place, sales.shown]
