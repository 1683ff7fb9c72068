"""What `inspect` found, as text."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from relmine.output.text import harmless
from relmine.wording import counted, listed, percent

_BARS = " ▁▂▃▄▅▆▇█"
_MOST_VALUES = 8


def inspection_rows(info: Mapping[str, Any]) -> Iterator[tuple[str, str, str]]:
    """(section, name, value)"""
    for table in info["tables"]:
        branch = "   " * (table["depth"] - 1) + "└─ " if table["depth"] else ""
        link = f", by {table['joined_on']}" if table["depth"] else ""
        yield "Tables", branch + table["name"], counted(table["rows"], "row") + link
    yield from (("Model", role, text) for role, text in info["roles"].items())
    yield "Model", "layout", info["model"]["layout"]
    if info["item_levels"]:
        yield "Model", "coarser items", ", ".join(info["item_levels"])
    for name, value in info["sizes"].items():
        yield "Sizes", name.replace("_", " "), f"{value:,}" if isinstance(value, int) else value
    if total := info["baskets"]:
        items = info["item_counts"]
        yield (
            "Sizes",
            "items per basket",
            ", ".join(f"{name} {n:,}" for name, n in info["basket_sizes"].items()),
        )
        yield (
            "Sizes",
            "baskets per item",
            (
                f"median {items['median']:,}; {counted(items['in_one_percent'], 'item')} in 1% of baskets or more"
            ),
        )
        yield "Sizes", "commonest items", _shares(items["commonest"], total)
    for attribute in info["attributes"]:
        known = (
            "" if attribute["baskets"] == total else f"; known for {percent(attribute['baskets'] / total)}"
        )
        yield (
            "Attributes (-a)",
            attribute["option"],
            _shares(attribute["values"], attribute["baskets"]) + known,
        )
    if hours := info["orders_by_hour"]:
        bars = "".join(2 * _BARS[-(-8 * count // max(hours))] for count in hours)
        yield "Orders by hour", f"most at {hours.index(max(hours))}:00", f"│{bars}│"
        yield "Orders by hour", "", " " + "".join(f"{hour:<12}" for hour in (0, 6, 12, 18)).rstrip()
    yield from (("Problems", "-", problem) for problem in info["problems"] or ["None found."])
    if found := info["suggestion"]:
        yield "Try", "", found["command"]
        yield "Try", "", f"That gives {counted(found['rules'], 'rule')}."
    else:
        yield "Try", "", "There is too little data: no two items share ten baskets."


def inspection_lines(info: Mapping[str, Any], width: int | None) -> Iterator[str]:
    rows = [tuple(map(harmless, row)) for row in inspection_rows(info)]
    for number, section in enumerate(dict.fromkeys(row[0] for row in rows)):
        own = [row[1:] for row in rows if row[0] == section]
        room = max(len(name) for name, _ in own)
        yield from ("", section)[number == 0 :]
        for name, value in own:
            lead = "  " + name.ljust(room) + " " * min(room, 2)
            # A command has to stay on one line to be pasted.
            wraps = width and name and len(lead) + 20 < width and not value.startswith("│")
            parts = (
                textwrap.wrap(value, (width or 0) - len(lead), break_on_hyphens=False) if wraps else [value]
            )
            yield from ((" " * len(lead) if n else lead) + part for n, part in enumerate(parts))


def _shares(counts: Mapping[str, int], total: int) -> str:
    shares = [f"{name} {percent(count / total)}" for name, count in counts.items()]
    return ", ".join(shares) if len(shares) <= _MOST_VALUES else listed(shares, most=_MOST_VALUES)
