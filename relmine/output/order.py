"""These functions sort a result's rows. Ties keep the mining order, which is the same on every run."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from relmine.arrays import Floats, Ints, to_numpy
from relmine.errors import InputError
from relmine.output.formats import python_values
from relmine.wording import listed, suggestion


class SortKey(NamedTuple):
    field: str
    rising: bool = False


def parse_order(text: str, table: pa.Table) -> tuple[SortKey, ...]:
    """Read an order of the table's fields. Unless it says otherwise, names rise and all else falls."""
    fields = table.column_names
    keys = []
    for part in text.split(","):
        field, _, direction = (word.strip() for word in part.partition(":"))
        if field not in fields:
            choice = listed(fields, "or", len(fields))
            raise InputError(f"cannot sort by {part!r}.{suggestion(field, fields)} Choose {choice}.")
        if direction not in ("", "asc", "desc"):
            raise InputError(f"cannot sort by {part!r}. Add :asc or :desc, or nothing.")
        keys.append(SortKey(field, direction == "asc" if direction else _has_names(table[field].type)))
    return tuple(keys)


def row_order(table: pa.Table, order: Sequence[SortKey], limit: int | None = None) -> Ints:
    """Return the positions of the first `limit` rows in this order. Nulls come last."""
    rows = np.arange(table.num_rows)
    if not order:
        return rows[:limit]
    keys = [_rising(table, key) for key in order]
    if limit is not None and limit < table.num_rows:
        rows = np.flatnonzero(keys[0] <= np.partition(keys[0], limit)[limit])
        keys = [key[rows] for key in keys]
    return rows[np.lexsort(keys[::-1])][:limit]


def _rising(table: pa.Table, key: SortKey) -> Floats:
    column = table[key.field]
    is_figure = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    figures = to_numpy(column, np.float64) if is_figure else _ranks(column)
    values = figures * (1.0 if key.rising else -1.0)
    if column.null_count:
        values[to_numpy(column.is_null(), np.uint8).view(bool)] = np.inf
    return values


def _has_names(type_: pa.DataType) -> bool:
    return not (pa.types.is_primitive(type_) or pa.types.is_decimal(type_))


def _ranks(column: pa.ChunkedArray) -> Floats:
    """Return each value's place among the column's different values."""
    values = list(map(_comparable, python_values(column)))
    place_of = {value: place for place, value in enumerate(sorted(set(values)))}
    return np.array([place_of[value] for value in values], np.float64)


def _comparable(value: Any) -> tuple[Any, ...]:
    """Names compare whatever their case, and lists by their first items."""
    if value is None:
        return ()
    if isinstance(value, list):
        return tuple(map(_comparable, value))
    return (str(value).casefold(),) if isinstance(value, str | dict) else (value,)
