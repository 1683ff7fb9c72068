"""Each folder here is one branch of Alembic migrations, and a database may hold any of them."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from relmine.deferred import deferred
from relmine.errors import InputError

alembic_command = deferred("alembic.command")
alembic_config = deferred("alembic.config")
duckdb_dialect = deferred("relmine.sources.duckdb_dialect")

# Outside `main`, so that it is neither taken for data nor confused with the user's own Alembic history.
VERSION_SCHEMA = "relmine_meta"


def upgrade(connection: DuckDBPyConnection, branch: str) -> None:
    """Bring one branch up to date, inside whatever transaction `connection` has open."""
    refuse_newer(connection)
    if is_current(connection, branch):
        return
    home = Path(__file__).parent
    branches = sorted({str(script.parent) for script in home.glob("*/*.py")})
    config = alembic_config.Config()
    config.set_main_option("path_separator", "newline")
    # Alembic reads % in a setting as the start of a substitution.
    config.set_main_option("script_location", str(home).replace("%", "%%"))
    config.set_main_option("version_locations", "\n".join(branches).replace("%", "%%"))

    connection.execute(f"CREATE SCHEMA IF NOT EXISTS {VERSION_SCHEMA}")
    with duckdb_dialect.engine_on(connection).connect() as borrowed:
        config.attributes["connection"] = borrowed
        alembic_command.upgrade(config, f"{branch}@head")


def refuse_newer(connection: DuckDBPyConnection) -> None:
    if unknown := revisions(connection) - _known():
        raise InputError(
            f"the database has schema revision {min(unknown)}, which this relmine does not know.\n"
            "Upgrade relmine."
        )


def revisions(connection: DuckDBPyConnection) -> set[str]:
    """Return the revision that each of the database's branches has reached, such as `shop_0001`."""
    versioned = connection.execute(
        "SELECT 1 FROM duckdb_tables() WHERE database_name = current_database() "
        f"AND schema_name = '{VERSION_SCHEMA}' AND table_name = 'alembic_version'"
    ).fetchall()
    if not versioned:
        return set()
    rows = connection.execute(f"SELECT version_num FROM {VERSION_SCHEMA}.alembic_version").fetchall()
    return {revision for (revision,) in rows}


def has_branch(connection: DuckDBPyConnection, branch: str) -> bool:
    """Tell whether the database holds this branch. Revisions are named `<branch>_<number>`."""
    return any(revision.rpartition("_")[0] == branch for revision in revisions(connection))


def is_current(connection: DuckDBPyConnection, branch: str) -> bool:
    """Tell whether the database has reached this branch's latest revision."""
    return max(name for name in _known() if name.startswith(branch)) in revisions(connection)


def _known() -> set[str]:
    """List the revisions by their file names, which spares importing Alembic: `shop/0001_….py` is `shop_0001`."""
    return {f"{script.parent.name}_{script.name[:4]}" for script in Path(__file__).parent.glob("*/[0-9]*.py")}
