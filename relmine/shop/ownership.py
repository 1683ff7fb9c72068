"""A checksum tells an untouched example shop, which may be overwritten, from every other file."""

import hashlib
from pathlib import Path

from duckdb import DuckDBPyConnection

from relmine.errors import InputError, RelmineError
from relmine.shop.tables import TABLES, find_table
from relmine.sources.writing import opened, refuse_pending_log

_MARK = "Made by relmine demo. Checksum: "
_MARKED_TABLE = "orders"
_NOT_OURS = "exists, and relmine demo did not make it"

# Everything that a user can add to a database besides rows. The mark cannot be part of its own checksum.
_CONTENTS = f"""
SELECT entry FROM (
    SELECT database_name, [schema_name, comment] AS entry FROM duckdb_schemas()
    UNION ALL SELECT database_name, [sql, if(table_name = '{_MARKED_TABLE}', NULL, comment)]
        FROM duckdb_tables()
    UNION ALL SELECT database_name, [column_name, comment] FROM duckdb_columns() WHERE NOT internal
    UNION ALL SELECT database_name, [sql] FROM duckdb_views() WHERE NOT internal
    UNION ALL SELECT database_name, [sql] FROM duckdb_indexes()
    UNION ALL SELECT database_name, [sql] FROM duckdb_sequences()
    UNION ALL SELECT database_name, [type_name] FROM duckdb_types() WHERE NOT internal
    UNION ALL SELECT database_name, [function_name] FROM duckdb_functions() WHERE NOT internal
)
WHERE database_name = current_database()
ORDER BY entry
"""


def mark_as_demo(connection: DuckDBPyConnection) -> None:
    connection.execute(f"COMMENT ON TABLE {_MARKED_TABLE} IS '{_MARK}{_checksum(connection)}'")


def is_unchanged_demo(connection: DuckDBPyConnection) -> bool:
    """Tell whether the database is an example shop that still matches its checksum."""
    return _objection(connection) is None


def refuse_unless_ours(path: Path) -> None:
    """Raise unless the file is missing, or is an unchanged example shop that nobody has open."""
    refuse_pending_log(path)
    if not path.exists():
        return
    try:
        with opened(path, read_only=True) as connection:
            objection = _objection(connection)
    except InputError:
        objection = _NOT_OURS
    if objection:
        raise InputError(f"{path} {objection}.\nName another file, or delete this one.")
    # Only a writer's lock reveals readers in other processes. It is taken on no file but our own.
    with opened(path) as connection:
        if connection.execute("FROM duckdb_connection_count()").fetchall()[0][0] > 1:
            raise RelmineError(
                f"{path} is open in this program.\nClose that connection, or name another file."
            )


def _objection(connection: DuckDBPyConnection) -> str | None:
    marks = connection.execute(
        "SELECT comment FROM duckdb_tables() WHERE database_name = current_database() "
        "AND table_name = ? AND starts_with(comment, ?)",
        [_MARKED_TABLE, _MARK],
    ).fetchall()
    if not marks:
        return _NOT_OURS
    if marks != [(_MARK + _checksum(connection),)]:
        return "has changed since relmine demo made it"
    return None


def _checksum(connection: DuckDBPyConnection) -> str:
    contents = connection.execute(_CONTENTS).fetchall()
    for name in TABLES:
        if table := find_table(connection, name):
            rows = f"SELECT count(*), sum(hash(*COLUMNS(*))) FROM {table.sql}"
            contents += connection.execute(rows).fetchall()
    return hashlib.sha256(repr(contents).encode()).hexdigest()[:32]
