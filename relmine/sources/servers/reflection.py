"""A server's tables, columns and keys are read through SQLAlchemy's reflection."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.reflection import ObjectKind

from relmine.sources.catalog import ForeignKey, Table
from relmine.sources.servers.kinds import column_of
from relmine.sources.servers.listing import tables_of

# These have no keys, and their dialects send several statements for each table.
_LISTED_AT_ONCE = ("clickhouse", "trino")
_COLUMNS = sa.text("""
SELECT table_name, column_name, data_type FROM information_schema.columns
WHERE table_schema = :schema ORDER BY table_name, ordinal_position
""")


def reflect(
    connection: sa.Connection, dialect: str, schema: str | None, names: Sequence[str] | None = None
) -> list[Table]:
    """Describe the tables and views of a schema, or of the default schema if it is None."""
    inspector = sa.inspect(connection)
    views = inspector.get_view_names(schema)
    if dialect in _LISTED_AT_ONCE:
        listed = connection.execute(_COLUMNS, {"schema": schema or inspector.default_schema_name})
        rows = ((schema, table, table in views, name, type_name) for table, name, type_name in listed)
        return tables_of(rows, (), dialect)

    def asked(question: Callable[..., Any]) -> dict[Any, Any]:
        try:
            with warnings.catch_warnings():
                # It warns of types that it does not know, which do no harm here.
                warnings.simplefilter("ignore", sa.exc.SAWarning)
                return dict(question(schema=schema, filter_names=names, kind=ObjectKind.ANY))
        except NotImplementedError:
            # Most warehouses have no keys.
            return {}

    columns = asked(inspector.get_multi_columns)
    primary = asked(inspector.get_multi_pk_constraint)
    unique = asked(inspector.get_multi_unique_constraints)
    foreign = asked(inspector.get_multi_foreign_keys)

    def keys(table: Any) -> tuple[tuple[str, ...], ...]:
        found = [(primary.get(table) or {}).get("constrained_columns")]
        found += [key["column_names"] for key in unique.get(table, ())]
        return tuple(tuple(key) for key in found if key)

    def foreign_key(key: Any) -> ForeignKey:
        home = key["referred_schema"] if key["referred_schema"] != inspector.default_schema_name else None
        return ForeignKey(
            tuple(key["constrained_columns"]), key["referred_table"], home, tuple(key["referred_columns"])
        )

    return [
        Table(
            table[1],
            tuple(column_of(each["name"], _name(each["type"], connection), dialect) for each in found),
            schema,
            keys(table),
            tuple(map(foreign_key, foreign.get(table, ()))),
            is_view=table[1] in views,
        )
        for table, found in sorted(columns.items(), key=lambda each: each[0][1])
        if found
    ]


def _name(type_: Any, connection: sa.Connection) -> str:
    try:
        return str(type_.compile(connection.dialect))
    except sa.exc.CompileError:
        return ""
