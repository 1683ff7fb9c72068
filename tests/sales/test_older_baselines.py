"""A job whose baseline counted every line raises no alert when it starts to leave some out."""

import random
from datetime import datetime, timedelta

import duckdb
import pytest
from pyarrow import parquet

import relmine
from tests.support import table

JOB = """
name = "nightly"
source = "lines.parquet"
store = "runs.duckdb"
window = "30 days"

[[steps]]
command = "rules"
min_count = 20
min_confidence = 0.5
"""


def steady_shop():
    chance = random.Random(2)
    kinds = [(["sofa", "Postage"], "paid"), (["tea", "jam"], "paid"), (["sample a", "sample b"], "test")]
    rows = []
    for order in range(3000):
        extra, status = chance.choice([*kinds, *[([], "paid")] * 6])
        held = chance.sample([f"thing {n}" for n in range(20)], chance.randint(1, 6)) + extra
        time = datetime(2025, 1, 1, 12) + timedelta(days=order // 50)
        rows += [(order, name, status, time) for name in held]
    return table("order_id product status ordered_at", *rows)


def test_the_changed_defaults_are_no_change_in_the_shop(tmp_path):
    parquet.write_table(steady_shop(), tmp_path / "lines.parquet")
    job = tmp_path / "job.toml"
    job.write_text(JOB)
    with pytest.MonkeyPatch.context() as older:
        older.setattr("relmine.infer.rehearsal.of_sales", lambda model: model)
        relmine.run(job, as_of="2025-01-31")
    with duckdb.connect(tmp_path / "runs.duckdb") as store:
        # The release that counted every line kept no record of the data's health either.
        store.execute("UPDATE steps SET health = NULL")
    relmine.run(job, as_of="2025-03-02")
    with duckdb.connect(tmp_path / "runs.duckdb", read_only=True) as store:
        compared = dict(store.execute("SELECT rule, change FROM comparisons").fetchall())
    assert {"tea → jam", "sample a → sample b"} <= compared.keys()
    assert "sofa → Postage" not in compared
    assert set(compared.values()) == {None}
