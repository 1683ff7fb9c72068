"""A shop file from an earlier release is brought up to date before it is written to."""

from duckdb import DuckDBPyConnection

from relmine import migrations
from relmine.shop.ownership import is_unchanged_demo, mark_as_demo
from relmine.shop.tables import BRANCH


def upgrade_shop(connection: DuckDBPyConnection) -> None:
    """Apply the shop's pending migrations. An example shop that was unchanged still counts as unchanged."""
    migrations.refuse_newer(connection)
    if migrations.is_current(connection, BRANCH):
        return
    # The checksum covers the schema, so it has to be checked before a migration and renewed after it.
    was_unchanged_demo = is_unchanged_demo(connection)
    migrations.upgrade(connection, BRANCH)
    if was_unchanged_demo:
        mark_as_demo(connection)
