"""Faults in the data that a user should know of before trusting a result."""

from collections import Counter
from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from relmine.baskets.baskets import Baskets
from relmine.errors import InputError
from relmine.infer import names
from relmine.infer.fields import as_text
from relmine.infer.model import Model
from relmine.infer.spelling import fold
from relmine.sources import functions as fn
from relmine.sources.catalog import NUMBERS
from relmine.wording import counted, listed, pasteable, quoted_name


def unusable_roles(model: Model) -> dict[str, str]:
    """The roles that would stop a command, each with the cause."""
    causes = {}
    for role, field in model.roles.items():
        try:
            model.scope.joined(filter(None, [field]))
        except InputError as error:
            causes[role] = str(error).replace("\n", " ")
    return causes


def problems(baskets: Baskets) -> Iterator[str]:
    """Beyond those in every command's notes."""
    yield from _broken_links(baskets)
    yield from _several_names(baskets)
    yield from _twin_keys(baskets)
    yield from _unused_discount(baskets.model)
    products = baskets.vocabulary.products
    labels = baskets.vocabulary.spellings[1][products.start :]
    distinct = set(labels)
    if shared := len(labels) - len(distinct):
        yield f"{counted(shared, 'item')} would share a name with another, and so are shown with their keys."
    uses = Counter(map(fold, distinct))
    if alike := sorted(
        (name for name in distinct if uses[fold(name)] > 1), key=lambda name: (fold(name), name)
    ):
        yield (
            f"{counted(len(alike), 'name')} differ from another only in case or spacing, such as "
            f"{alike[0]!r} and {alike[1]!r}. They count as different items."
        )


def odd_hours(by_hour: Sequence[int]) -> str | None:
    """A shop that sleeps by day probably keeps its clock in UTC."""
    quiet = min(range(len(by_hour)), key=lambda hour: sum([*by_hour, *by_hour][hour : hour + 6]), default=0)
    if not 5 <= quiet <= 12 or sum(by_hour) < 100 or 20 * sum(by_hour[quiet : quiet + 6]) > sum(by_hour):
        return None
    return (
        f"Hardly any order is placed from {quiet}:00 to {quiet + 6}:00. If times are stored in UTC, dayparts need "
        "--stored-timezone UTC and the shop's --timezone."
    )


def _broken_links(baskets: Baskets) -> Iterator[str]:
    scope = baskets.model.scope
    for table in scope.forward[1:]:
        link = scope.routes[table].path[-1]
        key, column = scope.field(table, link.keys[-1]), scope.field(link.table, link.columns[-1])
        try:
            rows = baskets.lines.select(child=column, parent=key).subquery("linked")
        except InputError as error:
            yield str(error).replace("\n", " ")
            continue
        query = sa.select(sa.func.count(rows.c.child) - sa.func.count(rows.c.parent))
        [(missing,)] = scope.evidence.look(query, table)
        if missing:
            yield f"{table.full_name} has no row for the {listed(link.columns)} of {counted(missing, 'line')}."


def _twin_keys(baskets: Baskets) -> Iterator[str]:
    model, vocabulary = baskets.model, baskets.vocabulary
    keys = [
        key for key in vocabulary.keys[vocabulary.products.start :] if model.label and isinstance(key, str)
    ]
    uses = Counter(map(str.upper, keys))
    if model.label and (twins := sorted((key for key in keys if uses[key.upper()] > 1), key=str.upper)):
        merge = f"{pasteable('--item', f'upper({quoted_name(model.item.text)})')} {pasteable('--label', model.label.text)}"
        yield (
            f"{counted(len(twins), 'key')} differ from another only in case, such as {twins[0]!r} and {twins[1]!r}. "
            f"They count as different items; {merge} merges them."
        )


def _unused_discount(model: Model) -> Iterator[str]:
    discounts = [
        c.name for c in model.scope.lines.columns if c.kind in NUMBERS and names.has(c.name, "discount")
    ]
    if discounts and model.amount and model.asked.amount is None and " * " in model.amount.text:
        yield (
            f"The amount, {model.amount.text}, leaves out {discounts[0]}, which may be a share or a sum. "
            "--amount takes any SQL expression."
        )


def _several_names(baskets: Baskets) -> Iterator[str]:
    model = baskets.model
    if model.label is None:
        return
    rows = baskets.lines.step("labelled_lines", item=as_text(model.item), label=model.label)
    query = sa.select(rows.c.item, sa.func.min(rows.c.label), sa.func.max(rows.c.label)).group_by(rows.c.item)
    query = query.where(rows.c.item.is_not(None))
    found = model.scope.evidence.look(query.having(fn.count_distinct(rows.c.label) > 1), model.scope.lines)
    if found:
        key, first, second = min(found, key=str)
        yield (
            f"More than one name for {counted(len(found), 'item')}, such as {key}: {first!r} and {second!r}. "
            "The commonest is shown."
        )
