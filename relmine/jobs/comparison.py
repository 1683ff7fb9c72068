"""The rules of two runs are compared in both periods, and the changes that are news are marked."""

from typing import Any

import pyarrow as pa

from relmine.baskets.baskets import Baskets
from relmine.commands.compare.links import compared_links, items_of
from relmine.commands.compare.sides import Side, when
from relmine.jobs.alerts import Alert, was_reported, worth_an_alert
from relmine.significance.verdict import judge_of

MOST_RULES = 50_000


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
    return _with_alerts(compared_links(sides, rules), rules, alerted)


def _with_alerts(
    table: pa.Table, rules: list[dict[str, Any]], alerted: list[Alert]
) -> tuple[pa.Table, list[dict[str, Any]]]:
    items = {rule["rule_id"]: items_of(rule) for rule in rules}
    changes = table.filter(table["change"].is_valid()).to_pylist()
    reported = {
        row["rule_id"] for row in changes if was_reported(items[row["rule_id"]], row["z"] > 0, alerted)
    }
    news = worth_an_alert([row for row in changes if row["rule_id"] not in reported], alerted)
    for name, marked in (("alert", news), ("reported_before", reported)):
        table = table.append_column(name, pa.array([rule["rule_id"] in marked for rule in rules]))
    return table, [
        {"rule_id": row["rule_id"], "item_keys": sorted(items[row["rule_id"]]), "rose": row["z"] > 0}
        for row in changes
        if row["rule_id"] in news
    ]


def _charges(baskets: Baskets) -> set[str]:
    return baskets.items.by_identity.keys() - judge_of(baskets).baskets.items.by_identity.keys()
