"""What is particular to Spark. The tests that take `databases` run on it too."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from pyarrow import parquet

import relmine
from relmine.mining.spark import cluster, counter
from tests.servers import free_port
from tests.support import run, singles, table

pytestmark = pytest.mark.spark
classic = pytest.mark.parametrize("databases", ["spark"], indirect=True)


def test_a_url_reaches_the_catalog_from_the_shell_and_from_a_job(spark, small_shop, tmp_path):
    spark.session.sql("CREATE DATABASE shop")
    for name, rows in small_shop.items():
        parquet.write_table(rows, tmp_path / f"{name}.parquet")
        spark.session.read.parquet(str(tmp_path / f"{name}.parquet")).write.saveAsTable(f"shop.{name}")
    done = run("inspect", spark.url, "--table", "shop.order_items", "--format", "json")
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)["info"]
    assert found["sizes"] == relmine.connect(small_shop).inspect().info.sizes
    (tmp_path / "job.toml").write_text(f"""
        name = "lake"\nsource = "{spark.url}"\nstore = "runs.duckdb"\nwindow = "6 months"
        [model]\ntable = "shop.order_items"\n[[steps]]\ncommand = "rules"\nmax_length = 2""")
    for day in ("2025-07-01", "2026-01-01"):
        changes = relmine.run(tmp_path / "job.toml", as_of=day)
    assert (len(changes), "Compared" in changes.info.notes[0]) == (0, True)


@classic
def test_many_parts_are_added_up_on_the_executors_and_nothing_is_left_behind(
    databases, small_shop, monkeypatch
):
    monkeypatch.setattr(cluster, "_ROWS_PER_PART", 1500)
    monkeypatch.setattr(cluster, "_MOST_ANSWERS", 2)
    session = databases.holding(small_shop)
    assert list(relmine.connect(session).itemsets(min_count=5)) == list(
        relmine.connect(small_shop).itemsets(min_count=5)
    )
    assert len(session.catalog.listTables()) == 4
    assert session._jsparkSession.sharedState().cacheManager().isEmpty()


@classic
def test_an_instant_is_read_in_utc_and_not_in_the_sessions_zone(databases):
    session = databases.holding(
        {"lines": table("order_id item sold_at", (1, "tea", datetime(2025, 1, 3, 23, tzinfo=UTC)))}
    )
    assert singles(relmine.connect(session, attributes=["weekday", "hour"])) == {
        "weekday=Friday": 1,
        "hour=23": 1,
        "tea": 1,
    }


@classic
def test_executors_with_another_version_count_in_sql_or_say_so(databases, monkeypatch):
    monkeypatch.setattr(counter, "__version__", "0")
    session = databases.holding({"lines": table("order_id item", (1, "tea"))})
    assert relmine.connect(session).itemsets().info.engine == "sql"
    with pytest.raises(relmine.RelmineError, match="engine='sql'"):
        relmine.connect(session, engine="bitmap").itemsets()


def test_a_closed_port_is_a_short_error_without_the_token():
    failed = run("rules", f"sc://127.0.0.1:{free_port()}/;token=hunter2")
    assert (failed.returncode, failed.stderr.count("\n"), "hunter2" in failed.stderr) == (1, 1, False)


def test_losing_an_executor_mid_run_does_not_change_the_answer(demo_shop, tmp_path):
    command = [sys.executable, "-m", "tests.spark.losing_an_executor", demo_shop, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2], timeout=900)
    assert done.stdout.splitlines()[-2:] == ["executors killed: 1", "same answer: True"], done.stderr[-2000:]
