"""The findings that hold a product say who buys it, when, and what goes with it."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from relmine.arrays import Floats, table_of
from relmine.baskets.baskets import Baskets
from relmine.baskets.lines import remembered
from relmine.commands.discover.restatements import said_once
from relmine.commands.product.facts import NO_ITEM, Fact, rule_key
from relmine.mining.lattice import PAD
from relmine.significance import describing, sentences
from relmine.significance.candidates import candidates
from relmine.significance.context import ATTRIBUTES
from relmine.significance.verdict import Judge, Verdicts, judge_of

_MOST = {"who": 3, "when": 2, "pair": 5, "narrower": 2, "same_customers": 1}
_TOPIC_OF = {"who": "who", "when": "when"}


def finding_facts(baskets: Baskets, item: int) -> list[Fact]:
    """Return the product's best findings. One that is too rare for the usual search gets a search of its own."""
    judge = judge_of(baskets)
    if judge.measurer.context.column_of[item] >= 0:
        return usual_facts(baskets).get(item, [])
    tested = judge.verdicts(candidates(judge.measurer, None, item)[0])
    return _facts(judge, said_once(judge, tested.where(tested.is_finding))).get(item, [])


@remembered
def usual_facts(baskets: Baskets) -> dict[int, list[Fact]]:
    """Return each product's best findings among those of `discover`."""
    judge = judge_of(baskets)
    return _facts(judge, said_once(judge, judge.usual.where(judge.usual.is_finding)))


def _facts(judge: Judge, findings: Verdicts) -> dict[int, list[Fact]]:
    conditions = judge.conditions
    claims = findings.claims
    columns = describing.rule_columns(conditions, claims, ("confidence",))
    columns |= {
        "adjusted_lift": findings.evidence.lift,
        "other_trips_lift": findings.evidence.across_lift,
        "q_value": findings.q_value,
        "people": describing.customers(conditions, claims)["customers"],
        "people_in_segment": describing.people_in_segments(conditions, claims),
    }
    rows = table_of(columns).to_pylist()
    wholes = claims.items
    products = conditions.products(wholes).tolist()
    attributes = conditions.attribute(claims.left).tolist()
    found: dict[int, list[Fact]] = defaultdict(list)
    taken: Counter[tuple[int, str]] = Counter()
    for place in np.argsort(-_strength(findings), kind="stable").tolist():
        own = [item for item in products[place] if item != PAD]
        kind = _kind(
            judge, own, [n for n in attributes[place] if n != PAD], findings.is_same_customers[place]
        )
        for item in own:
            taken[item, kind] += 1
            if taken[item, kind] <= _MOST[kind]:
                other = next((each for each in own if each != item), NO_ITEM)
                key = rule_key(wholes[place].tolist(), int(claims.right[place, 0]))
                found[item].append(_fact(judge, rows[place], kind, item, other)._replace(rule=key))
    return found


def _strength(findings: Verdicts) -> Floats:
    """A finding counts by its extra baskets at the low end of its interval, and by the share that they are."""
    lift = np.maximum(findings.interval[0], 1.001)
    return findings.expected_baskets * (lift - 1) * (1 - 1 / lift)


def _kind(judge: Judge, products: list[int], attributes: list[int], is_same_customers: bool) -> str:
    if len(products) == 1:
        return "who" if any(judge.measurer.expectation.kin[n] == ATTRIBUTES for n in attributes) else "when"
    if is_same_customers:
        return "same_customers"
    return "narrower" if attributes or len(products) > 2 else "pair"


def _fact(judge: Judge, row: dict[str, Any], kind: str, item: int, other: int) -> Fact:
    items = judge.baskets.items
    if kind in ("pair", "same_customers"):
        # A pair's link is the same both ways, so it is told from this product's side.
        row = row | {
            "antecedent": [items.labels[item]],
            "consequent": [items.labels[other]],
            "confidence": row["count"] / items.counts[item],
        }
    text = sentences.same_customers_sentence(row, []) if kind == "same_customers" else sentences.sentence(row)
    return Fact(
        _TOPIC_OF.get(kind, "goes_with"),
        text,
        other,
        row["count"],
        row["confidence"],
        row["adjusted_lift"],
        q_value=row["q_value"],
        people=row["people"],
        people_in_segment=row["people_in_segment"] or np.nan,
    )
