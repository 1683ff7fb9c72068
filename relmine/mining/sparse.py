"""These are the few things that SciPy's sparse tables do not do by themselves."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from scipy.sparse import csr_array

from relmine.arrays import Floats, Ints, offsets_of
from relmine.mining.threads import in_parallel, weighted_ranges
from relmine.observer import Observer

Sparse: TypeAlias = Any
T = TypeVar("T")

# One block of a product has about this many steps, which bounds its memory.
_BLOCK_STEPS = 3_000_000


def sparse(rows: Ints, columns: Ints, values: Any, shape: tuple[int, int]) -> Sparse:
    """Return a table with these entries, of which those in one place are added up."""
    values = np.broadcast_to(np.asarray(values, np.float32), len(rows))
    return csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def lengths(table: Sparse) -> Ints:
    return np.diff(table.indptr)


def rows_of(table: Sparse) -> Ints:
    """Return the row of each entry."""
    return np.repeat(np.arange(table.shape[0], dtype=np.int32), lengths(table))


def with_values(table: Sparse, values: Any) -> Sparse:
    """Return a table with entries in the same places."""
    return csr_array((values, table.indices, table.indptr), shape=table.shape)


def scaled(table: Sparse, by_row: Any) -> Sparse:
    return with_values(table, table.data * np.repeat(by_row, lengths(table)).astype(np.float32))


def kept(table: Sparse, is_kept: Any) -> Sparse:
    """Return the table with only some of its entries."""
    starts = offsets_of(is_kept)[table.indptr].astype(table.indptr.dtype)
    return csr_array((table.data[is_kept], table.indices[is_kept], starts), shape=table.shape)


def at(table: Sparse, rows: Ints, columns: Ints) -> Any:
    """Return the values in these places, with 0 where there is no entry."""
    rows, columns = np.broadcast_arrays(rows, columns)
    if not rows.size or not table.nnz:
        return np.zeros(rows.shape, table.dtype)
    table.sum_duplicates()
    return table[rows.ravel(), columns.ravel()].reshape(rows.shape)


def places(rows: Ints, scores: Floats) -> Ints:
    """Return each score's place among those of its row, from 0 for the highest. The scores must not be negative."""
    # The bits of a positive float sort as the float does, and one sort of integers is much quicker than two keys.
    bits = np.asarray(scores, np.float32).view(np.uint32)
    order = np.argsort(rows.astype(np.uint64) << np.uint64(32) | ~bits, kind="stable")
    found = np.empty(len(rows), np.int64)
    found[order] = np.arange(len(rows)) - offsets_of(np.bincount(rows))[rows[order]]
    return found


def best_of_rows(table: Sparse, most: int) -> Sparse:
    """Keep the highest positive entries of each row."""
    table = kept(table, table.data > 0)
    if lengths(table).max(initial=0) <= most:
        return table
    return kept(table, places(rows_of(table), table.data) < most)


def padded(table: Sparse, filler: int) -> Ints:
    """Return the columns of each row's entries as a row of a matrix."""
    found = np.full((table.shape[0], lengths(table).max(initial=0)), filler, np.int32)
    rows = rows_of(table)
    found[rows, np.arange(table.nnz) - table.indptr[rows]] = table.indices
    return found


def product_in_blocks(
    left: Sparse, right: Sparse, digest: Callable[[slice, Sparse], T], observer: Observer | None = None
) -> list[T]:
    """Pass the rows of `left @ right` to `digest`, a block at a time, so that the whole is never in memory."""
    steps = np.diff(offsets_of(lengths(right)[left.indices])[left.indptr]) + 1
    spans = weighted_ranges(steps, 1 + int(steps.sum() // _BLOCK_STEPS)) or [(0, 0)]
    return in_parallel(lambda span: digest(slice(*span), left[slice(*span)] @ right), spans, observer)
