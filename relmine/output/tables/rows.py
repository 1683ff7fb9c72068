"""A result's rows are held in a private DuckDB, which converts them to what another database takes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from relmine.sources.duckdb_database import prepared
from relmine.sources.duckdb_file import open_duckdb

_BATCH_ROWS = 1 << 16
_FAMILIES = {
    "whole": ("tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger"),
    "decimal": ("decimal", "ubigint", "hugeint", "uhugeint"),
    "float": ("float", "double"),
    "boolean": ("boolean",),
    "date": ("date",),
    "timestamp": ("timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns"),
    "zoned": ("timestamp with time zone",),
    "bytes": ("blob",),
    "uuid": ("uuid",),
    "nested": ("list", "array", "struct", "map"),
}


class Field(NamedTuple):
    """A field is a column of the result. `value` is the SQL that reads it, and `type` is DuckDB's."""

    name: str
    value: str
    type: Any

    @property
    def family(self) -> str:
        """Return the group of types that every database stores alike. Whatever has no other is text."""
        return next((family for family, ids in _FAMILIES.items() if self.type.id in ids), "text")

    @property
    def scale(self) -> int:
        """Return how many digits a decimal has after the point."""
        return int(dict(self.type.children)["scale"]) if self.type.id == "decimal" else 0


class Form(NamedTuple):
    """A column is declared with this `type`, and `sql` converts each value, for which it has `{0}`."""

    type: str
    sql: str = "{0}"


AS_TEXT = "CAST({0} AS VARCHAR)"
AS_JSON = "CAST(to_json({0}) AS VARCHAR)"


class Rows:
    """These are the rows to write, in their order."""

    def __init__(self, table: pa.Table) -> None:
        places = [f"c{place}" for place in range(table.num_columns)]
        typed = pa.schema(zip(places, map(_storable, table.schema.types), strict=True))
        self.table = table.rename_columns(places)
        if self.table.schema != typed:
            self.table = self.table.cast(typed)
        self._connection = prepared(open_duckdb())
        self._connection.register("result", self.table)
        types = self._connection.table("result").types
        self.fields = list(map(Field, table.column_names, places, types))

    def has(self, condition: str) -> bool:
        """Tell whether any row meets a condition."""
        return bool(self._connection.execute(f"SELECT 1 FROM result WHERE {condition} LIMIT 1").fetchall())

    def batches(self, forms: Mapping[str, Form]) -> Iterator[pa.RecordBatch]:
        """Yield the rows with each column in its form."""
        values = ", ".join(
            f"{forms[each.name].sql.format(each.value)} AS {each.value}" for each in self.fields
        )
        with self._connection.sql(f"SELECT {values} FROM result").to_arrow_reader(_BATCH_ROWS) as reader:
            yield from reader

    def tuples(self, forms: Mapping[str, Form]) -> Iterator[Sequence[tuple[Any, ...]]]:
        """Yield the same batches as Python values."""
        for batch in self.batches(forms):
            yield list(zip(*(column.to_pylist() for column in batch.columns), strict=True))

    def close(self) -> None:
        self._connection.close()


def _storable(type_: pa.DataType) -> pa.DataType:
    """Let a column that never had a value, and so has no type, be text."""
    if pa.types.is_list(type_) and pa.types.is_null(type_.value_type):
        return pa.list_(pa.string())
    return pa.string() if pa.types.is_null(type_) else type_
