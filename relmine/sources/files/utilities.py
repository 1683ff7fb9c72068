"""SPMF's utility format has a line for each basket: `items:their total utility:each item's utility`."""

import re

from relmine.errors import InputError
from relmine.sources.files.decoding import PlainText
from relmine.sources.files.grid import basket_cells
from relmine.sources.files.table import Cells, Habits, Target, excerpt, literal

_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
_LINE = rf"\s*[0-9]+(?:\s+[0-9]+)*\s*:\s*{_NUMBER}\s*:\s*{_NUMBER}(?:\s+{_NUMBER})*\s*"
_REMARK = r"\s*(?:[#%@].*)?"


def holds_utilities(head: str) -> bool:
    lines = [line for line in head.splitlines() if not re.fullmatch(_REMARK, line)][:50]
    fitting = [line for line in lines if re.fullmatch(_LINE, line)]
    # A list of times of day has the same colons, but never several items.
    return len(fitting) > len(lines) / 2 and any(len(line.partition(":")[0].split()) > 1 for line in fitting)


def read_utilities(target: Target, text: PlainText) -> Cells:
    """Return a row for each item of each basket, or only the baskets if that layout is asked for."""
    items, utilities = (f"regexp_extract_all(split_part(line, ':', {part}), '\\S+')" for part in (1, 3))
    baskets = target.hold(
        f"SELECT number, line, {items} AS lists, {utilities} AS utilities "
        f"FROM (SELECT line, row_number() OVER () AS number FROM {text.lines()}) "
        f"WHERE NOT regexp_full_match(line, {literal(_REMARK)})"
    )
    is_broken = f"len(lists) <> len(utilities) OR NOT regexp_full_match(line, {literal(_LINE)})"
    for number, line in target.rows(
        f"SELECT number, line FROM {baskets} WHERE {is_broken} ORDER BY 1 LIMIT 1"
    ):
        raise InputError(
            f"line {number:,} of {target.origin} is not in SPMF's utility format: {excerpt(line)}.\n"
            "Each line needs its items, their total and a utility for each item, as in `1 2:30:10 20`."
        )
    if target.options.layout == "baskets":
        return basket_cells(target, f"SELECT lists FROM {baskets}", text.notes)
    lines = target.hold(
        f"SELECT number::VARCHAR AS c0, unnest(lists) AS c1, unnest(utilities) AS c2 FROM {baskets}"
    )
    header = {"c0": "transaction_id", "c1": "item", "c2": "utility"}
    return Cells(target, lines, header, text.notes, Habits(has_own_numbers=lambda key: True))
