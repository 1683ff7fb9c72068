"""A field is a column or an expression of the joined tables, which can be read as a key or a number."""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from relmine.caller import settings
from relmine.errors import InputError
from relmine.sources import functions as fn
from relmine.sources.catalog import Column, Kind, Table
from relmine.sources.functions import Expression

_LARGEST_EXACT_FLOAT = 2**53
_READINGS = {Kind.FLOAT: fn.without_nan, Kind.DECIMAL: fn.as_decimal, Kind.BOOLEAN: fn.as_truth}


@dataclass(frozen=True, eq=False)
class Field:
    text: str
    """An option spells the field like this."""
    name: str
    sql: Expression
    kind: Kind
    tables: frozenset[Table]
    doubt: str | None = None
    """This says why the field cannot be trusted. It is raised only on use, so an unused role stops nothing."""
    parsed: tuple[tuple["Field", Expression, str], ...] = ()
    """Each is a text field that is converted, its converted value, and what the text must look like."""
    note: str | None = None
    """Every result that shows the field's values gives this note."""

    @classmethod
    def of(cls, table: Table, column: Column, text: str) -> "Field":
        sql: Expression = table.sql.c[column.name]
        sql = _READINGS[column.kind](sql) if column.kind in _READINGS else sql
        return cls(text, column.name, sql, column.kind, frozenset({table}), column.doubt)

    @property
    def table(self) -> Table | None:
        """This is the table of which the field is a plain column, if it is one."""
        return next((table for table in self.tables if table.column(self.name)), None)

    def joined_with(self, other: "Field", operator: str, sql: Expression, kind: Kind) -> "Field":
        text = f"{self.text} {operator} {other.text}"
        doubt = self.doubt or other.doubt
        return Field(text, text, sql, kind, self.tables | other.tables, doubt, self.parsed + other.parsed)


def as_text(field: Field) -> Field:
    """Read the field as text that is the same in every database: `7`, not `7.0`, and `true`, not `1`."""
    sql = field.sql
    if field.kind is Kind.LIST:
        raise InputError(f"{field.text} holds lists. If they are baskets, use {settings(layout='baskets')}.")
    if field.kind is Kind.BOOLEAN:
        sql = sa.case((sql, "true"), (sa.not_(sql), "false"))
    if field.kind in (Kind.FLOAT, Kind.DECIMAL):
        is_whole = sa.and_(sql == sa.func.round(sql), sa.func.abs(sql) < _LARGEST_EXACT_FLOAT)
        sql = sa.case((is_whole, fn.as_text(fn.as_integer(sql))), else_=fn.as_text(sql))
    return replace(field, sql=fn.as_text(sql), kind=Kind.TEXT)


def as_key(field: Field, mixes_types: bool) -> Field:
    """Keep integers as they are, since they group fastest, and read anything else as exact text."""
    return field if field.kind is Kind.INTEGER and not mixes_types else as_text(field)


def without_blanks(field: Field) -> Field:
    """An empty key is a missing one; as a value it would merge strangers."""
    return (
        replace(field, sql=sa.func.nullif(field.sql, "", type_=field.sql.type))
        if field.kind is Kind.TEXT
        else field
    )


def as_composite_key(parts: list[Field]) -> Field:
    """Join the parts into one text key, which is NULL where any part is. Doubling each part's bars keeps the parts apart."""
    texts = [sa.func.replace(as_text(part).sql, "|", "||", type_=sa.String) for part in parts]
    sql: Expression = texts[0]
    for following in texts[1:]:
        sql = sql + " | " + following
    text = ", ".join(part.text for part in parts)
    tables = frozenset().union(*(part.tables for part in parts))
    doubt = next(filter(None, (part.doubt for part in parts)), None)
    return Field(text, text, sql, Kind.TEXT, tables, doubt, sum((part.parsed for part in parts), ()))


def as_number(field: Field, mixes_types: bool) -> Field:
    if field.kind in (Kind.TEXT, Kind.OTHER) or mixes_types:
        return parsed(field, fn.parse_number(field.sql), Kind.FLOAT, "a number")
    if field.kind is Kind.BOOLEAN:
        return replace(field, sql=sa.case((field.sql, 1), (sa.not_(field.sql), 0)), kind=Kind.INTEGER)
    if field.kind not in (Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT):
        raise InputError(f"{field.text} holds {field.kind.value}, where numbers are needed.")
    return field


def parsed(field: Field, reading: Expression, kind: Kind, expected: str) -> Field:
    return replace(field, sql=reading, kind=kind, parsed=(*field.parsed, (field, reading, expected)))
