import json
import os
import pty
import select
import shlex
import signal
import subprocess
import sys
from dataclasses import fields

import pytest

from relmine.caller import flag
from relmine.commands.rules import RuleOptions
from relmine.options.source import ConnectOptions
from tests.support import run

THRESHOLDS = shlex.split("--min-support 0.002 --min-confidence 0.3 --min-lift 1.2")


def test_the_demo_shops_planted_rules_are_shown(demo_shop):
    assert (
        "age=25-34, protein bars → bottled water" in run("rules", demo_shop, "-a", "age", *THRESHOLDS).stdout
    )
    shown = run("rules", demo_shop, "-a", "weekday", "-a", "daypart", *THRESHOLDS)
    assert "weekday=Friday, daypart=evening, diapers → beer" in shown.stdout
    assert "rules shown. --top 0 shows all" in shown.stdout
    assert "basket order_id; item product_id shown as products.name" in shown.stderr


@pytest.mark.slow
def test_the_command_that_demo_prints_repeats_its_result(tmp_path):
    demo = run("demo", "--orders", 20_000, cwd=tmp_path)
    [command] = [line for line in demo.stderr.splitlines() if line.startswith("$ relmine")]
    assert "bottled water" in demo.stdout
    assert run(*shlex.split(command)[2:], cwd=tmp_path).stdout == demo.stdout


def test_init_and_load_make_a_shop_that_can_be_mined(tmp_path):
    (tmp_path / "order_items.csv").write_text("order_id,product_id\n1,1\n1,2\n2,1\n")
    (tmp_path / "products.csv").write_text("product_id,name\n1,tea\n2,jam\n")
    assert run("init", "shop.duckdb", cwd=tmp_path).returncode == 0
    assert (
        "Loaded 3 rows into order_items"
        in run("load", "shop.duckdb", "order_items.csv", "products.csv", cwd=tmp_path).stderr
    )
    rows = json.loads(run("itemsets", "shop.duckdb", "--format", "json", cwd=tmp_path).stdout)["rows"]
    assert [(row["items"], row["count"]) for row in rows] == [(["tea"], 2), (["jam"], 1), (["jam", "tea"], 1)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rules missing.duckdb", "there is no file or folder missing.duckdb"),
        ("rules {} --min-support 5", "0.05 or 5%"),
        ("rules {} --item iten", "Did you mean 'item'?"),
        ("rules {} -o out.xyz", "cannot tell the format"),
        ("rules {} -o nowhere/out.csv", "there is no folder nowhere"),
        ("rules {} -a weekday", "--time"),
    ],
)
def test_a_wrong_call_is_one_short_error_and_status_two(arguments, message, fixtures, tmp_path):
    failed = run(*(word.format(fixtures / "breakfast.csv") for word in arguments.split()), cwd=tmp_path)
    assert (failed.returncode, failed.stdout) == (2, "")
    assert message in failed.stderr
    assert len(failed.stderr.splitlines()) <= 2
    assert list(tmp_path.iterdir()) == []


def test_every_declared_option_is_in_the_help():
    shown = run("rules", "--help").stdout
    assert [
        f.name for f in (*fields(RuleOptions), *fields(ConnectOptions)) if flag(f.name) not in shown
    ] == []


def imported(*arguments):
    trace = run(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    return {line.rpartition("|")[2].strip() for line in trace.splitlines()}


def test_a_command_imports_only_what_it_uses(fixtures):
    assert imported("--help") & {"click", "duckdb", "numpy", "pydantic", "sqlalchemy", "rich"} == {"click"}
    assert imported("rules", fixtures / "breakfast.csv") & {
        "duckdb",
        "numba",
        "pandas",
        "sqlglot",
        "alembic",
    } == {"duckdb"}


def test_show_sql_prints_every_levels_group_by(fixtures):
    shown = run(
        "itemsets", fixtures / "diapers.csv", "--engine", "sql", "--show-sql", "--min-count", 2
    ).stderr
    for level in (1, 2, 3):
        assert "GROUP BY" in shown.partition(f"-- Level {level}:")[2].partition(";")[0]


def test_a_closed_pipe_ends_quietly(demo_shop):
    command = f"{sys.executable} -m relmine itemsets {demo_shop} --min-count 20 --format csv | head -n 1"
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert done.stdout == "items,count,support,item_keys\n"
    assert "Error" not in done.stderr


@pytest.mark.parametrize(
    ("options", "stage"),
    [
        ("--engine sql --min-count 2", b"count the candidates"),
        (
            "--where 'order_id < (SELECT max(hash(a.range * b.range)) FROM range(999999) a, range(999999) b)'",
            b"Account",
        ),
    ],
)
def test_a_terminal_gets_a_progress_bar_and_ctrl_c_stops_the_work(demo_shop, tmp_path, options, stage):
    reader, terminal = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "relmine",
        "itemsets",
        demo_shop,
        "-o",
        tmp_path / "out.csv",
        *shlex.split(options),
    ]
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        try:
            seen = b""
            while stage not in seen:
                assert select.select([reader], [], [], 60)[0], seen
                seen += os.read(reader, 4096)
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 130
        finally:
            process.kill()
    assert list(tmp_path.iterdir()) == []


def test_the_first_compilation_is_announced_and_kept(fixtures, tmp_path):
    cold = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}}
    runs = [
        run("itemsets", fixtures / "breakfast.csv", "--engine", "bitmap", "--max-length", 1, **cold)
        for _ in range(2)
    ]
    assert [each.stderr.count("Compiling") for each in runs] == [1, 0]


def test_a_small_job_loads_no_heavy_library(fixtures):
    command = [sys.executable, "-X", "importtime", "-m", "relmine", "rules", fixtures / "breakfast.csv"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("| ")[2].strip() for line in imports.splitlines()}
    assert loaded & {"duckdb", "numba", "pandas", "pydantic", "scipy", "sqlglot"} == {"duckdb"}
