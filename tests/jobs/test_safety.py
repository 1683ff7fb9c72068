"""Whatever happens to a run, earlier runs stay intact, no partial output is left, and the next run works."""

import resource
import signal
import subprocess
import sys

import duckdb
import pytest

import relmine
from relmine.jobs import steps
from relmine.jobs.store import Store
from tests.jobs.conftest import JOB, KILLER, shop_lines
from tests.servers import execute
from tests.support import run

LATER = "2025-01-09"


@pytest.fixture
def history(folder):
    """One good run, and a check that it has survived."""
    folder.holds(shop_lines(0, 8))
    relmine.run(folder.runs(top=""), as_of="2025-01-05")
    rules, output = folder.query("FROM rules"), (folder.path / "rules.csv").read_text()

    def check(statuses):
        assert (folder.path / "rules.csv").read_text() == output
        assert [row["status"] for row in relmine.runs(folder.store)] in statuses
        assert folder.query("FROM rules") == rules
        relmine.run(folder.job, as_of=LATER)
        assert (folder.path / "rules.csv").read_text() != output
        assert folder.query("SELECT count(*) FROM runs WHERE status = 'running'") == [(0,)]
        assert list(folder.path.glob(".*.part")) == []

    return check


@pytest.mark.parametrize(
    "point",
    [
        "jobs.store insert after 9",
        "jobs.store Store.begin after 9",
        "jobs.steps StepRunner.run after 9",
        "output.result Result.dump after 9",
        "jobs.recording insert after 9",
        "jobs.store finish before 9",
        "jobs.store finish after 9",
        "output.result Result.dump after 15",
    ],
)
@pytest.mark.slow
def test_a_killed_run(folder, history, point):
    command = [sys.executable, "-c", KILLER, point, "run", folder.job, "--as-of", LATER]
    killed = subprocess.run(command, capture_output=True)
    assert killed.returncode in (-signal.SIGKILL, 128 + signal.SIGTERM), killed.stderr
    history([["ok"], ["ok", "failed"]])


@pytest.mark.parametrize("limit", [100, 5000, 10_000])
@pytest.mark.slow
def test_a_full_disk(folder, history, limit):
    failed = run(
        "run",
        folder.job,
        "--as-of",
        LATER,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert (failed.returncode, "Traceback" in failed.stderr) == (1, False), failed.stderr
    assert "the data looks wrong" not in failed.stderr
    assert list(folder.path.glob(".*.part")) == []
    history([["ok"], ["ok", "failed"]])


@pytest.mark.slow
def test_two_runs_at_once_take_turns_or_say_why_not(folder):
    folder.holds(shop_lines(0, 8))
    command = [sys.executable, "-m", "relmine", "run", folder.runs(top="")]
    both = [subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]
    first, second = folder.query(
        "SELECT started_at, finished_at FROM runs WHERE status = 'ok' ORDER BY run_id"
    )
    assert first[1] <= second[0]
    with Store(folder.store).turn("nightly"):
        assert "another run of nightly is still going" in run("run", folder.job, "--wait", 0).stderr


@pytest.mark.slow
@pytest.mark.parametrize("databases", ["postgresql"], indirect=True)
def test_steps_share_a_snapshot_leave_the_store_free_and_survive_a_dropped_connection(
    folder, databases, small_shop, monkeypatch
):
    source = databases.holding(small_shop)
    folder.job.write_text(
        JOB.format(top='[model]\nengine = "sql"').replace("shop.duckdb", source)
        + '[[steps]]\ncommand = "itemsets"'
    )
    original, between = steps.StepRunner.run, ["DELETE FROM order_items WHERE order_id % 10 = 0"]

    def disturbed(self, step):
        outcome = original(self, step)
        execute(databases.admin, *between)
        assert run("runs", folder.store).stdout.count("running") == 1
        return outcome

    monkeypatch.setattr(steps.StepRunner, "run", disturbed)
    relmine.run(folder.job)
    assert folder.query("SELECT DISTINCT baskets FROM steps") == [(1600,)]
    between[:] = [
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'reader' AND datname = current_database()"
    ]
    with pytest.raises(relmine.RelmineError, match="PostgreSQL failed"):
        relmine.run(folder.job)
    monkeypatch.undo()
    relmine.run(folder.job)
    assert [row["status"] for row in relmine.runs(folder.store)] == ["ok", "failed", "ok"]
    assert folder.query("SELECT DISTINCT run_id FROM rules ORDER BY 1") == [(1,), (3,)]


def test_a_newer_store_and_a_strangers_database_are_refused_untouched(folder, history):
    for change, message in [
        ("UPDATE relmine_meta.alembic_version SET version_num = 'store_9999'", "Upgrade relmine"),
        ("DROP SCHEMA relmine_meta CASCADE", "not a run store"),
    ]:
        with duckdb.connect(folder.store) as store:
            store.execute(change)
        before = folder.store.read_bytes()
        for command, path in ((relmine.run, folder.job), (relmine.diff, folder.store)):
            with pytest.raises(relmine.InputError, match=message):
                command(path)
        assert folder.store.read_bytes() == before
