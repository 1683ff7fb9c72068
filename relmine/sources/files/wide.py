"""DuckDB plans a query in time that grows with the square of its expressions, so wide tables share them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from relmine.sources.files.table import literals

# Up to here, an expression for each column is quicker than going through lists.
_MOST_NARROW = 100


def converted(rows: str, values: Mapping[str, str]) -> str:
    """Return a query that puts in place of each column an expression, which may mention only that column."""
    if len(values) <= _MOST_NARROW:
        return f"SELECT {', '.join(f'{sql} AS {key}' for key, sql in values.items())} FROM {rows}"
    alike = defaultdict(list)
    for key, sql in values.items():
        alike[key if sql == key else re.sub(rf"\b{key}\b", "cell", sql)].append(key)
    lists = []
    picked: dict[str, str] = {}
    for number, (sql, keys) in enumerate(alike.items()):
        cell = "cell" if sql in keys else sql
        lists.append(f"list_transform([{', '.join(keys)}], lambda cell: {cell}) AS list{number}")
        picked |= {key: f"list{number}[{place}] AS {key}" for place, key in enumerate(keys, 1)}
    return f"SELECT {', '.join(picked[key] for key in values)} FROM (SELECT {', '.join(lists)} FROM {rows})"


def holding_everywhere(rows: str, keys: Sequence[str], condition: str) -> str:
    """Return a query for the keys of the columns in which every `cell` that is not NULL meets the condition."""
    if len(keys) > _MOST_NARROW:
        return f"SELECT key FROM {stacked(rows, keys)} GROUP BY key HAVING bool_and({condition})"
    checks = ", ".join(f"bool_and({condition.replace('cell', key)})" for key in keys)
    return f"SELECT unnest(list_where([{literals(keys)}], list_transform([{checks}], lambda met: met IS TRUE))) FROM {rows}"


def stacked(rows: str, keys: Sequence[str]) -> str:
    """Return SQL for the cells of these columns, one to a row, as `key` and `cell`."""
    return f"(SELECT unnest([{literals(keys)}]) AS key, unnest([{', '.join(keys)}]) AS cell FROM {rows})"
