import duckdb
import pytest


@pytest.fixture(scope="session")
def sql():
    """Runs SQL on a file with plain DuckDB, and gives the last statement's rows."""

    def run(path, statements):
        with duckdb.connect(path) as connection:
            return connection.execute(statements).fetchall()

    return run


@pytest.fixture
def shop(tmp_path):
    """Where a test's database goes, in a folder of its own so that litter shows."""
    (tmp_path / "databases").mkdir()
    return tmp_path / "databases" / "shop.duckdb"
