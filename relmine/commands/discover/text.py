"""Findings are shown as sentences, numbered by rank, each with the figures behind it."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from relmine.output.text import wrapped
from relmine.wording import counted, day_text, listed

SECTION_TITLES = {
    "products": "What sells together",
    "segments": "Who buys what, and when",
    "same_customers": "What the same customers buy, on any trip",
    "sets": "Matching sets and variants",
}
NEAR_MISSES_TITLE = "Nearest misses (not findings)"
_RANKS = "Each number is the finding's rank across all sections: 1 is the most valuable."
Row = Mapping[str, Any]


def finding_lines(
    rows: Iterable[Row], info: Row, width: int | None, has_sections: bool = True
) -> Iterator[str]:
    # Results that 0.1.0 stored have no rank.
    numbered = [(row.get("rank", place), row) for place, row in enumerate(rows, start=1)]
    room = max((len(f"{number}. ") for number, _ in numbered), default=0)
    for index, (section, own) in enumerate(groupby(numbered, lambda pair: pair[1]["section"])):
        if has_sections:
            yield from ("", SECTION_TITLES[section])[index == 0 :]
        for number, row in own:
            yield from wrapped(row["sentence"], width, f"{number}. ".rjust(room))
            yield from wrapped(backing(row), width, " " * room)
    if numbered and "period" in info:
        yield ""
        yield from wrapped(f"{_RANKS} {legend(info)}", width)
    if misses := info.get("near_misses"):
        yield NEAR_MISSES_TITLE
        for miss in misses:
            yield from wrapped(miss["sentence"], width, " - ")
            yield from wrapped(miss_backing(miss), width, "   ")


def legend(info: Row) -> str:
    period = info["period"]
    span = (
        f"{day_text(period['first_day'])} to {day_text(period['last_day'])}" if period else "all the baskets"
    )
    return (
        "“Expected” allows for each basket's size and, where they are known, its date, hour, store and kind of customer. "
        f"Counts and sales are totals for {span}, and brackets hold the 95% interval. "
        "They describe an association, and are no forecast."
    )


def backing(row: Row) -> str:
    """Return the figures that lead from a finding's sentence to its extra baskets."""
    family = row.get("family", [])
    if row.get("section") == "same_customers":
        return f"{counted(row['family_count'], 'customer')} bought {'two or more of them' if len(family) > 2 else 'both'}."
    count = row["count"]
    expected = round(count - row["extra_baskets"])
    text = f"{count:,} of {counted(round(count / row['confidence']), 'basket')}{_customers(row)}"
    text += f": {expected:,} expected and {count - expected:,} extra"
    # Results that 0.1.0 stored have no interval, and their revenue is that of both sides.
    if "adjusted_lift_low" in row:
        low, high = (row["expected_count"] * (row[f"adjusted_lift_{end}"] - 1) for end in ("low", "high"))
        text += f" ({max(low, 0):,.0f} to {high:,.0f})"
        if row.get("extra_revenue"):
            text += f", or {row['extra_revenue']:,.0f} in sales of {listed(row['consequent'])}"
    if len(family) > 2 and row.get("family_count"):
        return f"{counted(row['family_count'], 'basket')} have two or more of the set. The example is {text}."
    return f"{text}."


def miss_backing(miss: Row) -> str:
    return f"{miss['count']:,} of {counted(miss['left_count'], 'basket')}{_customers(miss)}. Not a finding: {miss['reason']}."


def _customers(row: Row) -> str:
    """Name the customers, unless most of the baskets have none."""
    anonymous = row["anonymous_baskets"]
    if 2 * anonymous > row["count"]:
        return ""
    return f", from {'at least ' * bool(anonymous)}{counted(row['customers'] - anonymous, 'customer')}"
