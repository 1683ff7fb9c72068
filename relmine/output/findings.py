"""Findings and explanations as text."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from relmine.output.terminal import rule_text
from relmine.output.text import harmless
from relmine.wording import counted, listed, percent

SECTION_TITLES = {
    "segments": "Who buys what, and when",
    "products": "What sells together",
    "sets": "Matching sets and variants",
}
_MOST_VALUES, _MOST_LAUNCHES = 24, 5
# Under this many baskets, a breakdown is noise.
_FEWEST_BROKEN_DOWN = 10


def finding_lines(rows: Iterable[Mapping[str, Any]], width: int | None) -> Iterator[str]:
    numbered = list(enumerate(rows, start=1))
    room = len(str(len(numbered))) + 2
    for index, (section, own) in enumerate(groupby(numbered, lambda pair: pair[1]["section"])):
        yield from ("", SECTION_TITLES[section])[index == 0 :]
        for number, row in own:
            yield from wrapped(row["sentence"], width, f"{number}. ".rjust(room))
            yield from wrapped(backing(row), width, " " * room)
    if any(row.get("extra_revenue") for _, row in numbered):
        yield ""
        yield from wrapped(
            "The extra baskets and their worth in revenue describe an association. They are no forecast.",
            width,
        )


def backing(row: Mapping[str, Any]) -> str:
    anonymous, baskets = row["anonymous_baskets"], counted(row["count"], "basket")
    if known := row["customers"] - anonymous:
        baskets += f" of {counted(known, 'customer')}" + (f" ({anonymous:,} have none)" if anonymous else "")
    revenue = f", worth {row['extra_revenue']:,.0f}" if row.get("extra_revenue") else ""
    return f"{baskets}; {counted(round(row['extra_baskets']), 'basket')} more than expected{revenue}"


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


def explanation_lines(row: Mapping[str, Any], info: Mapping[str, Any], width: int | None) -> Iterator[str]:
    yield from wrapped(rule_text(row), width)
    yield ""
    yield from wrapped(info["verdict"], width)
    both, left, right, total = row["count"], info["left_count"], info["right_count"], info["baskets"]
    yield f"\n{'Baskets':<18}{'right side':>12}{'without it':>12}{'all':>12}"
    for name, (yes, every) in {
        "left side": (both, left),
        "without it": (right - both, total - left),
        "all": (right, total),
    }.items():
        yield f"  {name:<16}{yes:>12,}{every - yes:>12,}{every:>12,}"
    yield "\nMeasures"
    figures = [(name, value) for name, value in row.items() if not isinstance(value, list | str)]
    cells = [f"{name:<24}{'-' if value is None else _measure(value):>10}" for name, value in figures]
    half = (len(cells) + 1) // 2
    yield from ("  " + "     ".join(cells[index::half]) for index in range(half))
    for name, parts in info["breakdown"].items() if both >= _FEWEST_BROKEN_DOWN else ():
        yield f"\nConfidence by {harmless(name)}"
        shown = parts[-_MOST_VALUES:] if name == "month" else parts[:_MOST_VALUES]
        room, best = max(len(harmless(p["value"])) for p in shown), max(p["confidence"] for p in shown) or 1
        for part in shown:
            figures_text = f"{percent(part['confidence']):>6} of {part['left_count']:<9,}"
            yield f"  {harmless(part['value']):<{room}}  {figures_text} {'█' * round(20 * part['confidence'] / best)}".rstrip()
        if len(parts) > len(shown):
            yield f"  … and {len(parts) - len(shown):,} more in --format json"
    yield "\nSQL"
    yield harmless(info["sql"], keep_lines=True) + ";"


def _measure(value: float) -> str:
    return f"{value:,.0f}" if isinstance(value, int) or 1000 <= abs(value) < 1e9 else f"{value:.4g}"


def wrapped(text: str, width: int | None, lead: str = "") -> list[str]:
    room = max(min(width, 110), len(lead) + 20) if width else 10**9
    return textwrap.wrap(
        harmless(text), room, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )
