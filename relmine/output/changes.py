"""A change between two periods is put into words for the terminal and the report."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from relmine.output.terminal import rule_text
from relmine.wording import counted, listed, percent

_MOST_LAUNCHES = 5


class ShownChanges(NamedTuple):
    rows: list[Mapping[str, Any]]
    rest: str


def shown_changes(rows: Iterable[Mapping[str, Any]], most: int | None) -> ShownChanges:
    """Choose the largest changes to show, and say how many are left out.

    A product's launch or withdrawal changes dozens of rules at once, so only a few of those are shown, and last.
    """
    ranked = sorted(rows, key=lambda row: -abs(row["z"]))
    lasting = [row for row in ranked if None not in (row["lift_before"], row["lift_after"])]
    passing = [row for row in ranked if None in (row["lift_before"], row["lift_after"])]
    if most is None:
        return ShownChanges(lasting + passing, "")
    launches = passing[:_MOST_LAUNCHES]
    counts = {
        "among products that sold in both periods": len(lasting[most:]),
        "with a product that sold in only one period": len(passing) - len(launches),
    }
    rest = listed(f"{count:,} more {which}" for which, count in counts.items() if count)
    return ShownChanges(lasting[:most] + launches, rest and f"Not shown: {rest}.")


def change_text(row: Mapping[str, Any]) -> str:
    def figures(when: str) -> str:
        if not row[f"count_{when}"]:
            return "no basket"
        baskets = counted(row[f"count_{when}"], "basket")
        return f"{percent(row[f'confidence_{when}'])} (lift {row[f'lift_{when}']:.1f}, {baskets})"

    text = f"{rule_text(row)}: from {figures('before')} to {figures('after')}."
    return text if row["alert"] else f"{text} Reported before."
