import duckdb
import numpy as np
import pandas as pd
import pytest

JOB = """
name = "nightly"
source = "shop.duckdb"
store = "runs.duckdb"
{top}
[[steps]]
command = "rules"
min_support = 0.01
min_confidence = 0.25
output = "rules.csv"
"""
KILLER = """
import importlib, os, sys
from relmine.cli import main
module, name, after, number = sys.argv.pop(1).split()
owner = importlib.import_module(f"relmine.{module}")
*path, name = name.split(".")
owner = getattr(owner, path[0]) if path else owner
original = getattr(owner, name)
def killing(*arguments, **keywords):
    result = original(*arguments, **keywords) if after == "after" else None
    os.kill(os.getpid(), int(number))
    return result
setattr(owner, name, killing)
main()
"""


def shop_lines(seed, days, links=lambda day: {}, per_day=150, first_day=0):
    """`links(day)` gives the chance that one product brings another along."""
    chance, frames = np.random.default_rng(seed), []
    for day in range(first_day, first_day + days):
        held = chance.random((per_day, 24)) < 0.3 / (1 + np.arange(24) / 6)
        for (cause, effect), share in links(day).items():
            held[:, effect] |= held[:, cause] & (chance.random(per_day) < share)
        order, item = np.nonzero(held)
        customer = chance.integers(2000, size=per_day)[order]
        frames.append(
            pd.DataFrame(
                {"order_id": day * per_day + order, "customer_id": customer, "day": day, "item": item}
            )
        )
    lines = pd.concat(frames)
    sold_at = pd.Timestamp("2025-01-01 12:00") + pd.to_timedelta(lines.pop("day"), "D")
    return lines.assign(
        sold_at=sold_at, item="p" + lines["item"].astype(str), income=lines["customer_id"] * 10
    )


class Folder:
    def __init__(self, path):
        self.path, self.job, self.store = path, path / "job.toml", path / "runs.duckdb"

    def holds(self, lines):
        with duckdb.connect(self.path / "shop.duckdb") as shop:
            shop.execute("DROP TABLE IF EXISTS lines")
            shop.from_df(lines).create("lines")

    def runs(self, top='window = "30 days"', more=""):
        self.job.write_text(JOB.format(top=top) + more)
        return self.job

    def query(self, sql):
        with duckdb.connect(self.store, read_only=True) as store:
            return store.execute(sql).fetchall()


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
