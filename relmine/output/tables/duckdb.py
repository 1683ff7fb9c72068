"""DuckDB takes a result's own types, and changes definitions and rows in one transaction."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import duckdb

from relmine.errors import RelmineError
from relmine.output.tables.rows import Field, Form, Rows
from relmine.output.tables.writer import Existing, Name, Writer
from relmine.sources import writing
from relmine.sources.duckdb_file import quoted

_HERE = (
    "database_name = current_database() AND lower(schema_name) = lower($1) AND lower(table_name) = lower($2)"
)


class DuckDBWriter(Writer):
    title = "DuckDB"

    @classmethod
    @contextmanager
    def opened(cls, address: Path) -> Iterator[Self]:
        if not address.exists():
            writing.refuse_pending_log(address)
        with writing.opened(address) as connection:
            try:
                yield cls(connection)
            except duckdb.Error as error:
                raise RelmineError(f"cannot write into {address}: {writing.first_line(error)}") from None

    def _begin(self, names: list[Name]) -> None:
        self._connection.begin()
        [(self._catalog,)] = self._run("SELECT current_database()")

    def _existing(self, name: Name) -> Existing | None:
        place = name.schema or "main", name.table
        types = dict(self._run(f"SELECT column_name, data_type FROM duckdb_columns() WHERE {_HERE}", *place))
        [(comment,)] = self._run(f"SELECT max(comment) FROM duckdb_tables() WHERE {_HERE}", *place)
        return Existing(comment, types) if types else None

    def _form(self, field: Field, rows: Rows) -> Form:
        return Form(str(field.type))

    def _create(self, name: Name, forms: Mapping[str, Form]) -> None:
        if name.schema:
            self._run(f"CREATE SCHEMA IF NOT EXISTS {quoted(self._catalog, name.schema)}")
        super()._create(name, forms)

    def _fill(self, name: Name, rows: Rows, forms: Mapping[str, Form], is_new: bool) -> None:
        self._connection.register("incoming", rows.table)
        self._run(f"INSERT INTO {self._quoted(name)} ({self._columns(forms)}) FROM temp.main.incoming")

    def _quoted(self, name: Name) -> str:
        # A schema can have the name of the file, which alone would be ambiguous.
        return quoted(self._catalog, name.schema or "main", name.table)

    def _run(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        # DuckDB's cursor is a connection of its own, outside the transaction.
        return self._connection.execute(sql, values).fetchall()
