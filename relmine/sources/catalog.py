"""A source's tables, columns and keys are described in the same way for every database."""

from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from relmine.sources.duckdb_file import quoted
from relmine.sources.functions import ExactText

RESULT_MARK = "Made by relmine, which replaces its rows."
"""A table whose comment starts like this holds a result. It is no part of the shop, so no catalog lists it."""


class Kind(Enum):
    INTEGER = "whole numbers"
    DECIMAL = "decimal numbers"
    FLOAT = "numbers"
    BOOLEAN = "true or false"
    TEXT = "text"
    DATE = "dates"
    TIMESTAMP = "timestamps"
    ZONED = "timestamps with a zone"
    CLOCK = "times of day"
    LIST = "lists"
    OTHER = "other values"


NUMBERS = frozenset({Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT})
MOMENTS = frozenset({Kind.DATE, Kind.TIMESTAMP, Kind.ZONED})


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    doubt: str | None = None
    """This says why the values cannot be trusted as read. It is raised as an error if the column is used."""
    is_exact_text: bool = False
    stored_as: str | None = None
    """A copy of a server's column has this type in DuckDB. Where it is None, the kind and the values decide."""
    is_binary: bool = False
    is_padded: bool = False
    """A server fills text of a fixed length up with spaces, which are no part of the value."""

    def clause(self) -> sa.ColumnClause[Any]:
        """Return the column for use in SQL, with the type that tells how to read it as text."""
        if self.is_binary:
            return sa.column(self.name, sa.LargeBinary())
        return sa.column(self.name, ExactText() if self.is_exact_text else None)


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    table: str
    schema: str | None
    keys: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    schema: str | None = None
    """The schema is None for a table in the default one."""
    keys: tuple[tuple[str, ...], ...] = ()
    """These are the declared unique keys, with the primary one first."""
    foreign_keys: tuple[ForeignKey, ...] = ()
    is_view: bool = False
    typed_by_people: bool = False
    derived: sa.FromClause | None = field(default=None, repr=False)
    """This is the query that gives the rows, if they are not stored in a table."""

    @property
    def full_name(self) -> str:
        return f"{self.schema}.{self.name}" if self.schema else self.name

    @property
    def alias(self) -> str:
        """Return the name by which SQL statements refer to the table."""
        return self.full_name.replace(".", "_") if self.schema else self.name

    @cached_property
    def sql(self) -> sa.FromClause:
        if self.derived is not None:
            return self.derived
        columns = (column.clause() for column in self.columns)
        if not self.schema:
            return sa.table(self.name, *columns)
        # DuckDB's schemas can have two parts, `catalog.schema`, which are quoted one by one.
        schema = self.schema
        if "." in schema:
            schema = sa.quoted_name(quoted(*schema.split(".", 1)), quote=False)
        return sa.table(self.name, *columns, schema=schema).alias(self.alias)

    def column(self, name: str) -> Column | None:
        """Find the column of this name. Letter case matters only where it tells two apart."""
        alike = [column for column in self.columns if column.name.casefold() == name.casefold()]
        return next((column for column in alike if column.name == name), alike[0] if alike else None)


def column_of_arrow(described: pa.Field) -> Column:
    return Column(described.name, kind_of_arrow(described.type), is_binary=described.type == pa.binary())


def kind_of_arrow(type_: pa.DataType) -> Kind:
    types = pa.types
    if types.is_dictionary(type_):
        return kind_of_arrow(type_.value_type)
    if types.is_timestamp(type_):
        return Kind.ZONED if type_.tz else Kind.TIMESTAMP
    if types.is_decimal(type_):
        return Kind.DECIMAL if type_.scale else Kind.INTEGER
    tests = {
        Kind.INTEGER: [types.is_integer],
        Kind.FLOAT: [types.is_floating],
        Kind.BOOLEAN: [types.is_boolean],
        Kind.TEXT: [types.is_string, types.is_large_string, types.is_string_view],
        Kind.DATE: [types.is_date],
        Kind.CLOCK: [types.is_time, types.is_duration],
        Kind.LIST: [types.is_list, types.is_large_list, types.is_fixed_size_list],
    }
    return next((kind for kind, tried in tests.items() if any(test(type_) for test in tried)), Kind.OTHER)
