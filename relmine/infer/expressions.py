"""The user's own SQL: a column, an expression over the joined tables, or a whole query."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from relmine.errors import InputError
from relmine.infer.fields import Field
from relmine.infer.scope import Scope
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind, Table
from relmine.sources.database import Database, first_line


def resolve(scope: Scope, text: str, flag: str, also: Iterable[str] = ()) -> Field:
    """A column by its name or, failing that, an expression."""
    if column := scope.column(text):
        return column
    if not set(text) & set("()+-*/|'<>=%:") and not text.lower().startswith("case "):
        raise scope.unknown(text, also)
    field = expression(scope, text, flag)
    probe = sa.select(field.sql.label("value")).select_from(scope.joined([field]))
    return replace(field, kind=scope.database.describe(probe.where(field.sql.is_not(None)))[0].kind)


def expression(scope: Scope, text: str, flag: str) -> Field:
    """The text as typed, with only its column names rewritten to say which table they are in."""
    from sqlglot import exp

    tree = _parse(scope.database, text, flag, exp.Condition)
    found: list[tuple[int, int, Field]] = []
    for column in tree.find_all(exp.Column):
        if column.find_ancestor(exp.Select) is None:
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
    return Field(
        text, text, sa.literal_column(f"({scope.database.verbatim(_closed(sql))})"), Kind.OTHER, tables, doubt
    )


def condition(scope: Scope, text: str, flag: str) -> Field:
    field = expression(scope, text, flag)
    try:
        scope.evidence.look(
            sa.select(sa.literal(1)).select_from(scope.joined([field])).where(field.sql).limit(0), scope.lines
        )
    except InputError as error:
        # One stray word makes a file's whole column text.
        for table, column in (
            (t, c)
            for t in field.tables
            for c in t.columns
            if t.typed_by_people and c.kind is Kind.TEXT and c.name in text
        ):
            value = table.sql.c[column.name]
            strays = sa.select(value).where(value.is_not(None), fn.parse_number(value).is_(None)).limit(1)
            for (stray,) in scope.evidence.look(strays, table):
                raise InputError(
                    f"{flag}: {error}\n{column.name} holds text, such as {str(stray)[:60]!r}."
                ) from None
        raise InputError(f"{flag}: {error}") from None
    return field


def query_table(database: Database, sql: str) -> Table:
    from sqlglot import exp

    if not isinstance(_parse(database, sql, "--query"), exp.Query):
        raise InputError("--query must be one SELECT statement.")
    name = database.free_name("query")
    body = sa.text(database.verbatim(_closed(sql)).replace(":", r"\:"))
    columns = database.describe(sa.select(sa.text("*")).select_from(body.columns().subquery(name)))
    rows = body.columns(*(sa.column(column.name) for column in columns)).subquery(name)
    doubted = (c for table in database.tables for c in table.columns if c.doubt and c.name in sql)
    for column in doubted:
        raise InputError(str(column.doubt))
    return Table(name, columns, derived=rows, typed_by_people=all(t.typed_by_people for t in database.tables))


def _parse(database: Database, text: str, flag: str, into: Any = None) -> Any:
    import logging

    import sqlglot

    # It logs a warning for statements that it does not know; those are refused here anyway.
    logging.getLogger("sqlglot").addHandler(logging.NullHandler())
    dialect = sqlglot.Dialect.get_or_raise(database.sqlglot_dialect)
    try:
        trees = dialect.parse_into(into, text) if into else dialect.parse(text)
    except sqlglot.errors.SqlglotError as error:
        details = getattr(error, "errors", None)
        cause = f"a problem near {details[0]['highlight']!r}" if details else first_line(error)
        raise InputError(f"{flag} is not valid SQL: {cause}.") from None
    trees = [tree for tree in trees if tree is not None]
    if len(trees) != 1:
        raise InputError(f"{flag} must be one piece of SQL, without a semicolon inside.")
    return trees[0]


def _closed(sql: str) -> str:
    """Fit to stand in brackets: no last semicolon, and no comment that would swallow the bracket."""
    sql = sql.strip().rstrip(";")
    return sql + "\n" if "--" in sql or "#" in sql else sql
