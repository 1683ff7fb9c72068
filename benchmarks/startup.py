"""Whole commands from the shell, beside another release of relmine if `--against` names one."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.inputs import data, lines_file, shop_file
from benchmarks.timing import heading, row

RELMINE = str(Path(sys.executable).with_name("relmine"))
SMALL = Path(__file__).parent.parent / "fixtures/breakfast.csv"
AGE = ("-a", "age", "--min-support", "0.002", "--min-confidence", "0.3", "--min-lift", "1.2")
_MOST_RUNS = 5
_ENOUGH_SECONDS = 6


def run(options):
    heading("Command", "Time", "Other release", "Ratio")
    with tempfile.TemporaryDirectory() as scratch:
        for name, words in _commands(options.cache, scratch).items():
            if options.only not in name:
                continue
            if options.against and _has_command(options.against, words[0]):
                ours, theirs = best_times([[RELMINE, *words], [options.against, *words]])
                row(name, f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}×")
            else:
                row(name, f"{best_times([[RELMINE, *words]])[0]:.2f} s", "", "")
    print()
    heading("First run, which compiles the kernels", "Time", "Later runs")
    sources = {
        "50,000 lines": shop_file(options.cache, 10_000),
        "Complete Journey": data() / "completejourney",
    }
    for size, source in sources.items():
        name = f"discover, first run, {size}"
        if options.only in name:
            with tempfile.TemporaryDirectory() as kernels:
                first, later = (
                    _seconds([RELMINE, "discover", source], NUMBA_CACHE_DIR=kernels) for _ in range(2)
                )
            row(name, f"{first:.1f} s", f"{later:.1f} s")


def _commands(cache, scratch):
    shop = shop_file(cache, 50_000)
    journey = data() / "completejourney"
    categories = [journey, "--item", "product_category"]
    many = ["rules", lines_file(cache, "retail"), "--min-count", 9, "-o"]
    quarters = ["--first", "2017-07-01..2017-10-01", "--second", "2017-10-01..2018-01-01"]
    return {
        "--help": ["--help"],
        "rules, five baskets": ["rules", SMALL],
        "rules -a age, demo shop": ["rules", shop, *AGE],
        "discover, demo shop": ["discover", shop],
        "discover, Online Retail": ["discover", data() / "online_retail/online_retail.csv.gz"],
        "discover, Complete Journey": ["discover", journey],
        "discover by type, Complete Journey": ["discover", journey, "--item", "product_type"],
        "inspect, Complete Journey": ["inspect", journey],
        "explain, Complete Journey": ["explain", *categories, "--if", "CAT FOOD", "--then", "CAT LITTER"],
        "recommend, Complete Journey": ["recommend", *categories, "--have", "CAT FOOD"],
        "audience, Complete Journey": ["audience", *categories, "--about", "CAT LITTER"],
        "substitutes, Complete Journey": ["substitutes", *categories],
        "next, Complete Journey": ["next", *categories],
        "compare, Complete Journey": ["compare", *categories, *quarters],
        "product, Complete Journey": ["product", *categories, "--about", "CAT FOOD"],
        "report, Complete Journey": ["report", journey, "-o", f"{scratch}/report.html"],
        **{
            f"370,233 rules of retail as {kind}": [*many, f"{scratch}/rules.{kind}"]
            for kind in ("parquet", "csv", "xlsx")
        },
    }


def _has_command(program, command):
    return subprocess.run([program, command, "--help"], check=False, capture_output=True).returncode == 0


def best_times(commands):
    """The commands take turns, so that a slow spell of the machine hits them alike. Each runs at least twice."""
    rounds = []
    while len(rounds) < 2 or (len(rounds) < _MOST_RUNS and sum(map(sum, rounds)) < _ENOUGH_SECONDS):
        rounds.append([_seconds(command) for command in commands])
    return [min(times) for times in zip(*rounds, strict=True)]


def _seconds(command, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True, env=environment | variables)
    return time.perf_counter() - started
