"""The `init` command creates the Customers/Orders/Products schema."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from duckdb import DuckDBPyConnection

from relmine import migrations
from relmine.errors import InputError
from relmine.shop.tables import BRANCH, TABLES, Table, find_table
from relmine.shop.upgrading import upgrade_shop
from relmine.sources.duckdb_file import open_duckdb
from relmine.sources.writing import opened_or_created
from relmine.wording import listed


def init(path: Path) -> None:
    """Give a new or existing DuckDB file the shop's tables, or bring them up to date."""
    with opened_or_created(path) as connection:
        connection.begin()
        if not migrations.has_branch(connection, BRANCH):
            _refuse_foreign_tables(connection, path)
        upgrade_shop(connection)
        for name in TABLES:
            # Alembic does not notice a table that was dropped after its migration ran.
            if not find_table(connection, name):
                connection.execute(_blueprints()[name].definition)
        connection.commit()


def blueprint(connection: DuckDBPyConnection, name: str) -> Table | None:
    """Return the table as `init` makes it, or None unless it is a shop table in a database that `init` set up."""
    if name.lower() in TABLES and migrations.has_branch(connection, BRANCH):
        return _blueprints()[name.lower()]
    return None


@cache
def _blueprints() -> Mapping[str, Table]:
    """Read the tables from a migrated database, so that the migrations stay the only definition of the schema."""
    with open_duckdb() as scratch:
        migrations.upgrade(scratch, BRANCH)
        return {name: table for name in TABLES if (table := find_table(scratch, name))}


def _refuse_foreign_tables(connection: DuckDBPyConnection, path: Path) -> None:
    if taken := [table.name for name in TABLES if (table := find_table(connection, name))]:
        raise InputError(
            f"{path} already has its own {listed(taken)}, which init would have to replace.\n"
            "Mine the file as it is, which needs no init, or name a new file."
        )
