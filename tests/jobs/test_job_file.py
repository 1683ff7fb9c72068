import gzip
import json

import pytest

import relmine
from tests.jobs.conftest import JOB, shop_lines
from tests.servers import PASSWORD
from tests.support import run

STEPS = """
[[steps]]
command = "itemsets"
min_support = "5%"
[[steps]]
command = "explain"
if = ["p1"]
then = ["p2"]
[[steps]]
command = "recommend"
have = ["p1"]
[[steps]]
command = "correlate"
per = "customer"
[[steps]]
command = "tree"
target = "income"
save = "tree.json"
[[steps]]
command = "cluster"
per = "customer"
[[steps]]
command = "inspect"
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("min_support", "min_suport", "step 1: there is no key 'min_suport'. Did you mean 'min_support'"),
        ("0.01", "5", "step 1: `min_support` cannot be 5"),
        ('"rules"', '"rule"', "Did you mean 'rules'"),
        ("store =", "stroe =", "Did you mean 'store'"),
        ("{top}", "[model]\natributes = []", r"\[model\]: .*Did you mean 'attributes'"),
        ("{top}", 'window = "a while"', "`window` cannot be"),
        ("shop.duckdb", "${NO_SUCH_VARIABLE}", "source needs the environment variable NO_SUCH_VARIABLE"),
        ("runs.duckdb", "shop.duckdb", "part of the source"),
        ("rules.csv", "nowhere/rules.csv", "there is no folder"),
    ],
)
def test_the_whole_file_is_checked_before_any_work(folder, old, new, message):
    folder.holds(shop_lines(0, 1))
    folder.job.write_text(JOB.replace(old, new).replace("{top}", ""))
    with pytest.raises(relmine.InputError, match=message):
        relmine.run(folder.job)
    assert sorted(path.name for path in folder.path.iterdir()) == ["job.toml", "shop.duckdb"]


def test_check_does_nothing_else(folder):
    folder.holds(shop_lines(0, 1))
    assert run("run", folder.runs(), "--check").returncode == 0
    assert not folder.store.exists()


def test_any_analysis_can_be_a_step_and_is_stored_as_a_plain_table(folder):
    folder.holds(shop_lines(0, 6))
    for _ in range(2):
        relmine.run(folder.runs(more=STEPS), as_of="2025-01-06")
    assert [row["status"] for row in relmine.runs(folder.store)] == ["ok", "ok"]
    rows = {row["step"]: row["rows"] for row in relmine.runs(folder.store, run=2)}
    views = {
        "rules": "rules",
        "itemsets": "itemsets",
        "correlate": "correlations",
        "tree": "tree_leaves",
        "cluster": "clusters",
    }
    for step, view in views.items():
        assert (
            folder.query(f"SELECT count(*) FROM {view} WHERE run_id = 2 AND step = '{step}'")
            == [(rows[step],)]
            != [(0,)]
        )
    assert relmine.load_tree(folder.path / "tree.json").target == "income"
    assert [row["run"] for row in relmine.runs(folder.store, rule="p1 -> p2")][-1] == 2


@pytest.mark.parametrize("databases", ["postgresql"], indirect=True)
def test_the_store_never_holds_a_password(folder, databases, small_shop, monkeypatch):
    before, _, after = databases.holding(small_shop).replace("//reader:", "//reader:\0").partition("\0")
    monkeypatch.setenv("SHOP_PASSWORD", PASSWORD)
    folder.job.write_text(
        JOB.format(top="").replace("shop.duckdb", before + "${SHOP_PASSWORD}@" + after.partition("@")[2])
    )
    relmine.run(folder.job)
    everything = [folder.query(f"FROM {name}") for (name,) in folder.query("SHOW TABLES")]
    assert "reader:***" in str(everything)
    assert PASSWORD[:4] not in str(everything)


def test_a_store_of_format_1_opens_and_takes_another_run(folder, fixtures):
    folder.store.write_bytes(gzip.decompress((fixtures / "stores/store_0001.duckdb.gz").read_bytes()))
    assert {row["change"] for row in relmine.diff(folder.store)} == {"new", "gone", "stronger"}
    old_ids = set(folder.query("SELECT rule, rule_id FROM rules"))
    folder.holds(shop_lines(0, 90))
    assert "of run 2" in relmine.run(folder.runs(), as_of="2025-04-01").info.notes[0]
    assert [
        row["run"] for row in json.loads(run("runs", folder.store, "--format", "json").stdout)["rows"]
    ] == [1, 2, 3]
    assert len(old_ids & set(folder.query("SELECT rule, rule_id FROM rules WHERE run_id = 3"))) > 20
