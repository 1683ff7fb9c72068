"""A whole catalog comes in two statements, where reflection would send some for each schema or table."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from relmine.sources.catalog import Column, ForeignKey, Table
from relmine.sources.servers.kinds import column_of

Place = tuple[str | None, str]


def tables_of(columns: Iterable[Any], key_parts: Iterable[Any], dialect: str) -> list[Table]:
    """Assemble tables from the rows of two listings, in which the default schema is None.

    A column is its schema, table, whether that is a view, name and type. A part of a key is its schema, table,
    key and column, then the schema, table and column that it points at, if any. Primary keys come first.
    """
    described: dict[tuple[Place, bool], list[Column]] = defaultdict(list)
    for schema, table, is_view, name, type_name in columns:
        described[(schema, table), bool(is_view)].append(column_of(name, type_name, dialect))
    parts: dict[tuple[Place, Any, Place], list[tuple[str, str]]] = defaultdict(list)
    for schema, table, key, name, parent_schema, parent, target in key_parts:
        parts[(schema, table), key, (parent_schema, parent)].append((name, target))
    keys: dict[Place, list[tuple[str, ...]]] = defaultdict(list)
    foreign_keys: dict[Place, list[ForeignKey]] = defaultdict(list)
    for (place, _, (parent_schema, parent)), pairs in parts.items():
        names, targets = zip(*pairs, strict=True)
        if parent:
            foreign_keys[place].append(ForeignKey(names, parent, parent_schema, targets))
        else:
            keys[place].append(names)
    return [
        Table(place[1], tuple(found), place[0], tuple(keys[place]), tuple(foreign_keys[place]), is_view)
        for (place, is_view), found in described.items()
    ]
