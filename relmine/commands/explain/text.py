"""An explanation is shown as a verdict, counts, measures, breakdowns and SQL."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from relmine.caller import settings
from relmine.output.layout import aligned
from relmine.output.terminal import rule_text
from relmine.output.text import harmless, wrapped
from relmine.wording import percent

_STEPS = {
    "plain": "plain lift",
    "conditions": "allowing for the rule's other conditions",
    "size": "allowing for basket size",
    "calendar": "and for the calendar",
    "store": "and for the store",
    "customer": "and for the kind of customer",
    "adjusted": "adjusted lift, shrunk for luck",
    "habits": "(within each regular's own habits)",
}
_MOST_VALUES = 24
# Under this many baskets, a breakdown is noise.
_FEWEST_BROKEN_DOWN = 10


def explanation_lines(row: Mapping[str, Any], info: Mapping[str, Any], width: int | None) -> Iterator[str]:
    yield from wrapped(rule_text(row), width)
    yield ""
    yield from wrapped(info["verdict"], width)
    yield ""
    yield from _counts(row["count"], info["left_count"], info["right_count"], info["baskets"])
    if steps := info.get("steps"):
        yield "\nFrom the plain lift to the adjusted one"
        yield from aligned(((_STEPS[each["step"]], f"{each['lift']:.2f}") for each in steps), "<>")
    yield "\nMeasures"
    yield from _measures(row)
    if row["count"] >= _FEWEST_BROKEN_DOWN:
        for name, parts in info["breakdown"].items():
            yield from _breakdown(name, parts)
    yield "\nSQL"
    yield harmless(info["sql"], keep_lines=True) + ";"


def _counts(both: int, left: int, right: int, total: int) -> Iterator[str]:
    counts = [("left side", both, left), ("without it", right - both, total - left), ("all", right, total)]
    rows = ((f"  {name}", f"{hits:,}", f"{size - hits:,}", f"{size:,}") for name, hits, size in counts)
    return aligned([("Baskets", "right side", "without it", "all"), *rows], "<>>>", indent=0)


def _measures(row: Mapping[str, Any]) -> Iterator[str]:
    cells = [(name, _measure(value)) for name, value in row.items() if not isinstance(value, list | str)]
    half = (len(cells) + 1) // 2
    pairs = zip_longest(cells[:half], cells[half:], fillvalue=())
    return aligned(((*left, "", *right) for left, right in pairs), "<><<>")


def _measure(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if isinstance(value, int) or 1000 <= abs(value) < 1e9 else f"{value:.4g}"


def _breakdown(name: str, parts: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    yield f"\nConfidence by {harmless(name)}"
    shown = parts[-_MOST_VALUES:] if name == "month" else parts[:_MOST_VALUES]
    best = max(part["confidence"] for part in shown) or 1
    rows = []
    for part in shown:
        share = f"{percent(part['confidence']):>6} of {part['left_count']:,}"
        rows.append((part["value"], share, "█" * round(20 * part["confidence"] / best)))
    yield from aligned(rows, "<<<")
    if len(parts) > len(shown):
        yield f"  … and {len(parts) - len(shown):,} more with {settings(format='json')}"
