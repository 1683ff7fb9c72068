"""What DuckDB's catalogue says about a table."""

from collections.abc import Mapping
from dataclasses import dataclass

from duckdb import DuckDBPyConnection


def quoted(*names: str) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


@dataclass(frozen=True)
class Table:
    database: str
    name: str
    types: Mapping[str, str]
    key: tuple[str, ...]
    is_view: bool
    definition: str

    @property
    def sql(self) -> str:
        """The name in full, since a temporary table hides a stored one even behind `main.`."""
        return quoted(self.database, "main", self.name)

    def column(self, name: str) -> str | None:
        """This table's spelling of a column, as DuckDB ignores case in names."""
        return next((column for column in self.types if same_name(column, name)), None)


def same_name(one: str, other: str) -> bool:
    """DuckDB folds only ASCII letters, as `bytes.lower` does."""
    return one.encode().lower() == other.encode().lower()


def current_database(connection: DuckDBPyConnection) -> str:
    return str(connection.execute("SELECT current_database()").fetchall()[0][0])


def find_table(connection: DuckDBPyConnection, name: str, database: str | None = None) -> Table | None:
    """The table or view of this name in the main schema."""
    database = database or current_database(connection)
    here = "database_name = $1 AND schema_name = 'main'"
    relations = connection.execute(
        f"SELECT table_name, false, sql FROM duckdb_tables() WHERE {here} UNION ALL "
        f"SELECT view_name, true, sql FROM duckdb_views() WHERE {here} AND NOT internal",
        [database],
    ).fetchall()
    for spelling, is_view, definition in relations:
        if not same_name(spelling, name):
            continue
        its = f"{here} AND table_name = $2"
        types = connection.execute(
            f"SELECT column_name, data_type FROM duckdb_columns() WHERE {its} ORDER BY column_index",
            [database, spelling],
        ).fetchall()
        key = connection.execute(
            "SELECT unnest(constraint_column_names) FROM duckdb_constraints() "
            f"WHERE {its} AND constraint_type = 'PRIMARY KEY'",
            [database, spelling],
        ).fetchall()
        return Table(database, spelling, dict(types), tuple(part for (part,) in key), is_view, definition)
    return None


def is_empty(connection: DuckDBPyConnection, table: Table, condition: str = "true") -> bool:
    """Whether no row meets the condition."""
    return not connection.execute(f"SELECT 1 FROM {table.sql} WHERE {condition} LIMIT 1").fetchall()
