"""A taxonomy has several levels of items at once. An item is its whole path, since one name can sit under several parents."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import sqlalchemy as sa

from relmine.infer.fields import Field, as_composite_key, as_text
from relmine.infer.scope import Scope
from relmine.sources import functions as fn

Path = tuple[str | None, ...]


class Tree(NamedTuple):
    """These are all items of a taxonomy, in the order of their names. One at the top has the parent -1."""

    keys: list[str]
    names: list[str]
    parents: list[int]
    held_with: list[tuple[int, int]]
    """A line of a leaf puts these items into its basket, as (leaf, item) pairs."""


def coarsest_first(scope: Scope, levels: Sequence[Field]) -> list[Field]:
    texts = [as_text(level) for level in levels]
    query = sa.select(*(fn.count_distinct(text.sql) for text in texts)).select_from(scope.joined(texts))
    [sizes] = scope.evidence.look(query, scope.lines)
    return [texts[index] for index in sorted(range(len(texts)), key=lambda index: (sizes[index], -index))]


def leaf(levels: Sequence[Field]) -> Field:
    """Return one key for a line's values on all levels, which is NULL only where it has none."""
    marked = [replace(level, sql=sa.func.coalesce("=" + level.sql, "", type_=sa.String)) for level in levels]
    whole = as_composite_key(marked)
    known = sa.or_(*(level.sql.is_not(None) for level in levels))
    return replace(whole, sql=fn.as_text(sa.case((known, whole.sql))))


def tree_of(leaves: Sequence[Sequence[Any]]) -> Tree:
    """Build the tree from its leaves. Each leaf is its label, if it has one, and then its value on each level."""
    name_of: dict[Path, str] = {}
    paths: list[list[Path]] = []
    for label, *values in leaves:
        paths.append([tuple(values[: depth + 1]) for depth, value in enumerate(values) if value is not None])
        name_of |= {
            path: (label if len(path) == len(values) else None) or str(path[-1]) for path in paths[-1]
        }
    ordered = sorted(name_of, key=lambda path: (name_of[path], _spelled(path)))
    number = {path: index for index, path in enumerate(ordered)}
    parent = {path: number[above] for own in paths for above, path in pairwise(own)}
    return Tree(
        list(map(_spelled, ordered)),
        [name_of[path] for path in ordered],
        [parent.get(path, -1) for path in ordered],
        [(index, number[path]) for index, own in enumerate(paths) for path in own],
    )


def _spelled(path: Path) -> str:
    return " > ".join("?" if value is None else value.replace(" > ", " >> ") for value in path)
