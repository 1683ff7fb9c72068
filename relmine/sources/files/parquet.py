"""Parquet files bring their own types and are read in place."""

import duckdb

from relmine.errors import InputError
from relmine.sources.duckdb_file import quoted
from relmine.sources.files.paths import parquet_parts
from relmine.sources.files.table import Cells, Target, first_line, path_literal


def read_parquet(target: Target) -> Cells:
    path = target.path
    parts = parquet_parts(path) if path.is_dir() else [path]
    if not parts:
        raise InputError(f"{path} holds no Parquet files.")
    partitioned = path.is_dir() and all("=" in str(part.parent.relative_to(path)) for part in parts)
    query = (
        f"FROM read_parquet([{', '.join(map(path_literal, parts))}], union_by_name = true, "
        f"hive_partitioning = {partitioned})"
    )
    try:
        names = [name for name, *_ in target.rows(f"DESCRIBE {query}")]
    except (duckdb.InterruptException, duckdb.TransactionException):
        raise
    except duckdb.Error as error:
        raise InputError(
            f"{target.origin} is damaged, cut short or not Parquet.\n{first_line(error)}"
        ) from None
    return Cells(target, f"({query})", {quoted(name): name for name in names}, is_typed=True)
