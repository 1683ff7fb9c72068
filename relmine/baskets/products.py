"""What items are called, and finding them by name."""

import re
from collections import Counter
from collections.abc import Sequence
from fnmatch import translate
from typing import Any

import sqlalchemy as sa

from relmine.infer.spelling import fold
from relmine.sources import functions as fn
from relmine.sources.database import Database, Query


def with_names(database: Database, lines: sa.CTE) -> Query:
    """Each item of the lines with its commonest label, or with its key where it has none."""
    item = lines.c.item
    if "label" not in lines.c:
        # Dropping the group without an item is quicker than testing every line.
        return sa.select(item, fn.as_text(item).label("name")).group_by(item).having(sa.func.count(item) > 0)
    label = lines.c.label
    is_blank = sa.case((sa.func.trim(label) != "", 0), else_=1)
    place = sa.func.row_number().over(partition_by=item, order_by=(is_blank, sa.func.count().desc(), label))
    name = sa.case((sa.func.trim(label) != "", label), else_=fn.as_text(item))
    ranked = sa.select(item, name.label("name"), place.label("place")).where(item.is_not(None))
    names = database.step(ranked.group_by(item, label), "names")
    return sa.select(names.c.item, names.c.name).where(names.c.place == 1)


def unique_labels(keys: Sequence[Any], names: list[str], taken: Sequence[str] = ()) -> list[str]:
    """The names, with ` [key]` added where two would clash."""
    labels = names
    while len({*labels, *taken}) < len(labels) + len(set(taken)):
        uses = Counter([*labels, *taken])
        labels = [
            f"{label} [{key}]" if uses[label] > 1 else label for key, label in zip(keys, labels, strict=True)
        ]
    return labels


def find(pattern: str, spellings: Sequence[Sequence[str]]) -> list[int]:
    """The items with a spelling that is the pattern; else that is it but for case; else that fits it as a glob."""
    folded = fold(pattern)
    glob = re.compile(translate(folded.replace("[", "[[]")))
    tests = [pattern.__eq__, lambda text: fold(text) == folded]
    if "*" in pattern or "?" in pattern:
        tests.append(lambda text: bool(glob.match(fold(text))))
    for test in tests:
        if found := sorted(
            {index for column in spellings for index, text in enumerate(column) if test(text)}
        ):
            return found
    return []


def matching(catalogue: Sequence[tuple[Any, ...]], patterns: Sequence[str]) -> tuple[list[Any], list[str]]:
    """The keys of the (key, name) pairs that any pattern means, and the patterns that mean none."""
    keys, names = [key for key, _ in catalogue], [name for _, name in catalogue]
    spellings = unique_labels(keys, names), names, [str(key) for key in keys]
    found = {pattern: find(pattern, spellings) for pattern in patterns}
    return sorted({keys[n] for each in found.values() for n in each}), [
        text for text in found if not found[text]
    ]
