"""Labels such as `25-34`, `<18`, `65+` or `50-74K` are read as ranges, whether binning or the data made them."""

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
    """The range stops just short of this number."""
    unit: str


def parse_range(label: str) -> Range | None:
    if not (match := _RANGE.fullmatch(label)):
        return None
    first = float(match["first"])
    if match["below"]:
        return Range(-math.inf, first, match["unit"])
    last = math.inf if match["up"] else float(match["last"] or first)
    return Range(first, last if match["open"] else last + 1, match["unit"])


def are_neighbours(lower: str, upper: str) -> bool:
    first, second = map(parse_range, (lower, upper))
    return first is not None and second is not None and (first.high, first.unit) == (second.low, second.unit)


def spanning(lower: str, upper: str) -> str:
    """Return the label that runs from the start of one range to the end of another."""
    first, last = map(_RANGE.fullmatch, (lower, upper))
    assert first and last
    if last["up"]:
        return "any" if first["below"] else f"{first['first']}{last['unit']}+"
    end = last["last"] or last["first"]
    if first["below"]:
        return f"<{end if last['open'] else format(float(end) + 1, '.15g')}{last['unit']}"
    dash = " to " if first["first"].startswith("-") else "-"
    return f"{first['first']}{dash}{last['open'] or ''}{end}{last['unit']}"


def covered(label: str, values: Sequence[str]) -> list[int]:
    """Return the positions of the values inside the range `label`, or none unless they reach both its ends."""
    if not (whole := parse_range(label)):
        return []
    inside = {}
    for index, part in enumerate(map(parse_range, values)):
        if part and part.unit == whole.unit and whole.low <= part.low and part.high <= whole.high:
            inside[index] = part
    reaches_low = any(part.low == whole.low for part in inside.values())
    reaches_high = any(part.high == whole.high for part in inside.values())
    return list(inside) if reaches_low and reaches_high else []


def in_order(values: Sequence[str], order: Sequence[str]) -> list[str]:
    """Sort the values by `order`. Without one, sort them from low to high if all are ranges, else keep their order."""
    ranges = {value: span for value in values if (span := parse_range(value))}
    if order:
        return [value for value in order if value in values]
    return sorted(ranges, key=ranges.__getitem__) if len(ranges) == len(values) else list(values)
