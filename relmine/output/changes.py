"""A change between two periods is put into words for the terminal and the report."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from relmine.commands.explain.text import _MOST_LAUNCHES
from relmine.output.terminal import rule_text
from relmine.wording import counted, listed, percent


class ShownChanges(NamedTuple):
    rows: list[Mapping[str, Any]]
    rest: str


def shown_changes(rows: Iterable[Mapping[str, Any]], most: int | None) -> ShownChanges:
    """A launch changes dozens of rules at once, and must not bury a change among products that sold throughout."""
    lasting: list[Mapping[str, Any]] = []
    passing: list[Mapping[str, Any]] = []
    for row in sorted(rows, key=lambda row: -abs(row["z"])):
        (passing if None in (row["lift_before"], row["lift_after"]) else lasting).append(row)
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
        return f"{percent(row[f'confidence_{when}'])} (lift {row[f'lift_{when}']:.1f}, {counted(row[f'count_{when}'], 'basket')})"

    return f"{rule_text(row)}: from {figures('before')} to {figures('after')}." + (
        "" if row["alert"] else " Reported before."
    )
