"""These functions sort a result's rows. Ties keep the mining order, which is the same on every run."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from relmine.arrays import Floats, Ints, to_numpy
from relmine.errors import InputError
from relmine.wording import listed, suggestion


class SortKey(NamedTuple):
    field: str
    rising: bool = False


def parse_order(text: str, fields: Sequence[str]) -> tuple[SortKey, ...]:
    keys = []
    for part in text.split(","):
        field, _, direction = (word.strip() for word in part.partition(":"))
        if field not in fields:
            hint = suggestion(field, fields) or f" Choose {listed(fields, 'or', 30)}."
            raise InputError(f"cannot sort by {part!r}.{hint}")
        if direction not in ("", "asc", "desc"):
            raise InputError(f"cannot sort by {part!r}. Add :asc or :desc, or nothing.")
        keys.append(SortKey(field, direction == "asc"))
    return tuple(keys)


def sortable(table: pa.Table) -> list[str]:
    return [
        field.name
        for field in table.schema
        if pa.types.is_integer(field.type) or pa.types.is_floating(field.type)
    ]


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
    values = to_numpy(column, np.float64) * (1 if key.rising else -1)
    if column.null_count:
        values[to_numpy(column.is_null(), np.uint8).view(bool)] = np.inf
    return values
