"""Small tools that many tests share."""

import subprocess
import sys

import pyarrow as pa


def run(*arguments, **options):
    """The real command line, in a process of its own."""
    command = [sys.executable, "-m", "relmine", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, encoding="utf-8", timeout=120, **options)


def table(header, *rows):
    names = header.split() if isinstance(header, str) else header
    return pa.table({name: [row[index] for row in rows] for index, name in enumerate(names)})


def counts(itemsets):
    found = {frozenset(row["items"]): row["count"] for row in itemsets}
    assert len(found) == len(itemsets)
    return found


def singles(dataset):
    return {row["items"][0]: row["count"] for row in dataset.itemsets(min_count=1, max_length=1)}


def by_rule(rules):
    """Rows by `a, b -> c`."""
    found = {f"{', '.join(r['segment'] + r['antecedent'])} -> {', '.join(r['consequent'])}": r for r in rules}
    assert len(found) == len(rules)
    return found


def sets(**named):
    """`sets(a_b=2)` is {{"a", "b"}: 2}."""
    return {frozenset(name.split("_")): count for name, count in named.items()}
