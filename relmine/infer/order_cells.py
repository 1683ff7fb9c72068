"""Many exports give an order's date, customer and status on one of its lines only. They are copied to the others."""

from dataclasses import replace

import numpy as np
import sqlalchemy as sa

from relmine.infer import names
from relmine.infer.fields import Field
from relmine.infer.links import Links
from relmine.infer.names import Role
from relmine.infer.profile import Key
from relmine.infer.scope import Scope
from relmine.infer.vocabulary import LINES, MONEY, NOT_THE_GOODS
from relmine.sources import functions as fn
from relmine.sources.catalog import MOMENTS, NUMBERS, Column, Kind
from relmine.sources.functions import Expression

_SUMS = MONEY | NOT_THE_GOODS - {"cancelled", "canceled"}


def with_order_cells(scope: Scope, key: Key, basket: Field, item: Key, joins: list[str]) -> Scope:
    """Return the scope whose lines all have their order's cells, or the same one if they have them already."""
    table = scope.lines
    blank = [column for column in _given_once(scope, key) if column.name not in item and _describes(column)]
    if not blank or basket.tables != {table}:
        return scope
    cells = (
        _of_the_order(table.sql.c[column.name], column.kind, basket).label(column.name)
        if column in blank
        else table.sql.c[column.name]
        for column in table.columns
    )
    lines = replace(table, keys=(), derived=sa.select(*cells).subquery(table.alias))
    others = [other for other in scope.links.tables if other is not table]
    return Scope(lines, Links(scope.evidence, [lines, *others], joins))


def _given_once(scope: Scope, key: Key) -> list[Column]:
    """Return the columns that are blank on all lines of an order but the one that holds its cells."""
    profile = scope.evidence.profile(scope.lines)
    if not profile.knows(key) or not profile.repeats(*key):
        return []
    baskets = profile.codes(*key)
    has_key = baskets >= 0
    is_larger = np.bincount(baskets[has_key]) > 1
    columns = [column for column in scope.lines.columns if profile.knows([column.name])]
    filled = {column: profile.is_filled(column.name) & has_key for column in columns}
    for column in columns:
        cells = np.bincount(baskets[filled[column]], minlength=len(is_larger))[is_larger]
        if len(cells) > 1 and cells.max() == 1 and cells.mean() >= 0.9 and not _is_of_the_line(column):
            on_later_lines = ~filled[column] & np.isin(baskets, baskets[filled[column]])
            found = [each for each in columns if not (filled[each] & on_later_lines).any()]
            return [each for each in found if filled[each].any() or not profile.is_whole]
    return []


def _is_of_the_line(column: Column) -> bool:
    return names.has(column.name, LINES) or names.mentions(column.name, Role.ITEM)


def _describes(column: Column) -> bool:
    """Tell whether the cell is true of each line. An order's total or postage would be counted many times."""
    name = column.name
    if column.kind in NUMBERS:
        is_flag = names.has(name, "status state test cancelled canceled deleted void voided")
        return not _is_of_the_line(column) and bool(
            names.is_key(name) or names.role_of_column(name) or is_flag
        )
    is_sum = column.kind is Kind.TEXT and not _SUMS.isdisjoint(names.meanings(name)[-1:])
    is_plain = column.kind in MOMENTS | {Kind.TEXT, Kind.BOOLEAN, Kind.CLOCK}
    return is_plain and not is_sum and not _is_of_the_line(column)


def _of_the_order(value: Expression, kind: Kind, basket: Field) -> Expression:
    def greatest(cell: Expression) -> Expression:
        return sa.func.max(cell).over(partition_by=basket.sql)

    if kind is Kind.BOOLEAN:
        return sa.func.coalesce(value, greatest(sa.case((value, 1), (sa.not_(value), 0))) == 1)
    known = sa.func.nullif(fn.as_text(value), "") if kind is Kind.TEXT else value
    return sa.func.coalesce(known, greatest(known))
