"""relmine beside MLlib's FPGrowth on one Spark master, from a Parquet table of lines to collected itemsets."""

import math
import multiprocessing
import tempfile
import time
from pathlib import Path

import duckdb

import relmine
from benchmarks.contenders import digest
from benchmarks.inputs import lines_file, shop_file
from benchmarks.timing import heading, peak_bytes, row
from tests import servers

SHOP_LINES = "SELECT order_id AS basket, name AS item FROM order_items JOIN products USING (product_id)"
SHOP_SUPPORT = 0.0002


def run(options):
    tables = {
        "Complete Journey by category": (lines_file(options.cache, "categories"), "FROM lines", 0.001),
        "shop, 2 million lines": (shop_file(options.cache, 400_000), SHOP_LINES, SHOP_SUPPORT),
        "shop, 20 million lines": (shop_file(options.cache, 4_020_000), SHOP_LINES, SHOP_SUPPORT),
    }
    heading("Workload", "Support", "Itemsets", "relmine", "MLlib", "Ratio", "relmine's driver, peak memory")
    with (
        tempfile.TemporaryDirectory() as folder,
        servers.spark(
            "local[2]", folder, **{"spark.driver.memory": "12g", "spark.driver.extraJavaOptions": ""}
        ) as server,
    ):
        spark = server.session
        for name, (path, query, support) in (each for each in tables.items() if options.only in each[0]):
            with duckdb.connect(path, read_only=True) as database:
                database.sql(query).write_parquet(file := f"{folder}/{path.stem}.parquet")
            spark.read.parquet(file).createOrReplaceTempView("lines")
            ours, found = _best(
                lambda support=support: relmine.connect(spark).itemsets(min_support=support).to_arrow()
            )
            theirs, other = (
                (math.inf, None) if options.alone else _best(lambda support=support: _mllib(spark, support))
            )
            if other and digest(other["items"], other["freq"]) != digest(found["items"], found["count"]):
                raise SystemExit(f"{name}: the answers differ")
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                peak = pool.apply(_driver_peak, (server.url, file, support))
            row(
                name,
                f"{support:.2%}",
                f"{len(found):,}",
                f"{ours:.1f} s",
                f"{theirs:.1f} s",
                f"{theirs / ours:.1f}×",
                f"{peak / 2**20:.0f} MiB",
            )


def _best(work):
    """Of two runs, since the first warms the JVM up; of one, where that takes minutes."""
    times = []
    while len(times) < 2 and sum(times) < 180:
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result


def _mllib(spark, support):
    from pyspark.ml.fpm import FPGrowth

    baskets = spark.sql("SELECT collect_set(item) AS items FROM lines GROUP BY basket").persist()
    found = FPGrowth(minSupport=support, numPartitions=8).fit(baskets).freqItemsets.toArrow()
    baskets.unpersist(blocking=True)
    return found


def _driver_peak(url, file, support):
    """Through Spark Connect the driver is a process of its own, with no executor inside it."""
    session = servers.Spark(None, url).new_session(remote=True)
    session.read.parquet(str(Path(file))).createTempView("lines")
    relmine.connect(session).itemsets(min_support=support)
    return peak_bytes()
