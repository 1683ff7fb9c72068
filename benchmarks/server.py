"""The same commands on PostgreSQL, among unrelated tables, and on a DuckDB file."""

import io

import duckdb
from pyarrow import csv

from benchmarks.inputs import data, shop_file
from benchmarks.startup import RELMINE, best_times
from benchmarks.timing import heading, row
from tests import servers

_UNRELATED = [f"CREATE TABLE other_{n} (id int PRIMARY KEY, customer_id int, note text)" for n in range(300)]


def run(options):
    heading("Command", "PostgreSQL", "DuckDB", "Ratio")
    journey = _journey_file(options.cache)
    shops = {
        "demo shop": shop_file(options.cache, 50_000),
        "2.5 million lines": shop_file(options.cache, 500_000),
        "Complete Journey": journey,
    }
    with servers.postgresql() as server:
        for name, path in shops.items():
            if options.only in name:
                url = server.reader_url(_copied(path, server))
                _compare(f"discover, {name}", *([RELMINE, "discover", source] for source in (url, path)))
        if options.only in "offers":
            offers = [RELMINE, "recommend", journey, "--each", "product", "--into-table", "offers", "--into"]
            url = server.new_database().url.set(drivername="postgresql").render_as_string()
            into_file = [*offers, options.cache / "offers.duckdb"]
            _compare(
                "offers for all of Complete Journey's products, written there", [*offers, url], into_file
            )


def _compare(name, on_server, on_file):
    remote, local = best_times([on_server, on_file])
    row(name, f"{remote:.1f} s", f"{local:.1f} s", f"{remote / local:.2f}×")


def _journey_file(cache):
    path = cache / "journey.duckdb"
    with duckdb.connect(path) as database:
        for file in (data() / "completejourney").glob("*.parquet"):
            database.execute(f"CREATE TABLE IF NOT EXISTS {file.stem} AS FROM '{file}'")
    return path


def _copied(path, server):
    admin = server.new_database()
    with duckdb.connect(path, read_only=True) as source, admin.connect() as target:
        for (name,) in source.sql("SHOW TABLES").fetchall():
            rows = source.table(name)
            types = (str(each).replace("DOUBLE", "FLOAT") for each in rows.types)
            columns = ", ".join(map(" ".join, zip(rows.columns, types, strict=True)))
            target.exec_driver_sql(f"CREATE TABLE {name} ({columns})")
            text = io.BytesIO()
            csv.write_csv(rows.to_arrow_table(), text)
            with target.connection.cursor().copy(f"COPY {name} FROM STDIN (FORMAT csv, HEADER)") as copy:
                copy.write(text.getvalue())
    servers.execute(admin, *_UNRELATED, "VACUUM ANALYZE")
    return admin
