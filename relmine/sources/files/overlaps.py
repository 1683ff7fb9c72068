"""An order number in two files of a series may mean a copy, the rest of one order, or another order."""

import re
from collections.abc import Mapping, Sequence

from relmine.caller import setting
from relmine.errors import InputError
from relmine.sources.files import words
from relmine.sources.files.dates import is_date
from relmine.sources.files.table import Cells
from relmine.wording import counted

PART = "relmine_part"
"""This column of the joined rows numbers the file that each came from."""

_SHARD = re.compile(r"(?<![a-z])(part|chunk|shard|split)(?![a-z])", re.IGNORECASE)


def recounted_order(parts: Sequence[Cells], rows: str, header: Mapping[str, str]) -> str | None:
    """Return the column of order numbers if each part counts them anew. Parts that overlap are refused."""
    head = parts[0].target.rows(f"SELECT {', '.join(header)} FROM ({rows}) LIMIT 1")
    first = {
        key: str(cell) for row in head for key, cell in zip(header, row, strict=True) if cell is not None
    }
    order = next((key for key in first if words.names_an_order(header[key])), None)
    dates = [key for key, cell in first.items() if is_date(cell)]
    if not order and not dates:
        return None
    content = f"hash({', '.join(header)})"
    moment = f"hash({', '.join(dates) or 'NULL'})"
    # Without order numbers, each dated row stands for itself.
    key = order or content
    [(orders, shared, copied, pair, continued, moments)] = parts[0].target.rows(f"""
        WITH in_parts AS (
            SELECT {key} AS key, {PART}, sum({content}) AS content, min({moment}) AS low, max({moment}) AS high
            FROM ({rows}) WHERE {key} IS NOT NULL GROUP BY 1, 2
        ), orders AS (
            SELECT count(*) > 1 AS shared, count(DISTINCT content) < count(*) AS copied,
                [min({PART}), max({PART})] AS pair, min(low) AS moment, min(low) = max(high) AS at_once
            FROM in_parts GROUP BY key
        )
        SELECT count(*), count(*) FILTER (shared), count(*) FILTER (copied), min(pair) FILTER (copied),
            count(*) FILTER (shared AND at_once), count(DISTINCT moment)
        FROM orders
    """)
    if copied > (shared / 2 if order else orders / 20):
        earlier, later = (parts[number].target.origin for number in pair)
        raise InputError(
            f"{counted(copied, 'order' if order else 'row')} would be counted twice, since {earlier} and {later} overlap.\n"
            f"Remove the repeated rows, or name one file as the source or in {setting('table')}."
        )
    # Where files are cut by size, an order may straddle each cut, and a program's shards scatter every order.
    is_cut = shared < len(parts) and shared <= orders / 4
    is_scattered = continued >= 0.9 * shared if moments > 1 else _SHARD.search(parts[0].target.name)
    return None if is_cut or is_scattered else order
