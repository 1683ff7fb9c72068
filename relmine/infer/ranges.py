"""Labels that name a range, such as `25-34`, `<18`, `65+` or `50-74K`, whether we made them or the data did."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

_NUMBER = r"-?\d+(?:\.\d+)?"
_RANGE = re.compile(
    rf"(?P<below><|under )?(?P<first>{_NUMBER})(?:(?:-| to )(?P<open><)?(?P<last>{_NUMBER}))?(?P<unit>[a-z]*)(?P<up>\+)?",
    re.IGNORECASE,
)


class Range(NamedTuple):
    low: float
    high: float
    """The first number beyond it."""
    unit: str


def parse_range(label: str) -> Range | None:
    if not (match := _RANGE.fullmatch(label)):
        return None
    first = float(match["first"])
    if match["below"]:
        return Range(-math.inf, first, match["unit"])
    high = math.inf if match["up"] else float(match["last"] or first) + (not match["open"])
    return Range(first, high, match["unit"])


def are_neighbours(lower: str, upper: str) -> bool:
    first, second = parse_range(lower), parse_range(upper)
    return first is not None and second is not None and (first.high, first.unit) == (second.low, second.unit)


def spanning(lower: str, upper: str) -> str:
    """The label from the start of one range to the end of another."""
    first, last = _RANGE.fullmatch(lower), _RANGE.fullmatch(upper)
    assert first and last
    if last["up"]:
        return "any" if first["below"] else f"{first['first']}{last['unit']}+"
    end = last["last"] or last["first"]
    if first["below"]:
        return f"<{end if last['open'] else format(float(end) + 1, '.15g')}{last['unit']}"
    dash = " to " if first["first"].startswith("-") else "-"
    return f"{first['first']}{dash}{last['open'] or ''}{end}{last['unit']}"


def covered(label: str, values: Sequence[str]) -> list[int]:
    """The values that together make up exactly this range; none if they do not."""
    whole = parse_range(label)
    parts = {index: part for index, value in enumerate(values) if (part := parse_range(value))}
    inside = {
        n: p
        for n, p in parts.items()
        if whole and p.unit == whole.unit and whole.low <= p.low and p.high <= whole.high
    }
    ends = (min(p.low for p in inside.values()), max(p.high for p in inside.values())) if inside else None
    return list(inside) if whole and ends == whole[:2] else []


def in_order(values: Sequence[str], order: Sequence[str]) -> list[str]:
    """In the given order; else from low to high where all are ranges; else as they are."""
    ranges = {value: span for value in values if (span := parse_range(value))}
    if order:
        return [value for value in order if value in values]
    return sorted(ranges, key=ranges.__getitem__) if len(ranges) == len(values) else list(values)
