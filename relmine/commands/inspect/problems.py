"""These are the faults in the data that a user should know of before trusting a result."""

from collections import Counter
from collections.abc import Iterator, Mapping

import sqlalchemy as sa

from relmine.baskets.accounting import gap_note, orphans_of
from relmine.baskets.baskets import Baskets
from relmine.baskets.items import Items
from relmine.baskets.lines import Lines
from relmine.baskets.merging import merged
from relmine.caller import settings
from relmine.errors import InputError
from relmine.infer.fields import Field, as_text
from relmine.infer.model import Model
from relmine.infer.spelling import fold
from relmine.sources import functions as fn
from relmine.wording import counted, quoted_name


def unusable_roles(model: Model, known_faults: Mapping[Field, str]) -> dict[str, str]:
    """Return the roles that would stop a command, each with the cause, but not a time that the options need."""
    causes = {}
    needs_time = model.given.since or model.given.until or any(each.needs_time for each in model.attributes)
    for role, field in model.roles.items():
        if field is None or (role == "time" and needs_time):
            continue
        try:
            model.scope.joined([field])
        except InputError as error:
            causes[role] = known_faults.get(field, str(error)).replace("\n", " ")
    return causes


def problems(baskets: Baskets) -> Iterator[str]:
    """Yield the problems beyond those in every command's notes."""
    yield from _broken_links(baskets.lines)
    yield from _several_names(baskets.lines)
    yield from _twin_keys(baskets.model, baskets.items)
    yield from _like_names(baskets.items)


def _broken_links(lines: Lines) -> Iterator[str]:
    scope = lines.model.scope
    for table in scope.forward[1:]:
        link = scope.routes[table].path[-1]
        try:
            missing = orphans_of(lines, [link])[link]
        except InputError as error:
            yield str(error).replace("\n", " ")
            continue
        if missing:
            yield gap_note(link, missing)


def _several_names(lines: Lines) -> Iterator[str]:
    model = lines.model
    if model.label is None:
        return
    item, label, _ = merged(
        lines, "labelled_lines", item=as_text(lines.value(model.item)), label=model.label
    ).c
    query = sa.select(item, sa.func.min(label), sa.func.max(label)).where(item.is_not(None)).group_by(item)
    if found := lines.database.rows(query.having(fn.count_distinct(label) > 1), "Compare the names"):
        key, first, second = min(found, key=str)
        yield (
            f"More than one name for {counted(len(found), 'item')}, such as {key}: {first!r} and {second!r}. "
            "The commonest is shown."
        )


def _twin_keys(model: Model, items: Items) -> Iterator[str]:
    if model.label is None:
        return
    keys = [items.keys[item] for item in items.products if isinstance(items.keys[item], str)]
    uses = Counter(map(str.upper, keys))
    if twins := sorted((key for key in keys if uses[key.upper()] > 1), key=str.upper):
        merging = settings(item=f"upper({quoted_name(model.item.text)})", label=model.label.text)
        yield (
            f"{counted(len(twins), 'key')} differ from another only in case, such as {twins[0]!r} and {twins[1]!r}. "
            f"They count as different items; {merging} merges them."
        )


def _like_names(items: Items) -> Iterator[str]:
    distinct = {items.names[item] for item in items.products}
    if shared := len(items.products) - len(distinct):
        yield f"{counted(shared, 'item')} would share a name with another, and so are shown with their keys."
    uses = Counter(map(fold, distinct))
    if alike := sorted(
        (name for name in distinct if uses[fold(name)] > 1), key=lambda name: (fold(name), name)
    ):
        yield (
            f"{counted(len(alike), 'name')} differ from another only in case or spacing, such as "
            f"{alike[0]!r} and {alike[1]!r}. They count as different items."
        )
