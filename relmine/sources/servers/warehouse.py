"""Any other database with a SQLAlchemy dialect is asked only for its catalog and for plain SELECTs."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from relmine.arrays import Ints
from relmine.errors import InputError, RelmineError
from relmine.observer import Observer
from relmine.sources.catalog import Column, Table
from relmine.sources.database import Query, first_line
from relmine.sources.duckdb_dialect import DuckDBDialect
from relmine.sources.functions import Expression
from relmine.sources.servers.base import ServerDatabase
from relmine.sources.servers.drivers import driver_for
from relmine.sources.servers.reflection import reflect
from relmine.sources.translation import Translator

_SYSTEM_SCHEMAS = frozenset({"information_schema", "sys", "system"})
# ClickHouse's driver raises one class for every error, and these names tell that the SQL is at fault.
_WRONG_SQL = re.compile(r"SYNTAX_ERROR|UNKNOWN_(FUNCTION|IDENTIFIER|TABLE)|.*(ARGUMENT|TYPE|CANNOT_PARSE).*")


class _Portable(DuckDBDialect):
    """This is DuckDB's SQL without the spellings that only DuckDB has a reason for."""

    name = "portable"


class Warehouse(ServerDatabase):
    """It never counts. The SQL that results show for it is DuckDB's, translated."""

    wrong_input = (*ServerDatabase.wrong_input, "TrinoUserError")

    def __init__(self, connection: sa.Connection, observer: Observer, named_schema: str | None) -> None:
        """The tables are those of the connection's own schema and of `named_schema`."""
        super().__init__(connection, observer)
        known = driver_for(connection.dialect.name)
        self.title = known.title
        self.sqlglot_dialect = known.sqlglot_dialect
        self._named_schema = named_schema
        self._translator = Translator(self.sqlglot_dialect)
        self._running: Any = None

    def compile(self, query: Query | Expression) -> str:
        sql = query.compile(dialect=_Portable(paramstyle="named"), compile_kwargs={"literal_binds": True})
        return self._translator.translated(str(sql))

    def verbatim(self, sql: str) -> str:
        return self._translator.marker_for(sql)

    def relation(self, name: str, columns: Mapping[str, Ints]) -> sa.FromClause:
        raise AssertionError("a warehouse is mined through its mirror")

    def portable(self, value: Expression, column: Column) -> Expression:
        return sa.func.rtrim(value) if column.is_padded else value

    def _runnable(self, query: Query) -> str:
        return self._translator.restored(super().compile(query))

    def _read_catalog(self) -> list[Table]:
        inspector = sa.inspect(self._connection)
        home = inspector.default_schema_name
        tables = reflect(self._connection, self.sqlglot_dialect, None) if home else []
        if tables and not self._named_schema:
            return tables
        for schema in inspector.get_schema_names():
            is_named = schema.casefold() == (self._named_schema or "").casefold()
            is_open = not self._named_schema and schema.casefold() not in _SYSTEM_SCHEMAS
            if schema != home and (is_named or is_open):
                tables += reflect(self._connection, self.sqlglot_dialect, schema)
        return tables

    def _explain(self, error: Exception) -> RelmineError | None:
        if self.sqlglot_dialect == "clickhouse" and _WRONG_SQL.fullmatch(str(getattr(error, "name", ""))):
            return InputError(f"{self.title} says: {first_line(error).partition(' In scope ')[0]}")
        return super()._explain(error)

    def _type_name(self, type_code: Any) -> str | None:
        return str(type_code) if self.sqlglot_dialect in ("clickhouse", "trino") else None

    def _cursor(self) -> Any:
        self._running = self._driver.cursor()
        return self._running

    def _interrupt(self) -> None:
        # The DB-API has no way to cancel. Drivers that can do it put the method on one of these.
        for holder in (self._running, self._driver):
            with suppress(AttributeError):
                holder.cancel()
