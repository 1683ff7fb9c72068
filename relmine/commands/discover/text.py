"""Findings and explanations as text."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from relmine.output.text import wrapped
from relmine.wording import counted

SECTION_TITLES = {
    "segments": "Who buys what, and when",
    "products": "What sells together",
    "sets": "Matching sets and variants",
}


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
