"""What `inspect` found is put into words, in sections of named values."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from math import ceil
from typing import Any

from relmine.output.layout import aligned
from relmine.output.text import harmless
from relmine.wording import counted, listed, percent

_BARS = " ▁▂▃▄▅▆▇█"
_MOST_VALUES = 8


def inspection_rows(info: Mapping[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Yield each fact as its section, its name and its value."""
    for table in info["tables"]:
        branch = "   " * (table["depth"] - 1) + "└─ " if table["depth"] else ""
        link = f", by {table['joined_on']}" if table["depth"] else ""
        yield "Tables", branch + table["name"], counted(table["rows"], "row") + link
    yield from (("Model", role, text) for role, text in info["roles"].items())
    yield "Model", "layout", info["model"]["layout"]
    if info["item_levels"]:
        yield "Model", "coarser items", ", ".join(info["item_levels"])
    for reason in info.get("reasons", ()):
        yield "Why", reason["part"], _reason(reason)
        if reason["second"]:
            yield "Why", "", f"Second: {_reason(reason['second'])}"
    for name, value in info["sizes"].items():
        yield "Sizes", name.replace("_", " "), f"{value:,}" if isinstance(value, int) else value
    if total := info["baskets"]:
        sizes = ", ".join(f"{name} {size:,}" for name, size in info["basket_sizes"].items())
        yield "Sizes", "items per basket", sizes
        items = info["item_counts"]
        common = counted(items["in_one_percent"], "item")
        yield "Sizes", "baskets per item", f"median {items['median']:,}; {common} in 1% of baskets or more"
        yield "Sizes", "commonest items", _shares(items["commonest"], total)
    for attribute in info["attributes"]:
        shares = _shares(attribute["values"], attribute["baskets"])
        if attribute["baskets"] != total:
            shares += f"; known for {percent(attribute['baskets'] / total)}"
        yield "Attributes (-a)", attribute["option"], shares
    if hours := info["orders_by_hour"]:
        bars = "".join(2 * _BARS[ceil(8 * count / max(hours))] for count in hours)
        yield "Orders by hour", f"most at {hours.index(max(hours))}:00", f"│{bars}│"
        yield "Orders by hour", "", " " + "".join(f"{hour:<12}" for hour in (0, 6, 12, 18)).rstrip()
    yield from (("Problems", "-", problem) for problem in info["problems"] or ["None found."])
    if found := info["suggestion"]:
        yield "Try", "", found["command"]
        yield "Try", "", f"That gives {counted(found['rules'], 'rule')}."
    else:
        yield "Try", "", "There is too little data: no two items share ten baskets."


def inspection_lines(info: Mapping[str, Any], width: int | None) -> Iterator[str]:
    for number, (section, rows) in enumerate(groupby(inspection_rows(info), lambda row: row[0])):
        if number:
            yield ""
        yield section
        if section == "Try":
            # A command has to stay on one line to be pasted.
            yield from (f"  {harmless(value)}" for _, _, value in rows)
        else:
            is_chart = section == "Orders by hour"
            yield from aligned((row[1:] for row in rows), "<<", width=None if is_chart else width)


def _reason(scored: Mapping[str, Any]) -> str:
    return f"{scored['candidate']} ({scored['points']:g} points): {scored['why'] or 'nothing speaks for it'}."


def _shares(counts: Mapping[str, int], total: int) -> str:
    shares = [f"{name} {percent(count / total)}" for name, count in counts.items()]
    return ", ".join(shares) if len(shares) <= _MOST_VALUES else listed(shares, most=_MOST_VALUES)
