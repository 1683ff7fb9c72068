"""An extract holds the rows of one query in a place of our own, so that the source is not needed again."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from relmine.sources.catalog import MOMENTS, Column, Kind, Table
from relmine.sources.database import Database
from relmine.sources.duckdb_database import in_memory

_NAME = "extracted_lines"
_TYPES = {
    Kind.INTEGER: "BIGINT",
    Kind.DECIMAL: "DOUBLE",
    Kind.FLOAT: "DOUBLE",
    Kind.TEXT: "VARCHAR",
    **dict.fromkeys(MOMENTS, "TIMESTAMP"),
}


def extract(
    source: Database,
    query: "sa.Select[*tuple[Any, ...]]",
    kinds: Mapping[str, Kind],
    memory_limit: int | None,
) -> tuple[Database, Table]:
    """Read the query's rows into a private DuckDB, which the caller closes. Spark keeps them on its executors."""
    columns = tuple(Column(name, kind, is_exact_text=kind is Kind.TEXT) for name, kind in kinds.items())
    if source.is_distributed:
        return source, Table(_NAME, columns, derived=source.keep(query, _NAME, "Read the lines"))
    database = in_memory({}, source.observer)
    database.leave_transaction()
    if memory_limit:
        database.limit_memory(memory_limit)
    arrow_types = source.fetch(query.limit(100), "Find the column types").schema.types
    definitions = (
        f"{name} {_type(kind, seen)}" for (name, kind), seen in zip(kinds.items(), arrow_types, strict=True)
    )
    database.execute(f"CREATE TEMPORARY TABLE {_NAME} ({', '.join(definitions)})")
    try:
        source.stream(query, "Read the lines", partial(database.append, _NAME))
    except BaseException:
        database.close()
        raise
    return database, Table(_NAME, columns)


def _type(kind: Kind, seen: pa.DataType) -> str:
    """Choose a column's type by its kind, since SQLite gives times as text and any server a column of NULLs."""
    if pa.types.is_decimal(seen):
        return f"DECIMAL(38, {seen.scale})"
    if pa.types.is_uint64(seen):
        return "UBIGINT"
    return "FLOAT" if pa.types.is_float32(seen) else _TYPES[kind]
