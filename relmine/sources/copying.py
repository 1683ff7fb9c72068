"""Columns of a server's table are copied into DuckDB by one plain SELECT."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from relmine.sources.catalog import NUMBERS, Column, Kind, Table
from relmine.sources.duckdb_database import DuckDBDatabase
from relmine.sources.duckdb_file import quoted
from relmine.sources.functions import Expression
from relmine.sources.mirror_sql import Formula

if TYPE_CHECKING:
    from relmine.sources.servers.base import ServerDatabase

_TYPES = {
    Kind.FLOAT: "DOUBLE",
    Kind.BOOLEAN: "BOOLEAN",
    Kind.DATE: "DATE",
    Kind.TIMESTAMP: "TIMESTAMP",
    Kind.ZONED: "TIMESTAMPTZ",
    Kind.CLOCK: "TIME",
    Kind.LIST: "VARCHAR[]",
}
_LARGEST = {Kind.INTEGER: ("BIGINT", 2**63), Kind.DECIMAL: ("DOUBLE", 2**53)}


@dataclass(frozen=True, eq=False)
class Narrowing:
    """The server holds back the lines that the user has ruled out. Some of them may come all the same."""

    lines: Table
    where: Formula | None
    returns: Expression | None
    """These lines come even if they fail `where`, because they can undo a sale that meets it."""
    period: tuple[Expression, ...]
    dated: Table | None
    """The conditions of the period read this table."""
    joined: sa.FromClause
    """These are the lines with the tables that `where` and the period read."""

    def conditions(self, table: Table) -> list[Expression]:
        found = list(self.period) if table in (self.lines, self.dated) else []
        if table is self.lines and self.where:
            found.append(self.where.sql if self.returns is None else sa.or_(self.where.sql, self.returns))
        return found


def selection(
    server: "ServerDatabase",
    table: Table,
    names: Collection[str],
    formulas: Iterable[Formula],
    narrowing: Narrowing | None,
) -> tuple["sa.Select[*tuple[Any, ...]]", list[Column]]:
    """Return the query for these columns and formulas of a table, and the columns that it gives."""
    values = {c: server.portable(table.sql.c[c.name], c) for c in table.columns if c.name in names}
    joins = [narrowing.joined] if narrowing and narrowing.lines is table else []
    for formula in formulas:
        if formula.column.name in names:
            values[formula.column] = _value(server, formula, narrowing)
            joins.append(formula.joined)
    query = sa.select(*(value.label(f"c{n}") for n, value in enumerate(values.values())))
    query = query.select_from(_merged(table, joins)).where(
        *(narrowing.conditions(table) if narrowing else ())
    )
    return query, list(values)


def copy_rows(
    server: "ServerDatabase",
    query: "sa.Select[*tuple[Any, ...]]",
    columns: list[Column],
    purpose: str,
    target: DuckDBDatabase,
    name: str,
) -> int:
    """Make the table `name` hold the query's rows, and return how many there are."""
    types = (f"{quoted(c.name)} {_type(c)}" for c in columns)
    target.execute(f"CREATE OR REPLACE TEMPORARY TABLE {name} ({', '.join(types)})")
    server.send(query, [column.kind for column in columns], purpose, partial(target.append, name))
    for column in columns:
        if column.kind in NUMBERS - {Kind.FLOAT} and not column.stored_as:
            _settle_number(target, name, column)
    [(rows,)] = target.execute(f"SELECT count(*) FROM {name}")
    return int(rows)


def _type(column: Column) -> str:
    return "BLOB" if column.is_binary else column.stored_as or _TYPES.get(column.kind, "VARCHAR")


def _settle_number(target: DuckDBDatabase, table: str, column: Column) -> None:
    """Give the quickest type that loses no digit to numbers whose declared type sets no useful limit."""
    name = quoted(column.name)
    quick, limit = _LARGEST[column.kind]
    [(is_large,)] = target.execute(f"SELECT max(abs({name}::DOUBLE)) >= {limit} FROM {table}")
    target.execute(f"ALTER TABLE {table} ALTER {name} TYPE {'DECIMAL(38, 0)' if is_large else quick}")


def _value(server: "ServerDatabase", formula: Formula, narrowing: Narrowing | None) -> Expression:
    if not formula.is_test:
        return server.portable(formula.sql, formula.column)
    flag = sa.case((formula.sql, 1), else_=0)
    if not narrowing or formula is not narrowing.where:
        return flag
    # The lines that come have passed once, and a test such as random() < 0.5 might fail the second time.
    return sa.literal(1) if narrowing.returns is None else sa.case((narrowing.returns, flag), else_=1)


def _merged(table: Table, joins: Iterable[sa.FromClause]) -> sa.FromClause:
    """Join the table once to every table that any of these chains of left joins reaches."""
    steps: dict[sa.FromClause, Any] = {}
    for chain in joins:
        own = []
        while isinstance(chain, sa.Join):
            own.append((chain.right, chain.onclause))
            chain = chain.left
        steps |= reversed(own)
    source = table.sql
    for parent, condition in steps.items():
        source = source.outerjoin(parent, condition)
    return source
