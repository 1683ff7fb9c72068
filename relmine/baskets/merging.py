"""Lines that agree on all that a question reads are merged first, so that joins and formulas meet fewer rows.

A question about customers or times then runs on a row for each basket, and one about names on a row for each product.
"""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import Any, TypeVar, cast

import sqlalchemy as sa
from sqlalchemy.sql import visitors

from relmine.baskets.lines import Lines, Select, remembered
from relmine.errors import InputError
from relmine.infer.fields import Field
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind, Table
from relmine.sources.mirror_sql import Evaluated

Value = TypeVar("Value")
_COUNT = "relmine_lines"


def merged(lines: Lines, name: str, **columns: Field) -> sa.CTE:
    """Return a step with these fields, in which a row may stand for several lines. Its last column, `lines`, counts them."""
    values = {label: lines.value(each) for label, each in columns.items()}
    names = _columns_read(lines, values.values())
    if _are_of_baskets(lines, values.values()):
        query = _select_from(_basket_rows(lines), lines, values)
    elif names and any(each.tables != {lines.table} for each in values.values()):
        query = _select_from(_grouped(lines, names).subquery("alike"), lines, values)
    else:
        query = lines.select(**values).add_columns(sa.literal(1).label("lines"))
    return lines.database.step(query, name)


def combinations(lines: Lines, **columns: Field) -> Select:
    """Select each combination of these fields that some line has."""
    rows = merged(lines, "found_lines", **columns)
    return sa.select(*(rows.c[label] for label in columns)).distinct()


def least_per_basket(lines: Lines, name: str, with_most: Collection[str] = (), **columns: Field) -> Select:
    """Select one row for each basket: its key, and the least value of each field.

    A field that is named in `with_most` also gets its greatest, as `NAME_max`, unless it cannot vary in a basket.
    """
    columns = {"basket": lines.model.basket, **columns}
    rows = merged(lines, name, **columns)
    basket, *values = (rows.c[label] for label in columns)
    if _are_of_baskets(lines, columns.values()) and _has_one_row_per_basket(lines):
        return sa.select(basket, *values)
    least = (sa.func.min(value).label(value.name) for value in values)
    most = (sa.func.max(rows.c[label]).label(f"{label}_max") for label in with_most)
    return sa.select(basket, *least, *most).group_by(basket)


def can_merge(lines: Lines) -> bool:
    """Merging pays only in DuckDB, and would make the SQL that a user is shown harder to read."""
    return lines.database.keeps_tables and not (lines.database.mixes_types or lines.origin)


def _columns_read(lines: Lines, fields: Iterable[Field]) -> frozenset[str] | None:
    """Return the lines' own columns that these fields rest on, or None if merged lines would not do for them."""
    if not can_merge(lines):
        return None
    values = list(map(lines.value, fields))
    links = [] if lines.copy else lines.model.scope.links_for(values)
    keys = [link.table.sql.c[name] for link in links for name in link.columns]
    parts = [*keys, *(part for each in values for part in visitors.iterate(each.sql))]
    if any(_hides_what_it_reads(part, lines.table) for part in parts):
        return None
    names = _names(parts, lines.table)
    # A collation would take two spellings for one.
    unfit = {Kind.LIST, Kind.OTHER, *([Kind.TEXT] if lines.database.collates else [])}
    is_fit = all(each.kind not in unfit for each in lines.table.columns if each.name in names)
    return names if names and is_fit else None


def _hides_what_it_reads(part: object, table: Table) -> bool:
    """The user's own SQL may read any column, and a subquery on the lines' table may read other lines."""
    if isinstance(part, sa.ScalarSelect):
        return bool(_names(visitors.iterate(part), table))
    return isinstance(part, Evaluated) or (isinstance(part, sa.ColumnClause) and part.is_literal)


def _names(parts: Iterable[object], table: Table) -> frozenset[str]:
    own = (part for part in parts if isinstance(part, sa.ColumnClause) and part.table is table.sql)
    return frozenset(column.name for column in own)


@remembered
def _basket_columns(lines: Lines) -> frozenset[str]:
    """Return the columns that say which basket a line is in, and who bought that, where and when."""
    model = lines.model
    names: set[str] = set()
    for role in filter(None, [model.basket, model.customer, model.location, model.time]):
        with suppress(InputError):
            names |= _columns_read(lines, [role]) or set()
    return frozenset(names)


def _are_of_baskets(lines: Lines, fields: Iterable[Field]) -> bool:
    names = _columns_read(lines, fields)
    return names is not None and names <= _basket_columns(lines)


@remembered
def _basket_rows(lines: Lines) -> sa.FromClause:
    """Many questions are about baskets, so the lines that are merged for them are kept."""
    query = _grouped(lines, _basket_columns(lines))
    return _once(lines, query, lambda: lines.database.keep(query, "merged_lines", "List the baskets"))


@remembered
def _has_one_row_per_basket(lines: Lines) -> bool:
    basket = lines.value(lines.model.basket)
    if (
        len(_basket_columns(lines)) == 1
        and isinstance(basket.sql, sa.ColumnClause)
        and basket.tables == {lines.table}
    ):
        # The lines were merged by this very column.
        return True
    keys = _select_from(_basket_rows(lines), lines, {"basket": basket})
    query = sa.select(sa.func.count() - fn.count_distinct(keys.subquery("basket_keys").c.basket))
    with lines.database.observer.aside():
        return _once(lines, query, lambda: lines.database.rows(query, "Count the baskets")) == [(0,)]


def _once(lines: Lines, query: Select, work: Callable[[], Value]) -> Value:
    """Do the work once for all lines that give the same query, as those of other items or attributes do."""
    key = lines.database, lines.database.compile(query)
    if key not in lines.memo:
        lines.memo[key] = work()
    found: Value = lines.memo[key]
    return found


def _grouped(lines: Lines, names: Collection[str]) -> Select:
    columns = [lines.table.sql.c[name] for name in sorted(names)]
    return lines.select().add_columns(*columns, sa.func.count().label(_COUNT)).group_by(*columns)


def _select_from(rows: sa.FromClause, lines: Lines, values: dict[str, Field]) -> Select:
    """Select the values with these merged rows in the place of the lines' table."""
    table = lines.table.sql

    def replacement(part: Any, **_: Any) -> Any:
        if isinstance(part, sa.ColumnClause) and part.table is table:
            return rows.c[part.name]
        if part is table:
            return rows
        # Other tables are known by their identity, so they must not be copied.
        return part if isinstance(part, sa.TableClause | sa.AliasedReturnsRows) else None

    source = table if lines.copy else lines.model.scope.joined(values.values())
    query = sa.select(*(each.sql.label(label) for label, each in values.items())).select_from(source)
    adapted: Select = visitors.replacement_traverse(cast(Any, query), {}, cast(Any, replacement))
    return adapted.add_columns(rows.c[_COUNT].label("lines"))
