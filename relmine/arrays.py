"""Arrays pass between NumPy and Arrow as buffers, because PyArrow's own converters import pandas."""

from collections.abc import Mapping, Sequence, Sized
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

Ints: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Singles: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]

# `take` and `cast` import Arrow's compute functions, which takes longer than a small job does.
_FEW = 100


def to_arrow(values: NDArray[Any], valid: Flags | None = None) -> pa.Array:
    """Convert numbers or booleans to an Arrow column that is null where `valid` is false."""
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    validity = None if valid is None or valid.all() else pa.py_buffer(np.packbits(valid, bitorder="little"))
    buffers = [validity, pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def finite_to_arrow(values: Floats) -> pa.Array:
    """Convert numbers to an Arrow column that is null where they are infinite or undefined."""
    return to_arrow(values, np.isfinite(values))


def text_to_arrow(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    buffers = [None, pa.py_buffer(_arrow_offsets(encoded)), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def lists_to_arrow(lists: Sequence[Sequence[str]]) -> pa.Array:
    flat = text_to_arrow([text for texts in lists for text in texts])
    return grouped_like(lists, flat)


def grouped_like(lists: Sequence[Sized], flat: pa.Array) -> pa.Array:
    """Cut the values into lists that are as long as these."""
    return pa.ListArray.from_arrays(to_arrow(_arrow_offsets(lists)), flat)


def _arrow_offsets(parts: Sequence[Sized]) -> Ints:
    return offsets_of(np.fromiter(map(len, parts), np.int64, len(parts))).astype(np.int32)


def values_taken(values: pa.Array, places: Ints) -> pa.Array:
    if len(places) > _FEW:
        return values.take(to_arrow(places))
    return pa.concat_arrays([values.slice(0, 0), *(values.slice(place, 1) for place in places.tolist())])


def rows_taken(table: pa.Table, places: Ints) -> pa.Table:
    if len(places) > _FEW:
        return table.take(to_arrow(places))
    return pa.concat_tables([table.slice(0, 0), *(table.slice(place, 1) for place in places.tolist())])


def to_numpy(column: pa.Array | pa.ChunkedArray, dtype: DTypeLike = np.int64) -> NDArray[Any]:
    """Convert an Arrow column of numbers, which must have no nulls, to a NumPy array."""
    wanted = pa.from_numpy_dtype(np.dtype(dtype))
    if column.type != wanted:
        if pa.types.is_signed_integer(column.type):
            return to_numpy(column, f"i{column.type.byte_width}").astype(dtype)
        column = column.cast(wanted)
    if len(column) == 0:
        return np.empty(0, dtype)
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else pa.concat_arrays(column.chunks)
    return np.frombuffer(column.buffers()[1], dtype)[column.offset : column.offset + len(column)]


def allocate(length: int, dtype: DTypeLike) -> NDArray[Any]:
    """Return an uninitialised array from Arrow's pool, which reuses pages instead of faulting fresh ones in."""
    return np.frombuffer(pa.allocate_buffer(int(length) * np.dtype(dtype).itemsize), dtype)


def offsets_of(lengths: Ints) -> Ints:
    """Return where each run of these lengths starts, followed by where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def concatenated_ranges(starts: Ints, lengths: Ints) -> Ints:
    """Return `range(start, start + length)` for each start and length, joined end to end."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def distinct(values: Ints) -> Ints:
    """Return the sorted distinct values. `np.unique` is slower: it hashes first and imports masked arrays."""
    ordered = np.sort(values, axis=None)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def distinct_rows(rows: Ints) -> tuple[Ints, Ints]:
    """Return the sorted distinct rows, and each row's position among them. Values must be -1 or more."""
    base = int(rows.max(initial=0)) + 2
    keys = np.zeros(len(rows), np.int64)
    bound = 1
    for column in rows.T:
        if bound * base >= 2**63:
            keys = np.unique(keys, return_inverse=True)[1]
            bound = len(rows)
        keys = keys * base + column + 1
        bound *= base
    found, place = np.unique(keys, return_inverse=True)
    chosen = np.empty(len(found), np.int64)
    chosen[place] = np.arange(len(rows))
    return rows[chosen], place


def table_of(columns: Mapping[str, Any]) -> pa.Table:
    """Build a table from Arrow arrays, NumPy arrays and lists of text. Numbers that are not finite become null."""

    def column(values: Any) -> pa.Array:
        if isinstance(values, np.ndarray):
            return finite_to_arrow(values) if values.dtype.kind == "f" else to_arrow(values)
        return text_to_arrow(values) if isinstance(values, list) else values

    return pa.table({name: column(values) for name, values in columns.items()})
