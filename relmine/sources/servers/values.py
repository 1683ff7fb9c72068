"""The Python values that a driver gives become Arrow columns."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

import pyarrow as pa

from relmine.sources.catalog import Kind

Rows = Sequence[Sequence[Any]]


def batch_of(rows: Rows, names: Sequence[str], kinds: Sequence[Kind | None]) -> pa.RecordBatch:
    """Turn rows into columns. Where a column's kind is None, its values decide."""
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    return pa.record_batch(list(map(_column, columns, kinds)), names=list(names))


def _column(values: Sequence[Any], kind: Kind | None) -> pa.Array:
    if kind is not Kind.OTHER and kind is not Kind.CLOCK:
        try:
            found = pa.array(values)
            if not pa.types.is_binary(found.type):
                return found
        except (pa.ArrowException, OverflowError):
            # Numbers among text, or a type that Arrow lacks.
            pass
    return pa.array(list(map(_text, values)), pa.string())


def _text(value: Any) -> str | None:
    if isinstance(value, bytes | bytearray | memoryview):
        return value.hex()
    if isinstance(value, timedelta):
        return (datetime.min + value % timedelta(days=1)).time().isoformat()
    return None if value is None else str(value)
