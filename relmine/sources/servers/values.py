"""The Python values that a driver gives become Arrow columns."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

import pyarrow as pa

from relmine.sources.catalog import Kind

Rows = Sequence[Sequence[Any]]

_BYTES = (bytes, bytearray, memoryview)
_UUID_BYTES = 16


def batch_of(rows: Rows, names: Sequence[str], kinds: Sequence[Kind | None]) -> pa.RecordBatch:
    """Turn rows into columns. Where a column's kind is None, its values decide."""
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    return pa.record_batch(list(map(_column, columns, kinds)), names=list(names))


def _column(values: Sequence[Any], kind: Kind | None) -> pa.Array:
    """Return values that DuckDB can cast to the kind without loss. Text serves wherever Arrow has no such type."""
    first = next((value for value in values if value is not None), None)
    if isinstance(first, _BYTES) and kind in _FROM_BYTES:
        return pa.array([None if value is None else _FROM_BYTES[kind](bytes(value)) for value in values])
    if isinstance(first, _BYTES) or kind not in (Kind.OTHER, Kind.CLOCK):
        # Numbers among text fail, and so do those of more than 64 bits.
        with suppress(pa.ArrowException, OverflowError):
            found = pa.array(values)
            if not pa.types.is_decimal256(found.type):
                return found
    return pa.array(list(map(_text, values)), pa.string())


def _text(value: Any) -> str | None:
    if isinstance(value, timedelta):
        return (datetime.min + value % timedelta(days=1)).time().isoformat()
    if isinstance(value, Decimal):
        return format(value, "f")
    return None if value is None else str(value)


def _fixed_text(value: bytes) -> str:
    """Read ClickHouse's FixedString, which holds text filled up with zeros, or else a key such as a UUID."""
    with suppress(UnicodeDecodeError):
        text = value.rstrip(b"\0").decode()
        if text.isprintable():
            return text
    return str(UUID(bytes=value)) if len(value) == _UUID_BYTES else f"0x{value.hex()}"


# MySQL gives a BIT(1) as one byte.
_FROM_BYTES: dict[Kind | None, Callable[[bytes], object]] = {Kind.BOOLEAN: any, Kind.TEXT: _fixed_text}
