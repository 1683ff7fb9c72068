"""The rules of two runs are counted in both periods, and each change gets a name."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa

from relmine.arrays import table_of
from relmine.baskets.baskets import Baskets
from relmine.jobs.tracked import SIDES
from relmine.mining.measures import evaluate
from relmine.significance import changes
from relmine.significance.verdict import judge_of

MOST_RULES = 50_000
# An alert is a change's items, and whether their association rose.
Alert = tuple[Collection[str], bool]


def comparison(
    periods: tuple[Baskets, Baskets], earlier: pa.Table, later: pa.Table, alerted: list[Alert]
) -> tuple[pa.Table, list[dict[str, Any]]]:
    """Return a row for each rule of either run, and the alerts that are new."""
    earlier, later = (rules.sort_by([("count", "descending")])[:MOST_RULES] for rules in (earlier, later))
    rules = list({row["rule_id"]: row for row in earlier.to_pylist() + later.to_pylist()}.values())
    # A rule with a charge has no verdict, and so cannot be said to change.
    charges = {key for baskets in periods for key in _charges(baskets)}
    rules = [rule for rule in rules if charges.isdisjoint(rule["left_keys"] + rule["right_keys"])]
    if not rules:
        return pa.table({}), []
    sides = [rule["left_keys"] for rule in rules], [rule["right_keys"] for rule in rules]
    before, after = (changes.measure(baskets, *sides) for baskets in periods)
    found = changes.compare(before, after)
    confidence = np.nan_to_num(
        np.fmax(*(evaluate("confidence", period.counts) for period in (before, after)))
    )
    words: list[str | None] = [None] * len(rules)
    alerts = []
    reported: list[Alert] = []
    is_alert = np.zeros(len(rules), bool)
    # Of a rule and its mirror image, the more confident is the one to report.
    strength: dict[frozenset[str], float] = {}
    items = [frozenset(rule["left_keys"] + rule["right_keys"]) for rule in rules]
    for index in (real := np.flatnonzero(found.is_real).tolist()):
        strength[items[index]] = max(strength.get(items[index], 0), abs(found.z[index]))
    for index in sorted(real, key=lambda n: (-strength[items[n]], -confidence[n])):
        rule = rules[index]
        rose = bool(found.z[index] > 0)
        if _restates(items[index], reported):
            continue
        reported.append((items[index], rose))
        if rose:
            words[index] = "stronger" if found.held_before[index] else "new"
        else:
            words[index] = "weaker" if found.holds_now[index] else "gone"
        if not _restates(items[index], [alert for alert in alerted if alert[1] == rose]):
            is_alert[index] = True
            alerts.append({"rule_id": rule["rule_id"], "item_keys": sorted(items[index]), "rose": rose})
    columns = {
        name: pa.array([rule[name] for rule in rules], later.schema.field(name).type)
        for name in ("rule_id", "rule", *SIDES)
    }
    columns |= {"change": pa.array(words, pa.string()), "alert": is_alert, "z": found.z}
    for when, period in (("before", before), ("after", after)):
        columns[f"count_{when}"] = period.counts.both.astype(np.int64)
        columns |= {
            f"{name}_{when}": evaluate(name, period.counts) for name in ("support", "confidence", "lift")
        }
    return table_of(columns), alerts


def _charges(baskets: Baskets) -> set[str]:
    return baskets.items.by_identity.keys() - judge_of(baskets).baskets.items.by_identity.keys()


def _restates(items: frozenset[str], others: list[Alert]) -> bool:
    """One change shows in every rule that holds its pair."""
    return any(len(items.intersection(other)) > 1 for other, _ in others)
