"""A NumPy array or SciPy sparse matrix has a row for each basket, and a column for each item."""

from typing import Any

import numpy as np
import pyarrow as pa

from relmine.errors import InputError


def from_sparse(matrix: Any) -> pa.Table:
    """Return the baskets of a sparse matrix, which is never made dense. An item is named by its column number."""
    _check_shape(matrix)
    held = matrix.tocsr(copy=True)
    held.sum_duplicates()
    held.data = held.data > 0
    held.eliminate_zeros()
    return _baskets(held.indptr, held.indices)


def from_array(array: Any) -> pa.Table | None:
    """Return the table that an array stands for, or None if its rows list their items."""
    array = np.asarray(np.ma.filled(array, 0) if array.dtype.kind in "biuf" else array)
    if array.dtype.names:
        return pa.table({name: array[name] for name in array.dtype.names})
    if array.dtype.kind not in "biuf":
        return None
    _check_shape(array)
    rows, columns = np.nonzero(array > 0)
    values = array[rows, columns]
    if np.any(values != 1):
        if np.any(values % 1):
            return pa.table({f"column{number + 1}": column for number, column in enumerate(array.T)})
        if _lists_codes(array):
            return None
    return _baskets(np.searchsorted(rows, np.arange(len(array) + 1)), columns)


def _lists_codes(array: Any) -> bool:
    """Tell whether whole numbers are the items' codes, and not how many of each item were bought."""
    ordered = np.sort(array, axis=1)
    repeated = ordered[:, 1:][ordered[:, 1:] == ordered[:, :-1]]
    is_blank = array <= 0
    only_pads = not np.any(is_blank[:, :-1] & ~is_blank[:, 1:])
    if not np.any(is_blank):
        return True
    if only_pads and not np.any(repeated > 0):
        raise InputError(
            "the array's rows may be counts of each item, or item codes filled up with zeros.\n"
            "Give `array > 0` for counts, or a list of baskets without the filling."
        )
    # Codes may start at zero, but few baskets then hold that item twice.
    return not len(repeated) and array.max() >= array.shape[1]


def _check_shape(matrix: Any) -> None:
    if matrix.ndim != 2:
        raise InputError(
            f"an array needs a row for each basket and a column for each item, but its shape is {matrix.shape}."
        )


def _baskets(starts: Any, columns: Any) -> pa.Table:
    names = pa.array(columns).cast(pa.string())
    return pa.table({"items": pa.LargeListArray.from_arrays(pa.array(starts, pa.int64()), names)})
