"""The rules of two runs are compared, and a change that has not been reported before is an alert."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa

from relmine.arrays import to_arrow
from relmine.baskets.baskets import Baskets
from relmine.commands.compare.links import compared_links, items_of, restates
from relmine.commands.compare.sides import Side, when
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
    rules = [rule for rule in rules if charges.isdisjoint(items_of(rule))]
    if not rules:
        return pa.table({}), []
    before, after = periods
    sides = (
        Side(before, when(before) or "in the earlier baskets"),
        Side(after, when(after) or "in the added baskets"),
    )
    table = compared_links(sides, rules)
    alerts = []
    is_alert = np.zeros(len(rules), bool)
    for index, row in enumerate(table.select(["rule_id", "change", "z", "q_value", "size"]).to_pylist()):
        items = items_of(rules[index])
        if row["change"] and _is_news(row, items, alerted):
            is_alert[index] = True
            alerts.append({"rule_id": row["rule_id"], "item_keys": sorted(items), "rose": row["z"] > 0})
    return table.append_column("alert", to_arrow(is_alert)), alerts


def _is_news(change: dict[str, Any], items: frozenset[str], alerted: list[Alert]) -> bool:
    """Tell whether a change deserves an alert: no earlier one had its pair going the same way."""
    return not restates(items, [others for others, rose in alerted if rose == (change["z"] > 0)])


def _charges(baskets: Baskets) -> set[str]:
    return baskets.items.by_identity.keys() - judge_of(baskets).baskets.items.by_identity.keys()
