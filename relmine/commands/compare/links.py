"""Rules are counted on both sides, and each change of a link gets a name and a sentence.

`compare` and a job's comparison of two runs both come here.
"""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from relmine.arrays import Floats, lists_to_arrow, table_of
from relmine.commands.compare.sides import Sides
from relmine.mining.measures import evaluate
from relmine.output.changes import link_sentence
from relmine.output.terminal import rule_text
from relmine.significance import changes

SIDES = ("segment", "antecedent", "consequent")
Rule = Mapping[str, Any]


def identified(rule: Rule, identity: Callable[[str], str]) -> dict[str, Any]:
    """Give a rule its text, its items' identities, and an id that is the same in every run and on every machine."""
    left = sorted(map(identity, rule["segment"] + rule["antecedent"]))
    right = sorted(map(identity, rule["consequent"]))
    rule_id = hashlib.sha256(json.dumps([left, right]).encode()).hexdigest()[:16]
    return {**rule, "rule_id": rule_id, "rule": rule_text(rule), "left_keys": left, "right_keys": right}


def items_of(rule: Rule) -> frozenset[str]:
    return frozenset(rule["left_keys"] + rule["right_keys"])


def restates(items: frozenset[str], others: Iterable[Collection[str]]) -> bool:
    """Tell whether a rule shares a pair with another, since one change shows in every rule that holds its pair."""
    return any(len(items.intersection(other)) > 1 for other in others)


def compared_links(sides: Sides, rules: Sequence[Rule]) -> pa.Table:
    """Return a row for each of these identified rules. Those that are worth reporting have a `change` and a `sentence`."""
    keys = [rule["left_keys"] for rule in rules], [rule["right_keys"] for rule in rules]
    before, after = (changes.measure(side.baskets, *keys) for side in sides)
    found = changes.compare(before, after)
    figures = {"z": found.z, "q_value": found.q_value, "size": found.size, "count_due": found.due}
    for when, period in (("before", before), ("after", after)):
        figures[f"count_{when}"] = period.counts.both.astype(np.int64)
        for name in ("support", "confidence", "lift"):
            figures[f"{name}_{when}"] = evaluate(name, period.counts)
    confidence = np.nan_to_num(np.fmax(figures["confidence_before"], figures["confidence_after"]))
    words = _named(rules, found, confidence)
    columns: dict[str, Any] = {name: [rule[name] for rule in rules] for name in ("rule_id", "rule")}
    columns |= {name: lists_to_arrow([rule[name] for rule in rules]) for name in SIDES}
    table = table_of(columns | {"change": pa.array(words, pa.string())} | figures)
    sentences = [
        word and link_sentence(table.slice(index, 1).to_pylist()[0], sides[0].phrase, sides[1].phrase)
        for index, word in enumerate(words)
    ]
    return table.append_column("sentence", pa.array(sentences, pa.string()))


def _named(rules: Sequence[Rule], found: changes.Change, confidence: Floats) -> list[str | None]:
    """Name each real change once, at its strongest rule. Of that and its mirror image, the more confident is named."""
    items = {index: items_of(rules[index]) for index in np.flatnonzero(found.is_real).tolist()}
    strength: dict[frozenset[str], float] = {}
    for index, own in items.items():
        strength[own] = max(strength.get(own, 0), abs(found.z[index]))
    words: list[str | None] = [None] * len(rules)
    reported: list[frozenset[str]] = []
    # A rule that came with a new product must not stand in for a changed link among its other products.
    for index in sorted(items, key=lambda n: (np.isnan(found.size[n]), -strength[items[n]], -confidence[n])):
        if restates(items[index], reported):
            continue
        reported.append(items[index])
        if found.z[index] > 0:
            words[index] = "stronger" if found.held_before[index] else "new"
        else:
            words[index] = "weaker" if found.holds_now[index] else "gone"
    return words
