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
    files = f"[{', '.join(map(path_literal, parts))}]"
    query = f"FROM read_parquet({files}, union_by_name = true, hive_partitioning = {partitioned})"
    try:
        types = {name: type_ for name, type_, *_ in target.rows(f"DESCRIBE {query}")}
        instants = _instants(target, files, [name for name in types if types[name] == "TIMESTAMP"])
    except (duckdb.InterruptException, duckdb.TransactionException):
        raise
    except duckdb.Error as error:
        raise InputError(
            f"{target.origin} is damaged, cut short or not Parquet.\n{first_line(error)}"
        ) from None
    if instants:
        zoned = (f"make_timestamptz(epoch_us({name})) AS {name}" for name in map(quoted, instants))
        query = f"SELECT * REPLACE ({', '.join(zoned)}) {query}"
    return Cells(target, f"({query})", {quoted(name): name for name in types}, is_typed=True)


def _instants(target: Target, files: str, timestamps: list[str]) -> list[str]:
    """Return those of the columns that are stored as INT96. Spark and Hive write them in UTC, with no mark of it."""
    if not timestamps:
        return []
    stored = target.rows(f"SELECT DISTINCT name FROM parquet_schema({files}) WHERE type = 'INT96'")
    return [name for name in timestamps if (name,) in stored]
