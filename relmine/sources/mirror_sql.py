"""A statement that names a server's tables is spelled for their copies in DuckDB."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

from relmine.sources.catalog import Column, Table
from relmine.sources.database import Query
from relmine.sources.duckdb_dialect import DuckDBCompiler, DuckDBDialect
from relmine.sources.functions import Expression


@dataclass(frozen=True, eq=False)
class Formula:
    """The server works out the user's expression for each line, and the copy of the lines has it as a column."""

    column: Column
    sql: Expression
    tables: tuple[Table, ...]
    """The expression reads these tables, of which the first has the lines."""
    joined: sa.FromClause
    is_test: bool


class Evaluated(sa.ColumnElement[Any]):
    """This is a formula's column in a copy, and the user's own SQL anywhere else."""

    inherit_cache = False

    def __init__(self, formula: Formula) -> None:
        self.formula = formula


@compiles(Evaluated)
def _spell(element: Evaluated, compiler: SQLCompiler, **kw: Any) -> str:
    formula = element.formula
    if not isinstance(compiler, _ForCopies):
        return compiler.process(formula.sql, **kw)
    lines = formula.tables[0]
    compiler.read[lines].add(formula.column.name)
    column = f"{compiler.preparer.quote(lines.alias)}.{formula.column.name}"
    return f"({column} = 1)" if formula.is_test else column


class _ForCopies(DuckDBCompiler):
    def __init__(
        self, query: Query, tables: Mapping[sa.FromClause, Table], name_of: Callable[[Table], str]
    ) -> None:
        self.read: dict[Table, set[str]] = defaultdict(set)
        self._tables = tables
        self._name_of = name_of
        super().__init__(DuckDBDialect(paramstyle="named"), query, compile_kwargs={"literal_binds": True})

    def visit_column(self, column: Any, *more: Any, **kw: Any) -> Any:
        if column.table is not None and column.table in self._tables:
            self.read[self._tables[column.table]].add(column.name)
        return super().visit_column(column, *more, **kw)

    def copy_name(self, rows: sa.FromClause, kw: dict[str, Any]) -> str | None:
        if (table := self._tables.get(rows)) is None:
            return None
        self.read[table] |= set()
        return self._name_of(table)


def for_copies(
    query: Query, tables: Mapping[sa.FromClause, Table], name_of: Callable[[Table], str]
) -> tuple[str, dict[Table, set[str]]]:
    """Return the SQL that reads each of the server's tables under another name, and the columns read of each."""
    compiled = _ForCopies(query, tables, name_of)
    return str(compiled), compiled.read
