"""Each product gets a name from its lines, and can be found by that name, its key or a glob."""

import re
from collections import Counter
from collections.abc import Sequence
from fnmatch import translate
from typing import Any

import sqlalchemy as sa

from relmine.baskets.lines import Lines
from relmine.baskets.merging import merged
from relmine.infer.fields import Field
from relmine.infer.spelling import fold
from relmine.sources import functions as fn
from relmine.sources.database import Query


def with_names(lines: Lines, key: Field, naming: Field | None) -> Query:
    """Select each item with its commonest name, or with its key where it has none."""
    rows = merged(lines, "named_lines", item=key, **({"label": naming} if naming else {}))
    item = rows.c.item
    if naming is None:
        # Dropping the group without an item is quicker than testing every line.
        return sa.select(item, fn.as_text(item).label("name")).group_by(item).having(sa.func.count(item) > 0)
    label = rows.c.label
    is_blank = sa.case((sa.func.trim(label) != "", 0), else_=1)
    place = sa.func.row_number().over(
        partition_by=item, order_by=(is_blank, sa.func.sum(rows.c.lines).desc(), label)
    )
    name = sa.case((sa.func.trim(label) != "", label), else_=fn.as_text(item))
    ranked = sa.select(item, name.label("name"), place.label("place")).where(item.is_not(None))
    names = lines.database.step(ranked.group_by(item, label), "names")
    return sa.select(names.c.item, names.c.name).where(names.c.place == 1)


def unique_labels(keys: Sequence[Any], names: list[str], taken: Sequence[str] = ()) -> list[str]:
    """Return the names, with ` [key]` added where two would clash."""
    labels = names
    while len({*labels, *taken}) < len(labels) + len(set(taken)):
        uses = Counter([*labels, *taken])
        labels = [
            f"{label} [{key}]" if uses[label] > 1 else label for key, label in zip(keys, labels, strict=True)
        ]
    return labels


def find(pattern: str, spellings: Sequence[Sequence[str]]) -> list[int]:
    """Return the places of the items that the pattern means: exactly, or else but for case, or else as a glob."""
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
    """Return the keys of the (key, name) pairs that any pattern means, and the patterns that mean none."""
    keys = [key for key, _ in catalogue]
    names = [name for _, name in catalogue]
    spellings = unique_labels(keys, names), names, [str(key) for key in keys]
    found = {pattern: find(pattern, spellings) for pattern in patterns}
    meant = {keys[place] for places in found.values() for place in places}
    return sorted(meant), [pattern for pattern, places in found.items() if not places]
