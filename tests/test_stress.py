"""Huge inputs, damaged files, interruptions and threads give a right answer or one of our own errors."""

import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

import relmine
from relmine.output.console import Console
from tests.databases import Databases
from tests.support import counts, run, singles


def test_a_basket_of_100_000_items():
    huge = pa.table({"order_id": np.zeros(100_000, int), "item": np.arange(100_000)})
    with pytest.raises(relmine.BudgetError, match=r"max.length.1\b"):
        relmine.connect(huge).itemsets()
    usual = pa.table({"order_id": np.arange(2000) // 2 + 1, "item": np.arange(2000) % 2})
    shop = relmine.connect(pa.concat_tables([huge, usual]))
    assert counts(shop.itemsets())[frozenset("01")] == 1001
    assert len(shop.discover()) == len(shop.rules(min_lift=2)) == 0


@pytest.mark.slow
def test_a_million_items_and_an_attribute_with_a_million_values():
    database = duckdb.connect()
    database.execute("""
        CREATE TABLE lines AS SELECT n AS order_id, unnest(['rare ' || n, 'tea', 'jam'][: 1 + 2 * (n % 50 = 0)::INT]) AS item,
        'v' || n AS voucher FROM range(1_000_000) t(n)""")
    assert set(singles(relmine.connect(database, where="order_id < 2"))) == {"rare 0", "rare 1", "tea", "jam"}
    assert [row["count"] for row in relmine.connect(database, attributes=["voucher"]).rules()] == [
        20_000,
        20_000,
    ]


@pytest.mark.parametrize("suffix", ["duckdb", "sqlite", "parquet", "csv", "csv.gz", "xlsx", "jsonl", "dat"])
def test_binary_files_are_refused(suffix, tmp_path):
    (path := tmp_path / f"lines.{suffix}").write_bytes(random.Random(0).randbytes(5000))
    with pytest.raises(relmine.InputError, match="lines"):
        relmine.connect(path).rules()


@pytest.mark.parametrize("kind", ["duckdb", "sqlite", "parquet"])
@pytest.mark.parametrize("share", [0, 0.001, 0.6])
def test_truncated_files_are_refused(kind, share, small_shop, tmp_path):
    path = tmp_path / "lines.parquet"
    parquet.write_table(small_shop["order_items"], path)
    path = path if kind == "parquet" else Databases(kind, tmp_path).holding(small_shop)
    os.truncate(path, int(os.path.getsize(path) * share))  # noqa: PTH202
    with pytest.raises(relmine.RelmineError):
        relmine.connect(path, attributes=["age"]).rules()


def test_a_read_only_folder_and_an_unwritable_kernel_cache(fixtures, tmp_path):
    """Root may write anywhere, so the cache's places are files."""
    home = tmp_path / "install"
    shutil.copytree(relmine.__path__[0], home / "relmine", ignore=shutil.ignore_patterns("__pycache__"))
    for package in home.rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    (blocked := tmp_path / "blocked").touch()
    (folder := tmp_path / "data").mkdir()
    shutil.copy(fixtures / "breakfast.csv", folder)
    folder.chmod(0o555)
    places = {
        "HOME": str(blocked),
        "XDG_CACHE_HOME": str(blocked),
        "NUMBA_CACHE_DIR": str(blocked),
        "PYTHONPATH": str(home),
    }
    done = run(
        "itemsets", folder, "--engine", "bitmap", "--max-length", 1, env=os.environ | places, cwd=folder
    )
    assert ("Bread" in done.stdout, "Compiling" in done.stderr) == (True, True)
    assert [path.name for path in folder.iterdir()] == ["breakfast.csv"]


def test_ctrl_c_at_any_stage_leaves_nothing_behind(small_shop, tmp_path, monkeypatch):
    database, stages = duckdb.connect(), []
    for name, rows in small_shop.items():
        database.from_arrow(rows).create(name)
    shop = relmine.connect(database, attributes=["age"], engine="bitmap")
    monkeypatch.setattr(Console, "stage", lambda _, name: stages.append(name))
    expected = list(shop.discover(min_count=15))
    for stage in dict.fromkeys(stages):

        def interrupt(_, name, stage=stage):
            if name == stage:
                raise KeyboardInterrupt

        monkeypatch.setattr(Console, "stage", interrupt)
        with pytest.raises(KeyboardInterrupt):
            shop.discover(min_count=15, output=tmp_path / "out.csv")
    monkeypatch.undo()
    assert (list(tmp_path.iterdir()), len(database.sql("SHOW TABLES").fetchall())) == ([], 4)
    assert list(shop.discover(min_count=15)) == expected


def test_calls_from_several_threads(demo_shop):
    with duckdb.connect(demo_shop, read_only=True) as connection:
        shops = [relmine.connect(source, attributes=["age"]) for source in (demo_shop, connection)]
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(lambda shop: list(shop.rules(min_count=100)), shops * 4))
    assert found[0] and all(rules == found[0] for rules in found)
