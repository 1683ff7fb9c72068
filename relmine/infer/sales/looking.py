"""These are the ways in which the other modules of this package look at a model's lines."""

from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from relmine.errors import InputError
from relmine.infer.extras import can_join
from relmine.infer.fields import Field
from relmine.infer.model import Model
from relmine.infer.names import Role
from relmine.sources.catalog import Kind, Table
from relmine.sources.database import Query
from relmine.sources.functions import Expression

SAMPLE_LINES = 2_000


def selected(model: Model, **columns: Field) -> "sa.Select[*tuple[Any, ...]]":
    """Select these fields of every row, before any filter."""
    query = sa.select(*(field.sql.label(name) for name, field in columns.items()))
    return query.select_from(model.scope.joined(columns.values()))


def look(model: Model, query: Query) -> list[tuple[Any, ...]]:
    database = model.scope.database
    with database.observer.aside():
        return database.rows(query, "Look for lines that are no sales")


def readable(model: Model, field: Field | None) -> Field | None:
    """Return the field unless it is faulty, since a role that no command needs must stop none."""
    return field if field and can_join(model.scope, field) else None


def columns_of(model: Model, table: Table) -> list[Field]:
    return [model.scope.field(table, column) for column in table.columns if column.kind is not Kind.LIST]


def condition(sql: Expression, *parts: Field) -> Field:
    """Return a field that is true where the SQL, which reads these parts, is."""
    tables = frozenset().union(*(part.tables for part in parts))
    return Field(parts[0].text, parts[0].name, sql, Kind.BOOLEAN, tables)


def among(query: Query, *parts: Field) -> Field:
    """Return a field that is true on the lines whose parts are a row of the query."""
    key = sa.tuple_(*(part.sql for part in parts)) if parts[1:] else parts[0].sql
    return condition(key.in_(query), *parts)


def adjusted(amount: Field, sql: Expression, *parts: Field) -> Field:
    """Return the amount with other SQL, which also reads these parts."""
    return replace(amount, sql=sql, tables=amount.tables.union(*(part.tables for part in parts)))


def product_of(model: Model) -> tuple[Field, Field | None]:
    """Return the key and the name of what is bought, even where the items are coarser."""
    try:
        key, label = model.extras.product or (model.item, model.label)
    except InputError:
        return model.item, model.label
    if key.text == model.item.text or not readable(model, key):
        return model.item, model.label
    return key, readable(model, label)


def sale_tables(model: Model) -> list[Table]:
    """List the tables of the lines and of their orders."""
    scope = model.scope
    own = [scope.lines]
    for table in scope.forward[1:]:
        link = scope.routes[table].path[-1]
        if link.table not in own:
            continue
        is_keyed_by_basket = link.table is scope.lines and set(link.columns) == set(model.given.basket)
        if link.role is Role.BASKET or (link.role is None and is_keyed_by_basket):
            own.append(table)
    return own
