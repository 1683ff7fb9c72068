"""The user's own SQL is read here: a column, an expression over the joined tables, or a whole query."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from relmine.caller import setting
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.infer.fields import Field
from relmine.infer.scope import Scope
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind, Table
from relmine.sources.database import Database, first_line

sqlglot = deferred("sqlglot")


def resolve(scope: Scope, text: str, option: str, also: Iterable[str] = ()) -> Field:
    """Return the column that `text` names or, failing that, read it as an expression. Errors name `option`."""
    if column := scope.column(text):
        return column
    if not set(text) & set("()+-*/|'<>=%:") and not text.lower().startswith("case "):
        raise scope.unknown(text, also)
    field = expression(scope, text, option)
    probe = sa.select(field.sql.label("value")).select_from(scope.joined([field]))
    return replace(field, kind=scope.database.describe(probe.where(field.sql.is_not(None)))[0].kind)


def expression(scope: Scope, text: str, option: str) -> Field:
    """Return the expression as typed, with only its column names rewritten to say which table they are in."""
    tree = _parse(scope.database, text, option, sqlglot.exp.Condition)
    found: list[tuple[int, int, Field]] = []
    for column in tree.find_all(sqlglot.exp.Column):
        if column.find_ancestor(sqlglot.exp.Select) is None:
            name = ".".join(part.name for part in column.parts)
            if (field := scope.column(name)) is None:
                raise scope.unknown(name)
            found.append((column.parts[0].meta["start"], column.parts[-1].meta["end"] + 1, field))
    sql = text
    quote = scope.database.quoted
    for start, end, field in sorted(found, key=lambda place: -place[0]):
        assert field.table is not None
        sql = f"{sql[:start]}{quote(field.table.alias)}.{quote(field.name)}{sql[end:]}"
    fields = [field for _, _, field in found]
    tables = frozenset().union(*(field.tables for field in fields))
    doubt = next((field.doubt for field in fields if field.doubt), None)
    value: fn.Expression = sa.literal_column(f"({scope.database.verbatim(_closed(sql))})")
    return Field(text, text, value, Kind.OTHER, tables, doubt)


def condition(scope: Scope, text: str, option: str) -> Field:
    """Return the expression as a filter on the lines, after checking that the database accepts it."""
    field = expression(scope, text, option)
    try:
        probe = sa.select(sa.literal(1)).select_from(scope.joined([field])).where(field.sql)
        scope.evidence.look(probe.limit(0), scope.lines)
    except InputError as error:
        raise InputError(f"{setting(option)} cannot be used: {error}{_text_hint(scope, field)}") from None
    return field


def _text_hint(scope: Scope, field: Field) -> str:
    """Point out a value that is not a number, since one stray word makes a file's whole column text."""
    for table in field.tables:
        for column in table.columns:
            if table.typed_by_people and column.kind is Kind.TEXT and column.name in field.text:
                value = table.sql.c[column.name]
                strays = sa.select(value).where(value.is_not(None), fn.parse_number(value).is_(None))
                for (stray,) in scope.evidence.look(strays.limit(1), table):
                    return f"\n{column.name} holds text, such as {str(stray)[:60]!r}."
    return ""


def query_table(database: Database, sql: str) -> Table:
    if not isinstance(_parse(database, sql, "query"), sqlglot.exp.Query):
        raise InputError(f"{setting('query')} must be one SELECT statement.")
    name = database.free_name("query")
    body = sa.text(database.verbatim(_closed(sql)).replace(":", r"\:"))
    columns = database.describe(sa.select(sa.text("*")).select_from(body.columns().subquery(name)))
    rows = body.columns(*(column.clause() for column in columns)).subquery(name)
    doubted = (c for table in database.tables for c in table.columns if c.doubt and c.name in sql)
    for column in doubted:
        raise InputError(str(column.doubt))
    table = Table(
        name, columns, derived=rows, typed_by_people=all(t.typed_by_people for t in database.tables)
    )
    database.settle(table, sql)
    return table


def _parse(database: Database, text: str, option: str, into: Any = None) -> Any:
    # SQLGlot logs a warning for statements that it does not know; those are refused here anyway.
    logging.getLogger("sqlglot").addHandler(logging.NullHandler())
    dialect = sqlglot.Dialect.get_or_raise(database.sqlglot_dialect)
    try:
        trees = dialect.parse_into(into, text) if into else dialect.parse(text)
    except sqlglot.errors.SqlglotError as error:
        details = getattr(error, "errors", None)
        cause = f"a problem near {details[0]['highlight']!r}" if details else first_line(error)
        raise InputError(f"{setting(option)} is not valid SQL: {cause}.") from None
    trees = [tree for tree in trees if tree is not None]
    if len(trees) != 1:
        raise InputError(f"{setting(option)} must be one piece of SQL, without a semicolon inside.")
    return trees[0]


def _closed(sql: str) -> str:
    """Make SQL safe in brackets: drop a last semicolon, and end any comment that would swallow the bracket."""
    sql = sql.strip().rstrip(";")
    return sql + "\n" if "--" in sql or "#" in sql else sql
