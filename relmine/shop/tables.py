"""The shop's tables are named here, and any table's columns, key and definition are looked up in the catalog."""

from collections.abc import Mapping
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from relmine.sources.duckdb_file import quoted

BRANCH = "shop"
TABLES = ("customers", "products", "orders", "order_items")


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
        """Spell the name in full, since a temporary table hides a stored one even behind `main.`."""
        return quoted(self.database, "main", self.name)

    def column(self, name: str) -> str | None:
        """Return this table's spelling of a column's name, as DuckDB ignores case in names."""
        return next((column for column in self.types if same_name(column, name)), None)


def same_name(one: str, other: str) -> bool:
    """Compare names as DuckDB does, which ignores the case of ASCII letters only."""
    return one.encode().lower() == other.encode().lower()


def current_database(connection: DuckDBPyConnection) -> str:
    return str(connection.execute("SELECT current_database()").fetchall()[0][0])


def find_table(connection: DuckDBPyConnection, name: str, database: str | None = None) -> Table | None:
    """Find the table or view of this name in the main schema."""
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
    """Tell whether no row meets the condition."""
    return not connection.execute(f"SELECT 1 FROM {table.sql} WHERE {condition} LIMIT 1").fetchall()
