"""Findings and explanations as text."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from relmine.output.terminal import rule_text
from relmine.output.text import harmless
from relmine.wording import counted, percent

SECTION_TITLES = {
    "segments": "Who buys what, and when",
    "products": "What sells together",
    "sets": "Matching sets and variants",
}
_MOST_VALUES = 24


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
        yield from wrapped("Extra baskets and revenue describe an association. They are no forecast.", width)


def backing(row: Mapping[str, Any]) -> str:
    people = f" of {counted(row['customers'], 'customer')}" if row["customers"] < row["count"] else ""
    revenue = f", with {row['extra_revenue']:,.0f} in revenue" if row.get("extra_revenue") else ""
    return f"{counted(row['count'], 'basket')}{people}; {row['extra_baskets']:,.0f} are extra{revenue}"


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
    yield f"\n{'Baskets':<14}{'right side':>12}{'without':>12}{'all':>12}"
    for name, (yes, every) in {
        "left side": (both, left),
        "without": (right - both, total - left),
        "all": (right, total),
    }.items():
        yield f"  {name:<12}{yes:>12,}{every - yes:>12,}{every:>12,}"
    yield "\nMeasures"
    figures = [(name, value) for name, value in row.items() if not isinstance(value, list | str)]
    cells = [
        f"{name:<24}{'-' if value is None else format(value, ',' if isinstance(value, int) else '.4g'):>10}"
        for name, value in figures
    ]
    half = (len(cells) + 1) // 2
    yield from ("  " + "     ".join(cells[index::half]) for index in range(half))
    for name, parts in info["breakdown"].items():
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


def wrapped(text: str, width: int | None, lead: str = "") -> list[str]:
    room = max(min(width, 110), len(lead) + 20) if width else 10**9
    return textwrap.wrap(
        harmless(text), room, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )
