"""A name such as `Premium` can mean something only inside its parent, so it becomes `Premium (Bacon)`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from relmine.caller import settings
from relmine.infer import names
from relmine.infer.fields import Field, as_text
from relmine.infer.scope import Scope
from relmine.notes import Routine
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind
from relmine.sources.database import Query
from relmine.wording import counted

WITHIN = " within "
# These mean the same in every category, however few of them span several.
_CROSS_CUTTING = "brand manufacturer maker vendor supplier producer publisher author artist collection"
# A name with fewer of its lines outside its main parent has only a few products that were misfiled.
_STRAY_SHARE = 0.05
# Above the finest level, names tend to stand on their own: apples that two departments sell are still apples.
# Such a level is split only if more than this share of its names have several parents.
_SHARED_BY_DESIGN = 0.05
# A few products have moved from one category to another.
_PARENTS_PER_PRODUCT = 1.1
_NO_PARENT = "other"

# Each name of a level has its number of lines under each parent.
Spread = dict[str, Counter[Any]]


def column_of(text: str) -> str:
    """Return `type` for `type within category`, and any other text as it is."""
    return text.partition(WITHIN)[0]


def told_apart(scope: Scope, item: Field, levels: Sequence[Field]) -> dict[Field, Field]:
    """Find the levels that are nested in another but for some names, and return each with those names kept apart."""
    levels = [level for level in levels if not names.has(level.text, _CROSS_CUTTING)]
    if len(levels) < 2:
        return {}
    paths = _paths(scope, levels)
    sizes = [len({path[place] for path in paths} - {None}) for place in range(len(levels))]
    finest_first = sorted(range(len(levels)), key=lambda place: -sizes[place])
    worded = [place for place in finest_first if levels[place].kind is Kind.TEXT]
    found = {}
    for place in worded:
        level = levels[place]
        least_share = 0 if sizes[place] == sizes[worded[0]] else _SHARED_BY_DESIGN
        for above in (other for other in finest_first if 1 < sizes[other] < sizes[place]):
            spread = _spread((path[place], path[above], path[-1]) for path in paths)
            shared = _shared_names(spread)
            if not _is_mostly_nested(spread) or not _parts_products(
                scope, item, level, levels[above], shared
            ):
                continue
            if len(shared) > least_share * len(spread):
                found[level] = _with_parent(level, levels[above], shared)
            break
    return found


def within(scope: Scope, level: Field, parent: Field) -> Field:
    """Return the level that the user asks for with `type within category`."""
    level = as_text(level)
    return _with_parent(level, parent, _shared_names(_spread(_paths(scope, [level, parent]))))


def _paths(scope: Scope, levels: Sequence[Field]) -> list[tuple[Any, ...]]:
    """List each combination of the levels' values, followed by its number of lines."""
    values = (level.sql.label(f"level_{place}") for place, level in enumerate(levels))
    cells = sa.select(*values).select_from(scope.joined(levels)).subquery("cells")
    return _look(scope, sa.select(*cells.c, sa.func.count()).group_by(*cells.c))


def _look(scope: Scope, query: Query) -> list[tuple[Any, ...]]:
    with scope.database.observer.aside():
        return scope.database.rows(query, "Look for names that several groups share")


def _spread(paths: Iterable[tuple[Any, ...]]) -> Spread:
    spread: Spread = defaultdict(Counter)
    for name, parent, lines in paths:
        if name and parent not in (None, ""):
            spread[name][parent] += lines
    return spread


def _shared_names(spread: Spread) -> list[str]:
    return sorted(
        name for name, lines in spread.items() if max(lines.values()) < (1 - _STRAY_SHARE) * lines.total()
    )


def _is_mostly_nested(spread: Spread) -> bool:
    """Most names must have one parent, and most lines too, since a rare name has one by chance."""
    shared = _shared_names(spread)
    shared_lines = sum(spread[name].total() for name in shared)
    all_lines = sum(lines.total() for lines in spread.values())
    return 2 * len(shared) < len(spread) and 2 * shared_lines <= all_lines


def _parts_products(scope: Scope, item: Field, level: Field, parent: Field, shared: list[str]) -> bool:
    """Tell a category from a column such as `sale_type`, which differs between the lines of one product."""
    if not shared or parent.table is not scope.lines:
        return True
    query = sa.select(item.sql.label("item"), parent.sql.label("parent")).where(level.sql.in_(shared))
    pairs = query.select_from(scope.joined([item, level, parent])).distinct().subquery("pairs")
    counts = sa.select(sa.func.count(pairs.c.parent), fn.count_distinct(pairs.c.item))
    [(pair_count, item_count)] = _look(scope, counts)
    return bool(pair_count <= _PARENTS_PER_PRODUCT * item_count)


def _with_parent(level: Field, parent: Field, shared: list[str]) -> Field:
    sql = level.sql
    notes = [level.note] if level.note else []
    if shared:
        parent_name = sa.func.coalesce(sa.func.nullif(as_text(parent).sql, ""), _NO_PARENT, type_=sa.String)
        full_name = sa.type_coerce(level.sql, sa.String) + " (" + parent_name + ")"
        sql = fn.as_text(sa.case((level.sql.in_(shared), full_name), else_=level.sql))
        notes.append(
            f"{level.text} has {counted(len(shared), 'name')} under more than one {parent.text}, "
            f"which follows in brackets. {settings(item=level.text)} counts each name as one item."
        )
    return Field(
        text=level.text + WITHIN + parent.text,
        name=level.name + WITHIN + parent.name,
        sql=sql,
        kind=Kind.TEXT,
        tables=level.tables | parent.tables,
        note=Routine(" ".join(notes)) if notes else None,
    )
