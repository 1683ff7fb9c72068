"""A catalogue may say which of its products are no longer sold: by a flag, a date or a status."""

from dataclasses import replace

import sqlalchemy as sa

from relmine.infer import names, roles
from relmine.infer.fields import Field, as_text
from relmine.infer.scope import Scope
from relmine.sources.catalog import MOMENTS, Kind
from relmine.sources.functions import Expression

_GONE = ("discontinued", "retired", "delisted", "archived", "deleted", "inactive", "obsolete", "disabled")
_ON_SALE = frozenset({"active", "enabled", "published", "sellable"})
_FILLERS = frozenset({"is", "flag", "at", "on", "date", "product", "item"})
_YES = ("1", "true", "t", "yes", "y")
_NO = ("0", "false", "f", "no", "n")


def retired_mark(scope: Scope, product: Field) -> Field | None:
    """Return a field that is 1 where any such column of the products' table says so."""
    fields = [
        scope.field(table, column) for table in roles.catalogues(scope, product) for column in table.columns
    ]
    tests = {field: test for field in fields if (test := _says_retired(field)) is not None}
    if not tests:
        return None
    tables = frozenset().union(*(field.tables for field in tests))
    mark = sa.case((sa.or_(*tests.values()), 1), else_=0)
    return replace(next(iter(tests)), sql=mark, kind=Kind.INTEGER, tables=tables)


def _says_retired(field: Field) -> Expression | None:
    words = set(names.words(field.name)) - _FILLERS
    if len(words) != 1:
        return None
    [word] = words
    if field.kind in MOMENTS:
        return field.sql.is_not(None) if word in _GONE else None
    if field.kind not in (Kind.BOOLEAN, Kind.INTEGER, Kind.TEXT):
        return None
    meaning = _YES if word in _GONE else _NO if word in _ON_SALE else _GONE if word == "status" else None
    return None if meaning is None else sa.func.lower(as_text(field).sql).in_(meaning)
