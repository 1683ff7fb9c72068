"""Whole commands from the shell, beside the imports that they cannot avoid."""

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


def run(options):
    shop, journey = shop_file(options.cache, 50_000), data() / "completejourney"
    heading("Command", "Time", "Floor", "Ratio")
    floors = {
        "--help": (["--help"], "click"),
        "rules, five baskets": (["rules", SMALL], "duckdb, sqlalchemy, pyarrow, click"),
    }
    for name, (words, imports) in floors.items():
        ours, floor = _best([[RELMINE, *words], [sys.executable, "-c", f"import {imports}"]], runs=10)
        row(name, f"{ours:.2f} s", f"{floor:.2f} s", f"{ours / floor:.2f}")
    with tempfile.TemporaryDirectory() as scratch:
        many = ["rules", lines_file(options.cache, "retail"), "--min-count", 9, "-o"]
        commands = {
            "rules -a age, demo shop": ["rules", shop, *AGE],
            "discover, demo shop": ["discover", shop],
            "inspect, Complete Journey": ["inspect", journey],
            "discover, Complete Journey": ["discover", journey],
            "explain, Complete Journey": [
                "explain",
                journey,
                "--item",
                "product_category",
                "--if",
                "CAT FOOD",
                "--then",
                "CAT LITTER",
            ],
            "recommend, Complete Journey": [
                "recommend",
                journey,
                "--item",
                "product_category",
                "--have",
                "CAT FOOD",
            ],
            "cluster --per customer, Complete Journey": ["cluster", journey, "--per", "customer"],
            "report, Complete Journey": ["report", journey, "-o", f"{scratch}/report.html"],
            **{
                f"370,233 rules of retail as {kind}": [*many, f"{scratch}/rules.{kind}"]
                for kind in ("parquet", "csv", "json", "md", "xlsx")
            },
        }
        for name, words in commands.items():
            if options.only in name:
                row(name, f"{_best([[RELMINE, *words]], runs=3)[0]:.2f} s", "", "")
        cold = _seconds([RELMINE, "rules", shop, *AGE], os.environ | {"NUMBA_CACHE_DIR": scratch})
        row("rules -a age, demo shop, compiling the kernels", f"{cold:.1f} s", "", "")


def _best(commands, runs):
    """The commands take turns, so that a slow spell of the machine hits them alike."""
    rounds = []
    while len(rounds) < runs and sum(map(sum, rounds[1:])) < 10:
        rounds.append([_seconds(command) for command in commands])
    return [min(times) for times in zip(*rounds, strict=True)]


def _seconds(command, environment=os.environ):
    environment = {name: value for name, value in environment.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True, env=environment)
    return time.perf_counter() - started
