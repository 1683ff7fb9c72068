"""A server's tables, columns and keys are read through SQLAlchemy's reflection."""

import warnings
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.reflection import ObjectKind

from relmine.sources.catalog import Column, ForeignKey, Kind, Table


def reflect(connection: sa.Connection, schema: str | None, names: Sequence[str] | None = None) -> list[Table]:
    """Describe the tables and views of a schema, or of the default schema if it is None."""
    inspector = sa.inspect(connection)
    wanted: dict[str, Any] = {"schema": schema, "filter_names": names, "kind": ObjectKind.ANY}
    with warnings.catch_warnings():
        # It warns of types that it does not know, which do no harm here.
        warnings.simplefilter("ignore", sa.exc.SAWarning)
        columns = inspector.get_multi_columns(**wanted)
        primary = inspector.get_multi_pk_constraint(**wanted)
        unique = inspector.get_multi_unique_constraints(**wanted)
        foreign = inspector.get_multi_foreign_keys(**wanted)
    views = inspector.get_view_names(schema)

    def keys(table: Any) -> tuple[tuple[str, ...], ...]:
        found = [primary[table]["constrained_columns"], *(key["column_names"] for key in unique[table])]
        return tuple(tuple(key) for key in found if key)

    def foreign_key(key: Any) -> ForeignKey:
        home = key["referred_schema"] if key["referred_schema"] != inspector.default_schema_name else None
        return ForeignKey(
            tuple(key["constrained_columns"]), key["referred_table"], home, tuple(key["referred_columns"])
        )

    return [
        Table(
            table[1],
            tuple(Column(column["name"], _kind(column["type"])) for column in found),
            schema,
            keys(table),
            tuple(map(foreign_key, foreign[table])),
            is_view=table[1] in views,
        )
        for table, found in sorted(columns.items())
        if found
    ]


def _kind(type_: Any) -> Kind:
    type_ = getattr(type_, "data_type", type_)
    if isinstance(type_, sa.DateTime):
        # MySQL stores a TIMESTAMP as an instant, and shows it in the session's zone.
        is_instant = type(type_).__module__.endswith("mysql.types") and isinstance(type_, sa.TIMESTAMP)
        return Kind.ZONED if type_.timezone or is_instant else Kind.TIMESTAMP
    kinds = {
        sa.Boolean: Kind.BOOLEAN,
        sa.Integer: Kind.INTEGER,
        sa.Float: Kind.FLOAT,
        sa.Numeric: Kind.DECIMAL,
        sa.String: Kind.TEXT,
        sa.Date: Kind.DATE,
        sa.Time: Kind.CLOCK,
        sa.ARRAY: Kind.LIST,
    }
    return next((kind for base, kind in kinds.items() if isinstance(type_, base)), Kind.OTHER)
