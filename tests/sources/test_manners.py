"""relmine shares a machine well: with other threads, other users, a scheduler and a memory limit."""

import os
import signal
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

import relmine
from relmine.mining import budget
from relmine.observer import Observer
from relmine.sources import files
from relmine.sources.duckdb_database import in_memory
from relmine.sources.duckdb_file import open_duckdb

THREADS = """
import sys
from concurrent.futures import ThreadPoolExecutor
import relmine

dataset = relmine.connect(sys.argv[1], engine="bitmap", memory_limit="2GB")
questions = [lambda d: d.rules(), lambda d: d.discover(), lambda d: d.itemsets(), lambda d: d.correlate(per="customer")]
with ThreadPoolExecutor(8) as pool:
    together = list(pool.map(lambda ask: str(ask(dataset)), questions * 3))
    with dataset.snapshot() as snapshot:
        held = list(pool.map(lambda ask: str(ask(snapshot)), questions * 3))
assert together == held == [str(ask(dataset)) for ask in questions] * 3
"""
KERNEL = """
from relmine.mining.jit import compiled

@compiled
def double(number):
    return 2 * number

print(double(21), sum(double.stats.cache_hits.values()))
"""


def python(*arguments, **environment):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        text=True,
        env={**os.environ, "PYTHONPATH": str(Path(relmine.__file__).parent.parent), **environment},
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_threads_share_a_dataset_and_a_snapshot(small_shop, tmp_path):
    """A new process makes the threads import modules and load kernels at the same time too."""
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        for name, rows in small_shop.items():
            connection.from_arrow(rows).create(name)
    python("-c", THREADS, tmp_path / "shop.duckdb")


def test_spills_are_private_and_go_with_their_connection():
    with closing(open_duckdb()) as connection:
        connection.execute("SET memory_limit = '20MB'; SET threads = 1")
        connection.execute("CREATE TEMP TABLE big AS SELECT random() FROM range(4_000_000)")
        [folder] = {
            Path(path).parent
            for (path,) in connection.execute("SELECT path FROM duckdb_temporary_files()").fetchall()
        }
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    del connection
    assert not folder.exists()


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_a_signal_cancels_the_statement_and_leaves_nothing(stop, status, tmp_path):
    (tmp_path / "lines.csv").write_text("order_id,product\n1,tea\n1,jam\n")
    (tmp_path / "temp").mkdir()
    endless = "FROM lines WHERE order_id < (SELECT sum(hash(n)) FROM range(1e14::BIGINT) t(n))"
    with subprocess.Popen(
        [sys.executable, "-m", "relmine", "rules", tmp_path / "lines.csv", "--query", endless, "--show-sql"],
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, "TMPDIR": str(tmp_path / "temp")},
        # A shell makes its background jobs ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert any(line.strip().endswith(";") for line in process.stderr)
            assert list((tmp_path / "temp").iterdir())
            process.send_signal(stop)
            assert process.wait(30) == status
        finally:
            process.kill()
        assert "Traceback" not in process.stderr.read()
    assert not list((tmp_path / "temp").iterdir())


def test_a_signal_just_as_a_statement_starts_cancels_it(monkeypatch):
    with closing(in_memory({}, Observer())) as database:
        submit = database._worker.submit
        started = []

        def interrupted(*work):
            monkeypatch.undo()
            started.append(submit(*work))
            raise KeyboardInterrupt

        monkeypatch.setattr(database._worker, "submit", interrupted)
        with pytest.raises(KeyboardInterrupt):
            database.execute("SELECT sum(hash(n)) FROM range(3e9::BIGINT) t(n)")
        assert isinstance(started[0].exception(0), duckdb.InterruptException)


def test_the_memory_limit_holds_while_files_are_read(tmp_path, monkeypatch):
    (tmp_path / "lines.csv").write_text("order_id,product\n1,tea\n1,jam\n")
    read_tables = files.read_tables
    limits = []

    def watched(connection, *rest):
        limits.extend(connection.execute("SELECT current_setting('memory_limit')").fetchone())
        return read_tables(connection, *rest)

    monkeypatch.setattr(files, "read_tables", watched)
    relmine.connect(tmp_path / "lines.csv", memory_limit="3GiB").itemsets()
    assert limits == ["1.0 GiB"]


@pytest.mark.parametrize(
    ("line", "root", "name"),
    [
        ("0::/jobs/night/step", "", "memory.max"),
        ("4:cpu,memory:/jobs/night/step", "memory", "memory.limit_in_bytes"),
    ],
)
def test_the_default_memory_is_half_of_the_tightest_cgroup(line, root, name, tmp_path, monkeypatch):
    (tmp_path / root / "jobs/night/step").mkdir(parents=True)
    for group, limit in {"jobs": 9000, "jobs/night": 4000, "jobs/night/step": "max"}.items():
        (tmp_path / root / group / name).write_text(f"{limit}\n")
    (tmp_path / "own").write_text(f"9:pids:/other\n{line}\n")
    monkeypatch.setattr(budget, "_CGROUPS", tmp_path)
    monkeypatch.setattr(budget, "_OWN_CGROUPS", tmp_path / "own")
    assert budget.default_memory() == 2000


def test_a_damaged_or_full_kernel_cache_fails_nothing(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    full_disk = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))\n"
    (tmp_path / "full.py").write_text(full_disk + KERNEL)
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    assert python("-B", tmp_path / "full.py", **cache) == "42 0"
    assert python(tmp_path / "kernel.py", **cache) == "42 0"
    for suffix in ("nbc", "nbi"):
        [file] = tmp_path.rglob(f"kernel*.{suffix}")
        file.write_bytes(file.read_bytes()[:40])
        assert python(tmp_path / "kernel.py", **cache) == "42 0"
    assert python(tmp_path / "kernel.py", **cache) == "42 1"


def test_a_kernel_that_another_release_cached_is_compiled_again(tmp_path):
    release = "import os, relmine.version\nrelmine.version.__version__ = os.environ['RELEASE']\n"
    (tmp_path / "kernel.py").write_text(release + KERNEL)
    cache = str(tmp_path / "cache")
    printed = [
        python(tmp_path / "kernel.py", NUMBA_CACHE_DIR=cache, RELEASE=each) for each in ("1", "1", "2")
    ]
    assert printed == ["42 0", "42 1", "42 0"]
