"""Data frames, matrices and Python lists of baskets are converted to Arrow tables."""

from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.sources.database import first_line

matrices = deferred("relmine.sources.matrices")
pd = deferred("pandas")


def frames_of(source: Any) -> dict[str, pa.Table]:
    """Convert a table, a dict of tables or a list of baskets to named Arrow tables."""
    if isinstance(source, Mapping):
        return {str(name): _table(frame, f"the table {name!r}") for name, frame in source.items()}
    return {"data": _table(source, "the source")}


def _table(frame: Any, what: str) -> pa.Table:
    library = type(frame).__module__.partition(".")[0]
    if library == "pyspark":
        raise InputError(
            "register a Spark DataFrame with createTempView, and give its SparkSession as the source."
        )
    try:
        if library == "pandas" and hasattr(frame, "columns"):
            return _from_pandas(frame)
        if library == "scipy" and hasattr(frame, "tocsr"):
            return matrices.from_sparse(frame)
        if library == "numpy" and (table := matrices.from_array(frame)) is not None:
            return table
        if library == "polars" and hasattr(frame, "collect"):
            frame = frame.collect()
        if library != "pandas" and hasattr(frame, "__arrow_c_stream__"):
            return pa.table(frame)
    except pa.ArrowException as error:
        raise InputError(f"cannot read {what}: {first_line(error)}") from None
    if isinstance(frame, Iterable) and not isinstance(frame, str | bytes | Mapping):
        return _from_baskets(frame)
    raise InputError(
        f"cannot read {what}, a {type(frame).__name__}. Give a path, a database URL or connection, "
        "a pandas, Polars or Arrow table, a matrix, a dict of tables, or a list of baskets."
    )


def _from_pandas(frame: Any) -> pa.Table:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = []
    for _, values in frame.items():
        if isinstance(values.dtype, pd.SparseDtype):
            values = values.sparse.to_dense()
        if isinstance(getattr(values.dtype, "categories", values).dtype, pd.IntervalDtype):
            values = values.astype(object).map(str, na_action="ignore")
        try:
            columns.append(pa.array(values, from_pandas=True))
        except (pa.ArrowInvalid, pa.ArrowTypeError):
            # Codes such as 85123 beside "85123A".
            columns.append(pa.array(values.map(_name, na_action="ignore"), pa.string(), from_pandas=True))
    return pa.table(columns, names=[str(name) for name in frame.columns])


def _from_baskets(baskets: Iterable[Any]) -> pa.Table:
    rows: list[list[str | None]] = []
    for basket in baskets:
        if isinstance(basket, str | bytes | Mapping) or not isinstance(basket, Iterable):
            raise InputError(
                f"basket {len(rows) + 1} is a {type(basket).__name__}, not a list of items. "
                "Give baskets such as [['bread', 'milk'], ['milk']]."
            )
        rows.append([item if type(item) is str else _name(item) for item in basket])
    return pa.table({"items": pa.array(rows, pa.list_(pa.string()))})


def _name(item: Any) -> str | None:
    if item is None or type(item).__name__ in ("NAType", "NaTType") or item != item:
        return None
    return str(int(item)) if isinstance(item, float) and item.is_integer() else str(item)
