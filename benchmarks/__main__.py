"""Runs the suites and prints a Markdown table for each."""

import argparse
import os
import tempfile
from importlib import import_module
from pathlib import Path

SUITES = (
    "miners",
    "shapes",
    "engines",
    "scale",
    "startup",
    "server",
    "growth",
    "analysis",
    "spark",
    "trust",
    "recommend",
    "audience",
    "replay",
)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)}; by default all")
    parser.add_argument("--only", default="", help="only the workloads with this in their name")
    parser.add_argument("--alone", action="store_true", help="time relmine without its peers")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the input tables between runs")
    parser.add_argument("--against", help="the `relmine` program of another release, for the suite startup")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"there is no suite {unknown.pop()}")
    if "RELMINE_DATA" not in os.environ:
        parser.error("RELMINE_DATA must name the folder of public data; see docs/contributing.md")
    with tempfile.TemporaryDirectory() as scratch:
        options.cache = options.cache or Path(scratch)
        options.cache.mkdir(parents=True, exist_ok=True)
        for suite in options.suites or SUITES:
            print(f"\n## {suite}\n", flush=True)
            import_module(f"benchmarks.{suite}").run(options)


if __name__ == "__main__":
    main()
