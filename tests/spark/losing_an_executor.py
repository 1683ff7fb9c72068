"""Mines on two executor processes and kills one before level 3. It needs a Spark context, so a process, of its own."""

import os
import signal
import sys
from pathlib import Path

import duckdb
import pyspark

import relmine
from relmine.output.console import Console
from tests import servers

shop, folder = Path(sys.argv[1]), Path(sys.argv[2])
killed = []


def parent_of(process):
    return int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])


def kill_one_of_ours(_, stage):
    """The executor that runs a task is the grandparent of the task's Python worker."""
    if stage.startswith("Level 3") and not killed:
        [daemon] = server.session.sparkContext.parallelize([0], 1).map(lambda _: os.getppid()).collect()
        killed.append(parent_of(daemon))
        assert b"CoarseGrainedExecutorBackend" in Path(f"/proc/{killed[0]}/cmdline").read_bytes()
        os.kill(killed[0], signal.SIGKILL)


# A worker keeps its executors' files under Spark's home, which is inside the environment.
(home := folder / "home").mkdir()
for name in ("bin", "jars", "python"):
    (home / name).symlink_to(Path(pyspark.__file__).parent / name)
os.environ |= {"SPARK_HOME": str(home), "SPARK_SCALA_VERSION": "2.13"}
with duckdb.connect(shop, read_only=True) as database:
    database.table("order_items").write_parquet(str(folder / "lines.parquet"))
expected = list(relmine.connect(folder / "lines.parquet").itemsets(min_count=20))
with servers.spark("local-cluster[2,1,1024]", folder) as server:
    server.session.read.parquet(str(folder / "lines.parquet")).createTempView("lines")
    Console.stage = kill_one_of_ours
    found = list(relmine.connect(server.session, engine="bitmap").itemsets(min_count=20))
print(f"executors killed: {len(killed)}\nsame answer: {found == expected != []}")
