"""The `demo` command writes the example shop to a DuckDB file."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from relmine import migrations
from relmine.observer import Observer
from relmine.options.shop import DemoOptions
from relmine.shop.generator import generate
from relmine.shop.ownership import mark_as_demo, refuse_unless_ours
from relmine.shop.tables import BRANCH, TABLES
from relmine.sources.writing import built_beside, opened
from relmine.wording import counted


def build_demo(path: Path, options: DemoOptions, observer: Observer) -> None:
    """Write the example shop to `path`, which must be missing or hold an unchanged example shop."""
    refuse_unless_ours(path)
    observer.stage("Building the example shop")
    with built_beside(path) as draft:
        with opened(draft) as connection:
            migrations.upgrade(connection, BRANCH)
            rows = _fill(connection, options, observer)
            mark_as_demo(connection)
            # Closing would do this too, but would hide a failure such as a full disk.
            connection.execute("CHECKPOINT")
        # A large shop takes long enough for someone to have opened or changed the old one.
        refuse_unless_ours(path)
    observer.say(
        f"Built {path}: {counted(rows['orders'], 'order')} with {counted(rows['order_items'], 'line')}, "
        f"{counted(rows['customers'], 'customer')} and {counted(rows['products'], 'product')}."
    )


def _fill(connection: DuckDBPyConnection, options: DemoOptions, observer: Observer) -> dict[str, int]:
    rows = dict.fromkeys(TABLES, 0)
    for table, chunk in generate(options.orders, options.seed):
        connection.register("chunk", chunk)
        connection.execute(f"INSERT INTO {table} BY NAME SELECT * FROM chunk")
        connection.unregister("chunk")
        rows[table] += len(chunk)
        observer.advance(rows["orders"] / options.orders)
    return rows
