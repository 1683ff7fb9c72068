"""A model's lines are read from the source or from a copy, without the items and baskets that are excluded."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import sqlalchemy as sa

from relmine.baskets import products
from relmine.baskets.accounting import account_of
from relmine.baskets.copy import Copy
from relmine.baskets.lines import Charges, Filter, Lines, is_unmarked, remembered, row_filters
from relmine.caller import setting
from relmine.errors import InputError
from relmine.infer.fields import Field
from relmine.infer.model import Model
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind
from relmine.sources.database import Query
from relmine.sources.extract import extract
from relmine.wording import counted, listed, suggestion


class Selection(NamedTuple):
    """These are the items that some patterns mean, as the keys that each field can have."""

    keys: dict[Field, list[Any]]
    notes: list[str]

    def marks(self, lines: Lines) -> Field:
        """Return a field that is 1 on the lines of these items, and else 0."""

        def formula(*values: fn.Expression) -> fn.Expression:
            tests = zip(values, self.keys.values(), strict=True)
            return sa.case(*((value.in_(keys), 1) for value, keys in tests), else_=0)

        return lines.computed(formula, Kind.INTEGER, *self.keys)

    def baskets(self, lines: Lines) -> Query:
        """Select the baskets that hold any of these items."""
        marks = lines.per_basket("marked_lines", is_marked=(sa.func.max, self.marks(lines)))
        marked = marks.subquery("marked_baskets")
        return sa.select(marked.c.basket).where(marked.c.is_marked == 1)


def read_lines(model: Model, copy: Copy | None, memo: dict[Any, Any]) -> Lines:
    if copy:
        lines = Lines(model, copy.database, copy, remarks=copy.remarks, memo=memo)
    else:
        lines = Lines(model, model.scope.database, filters=row_filters(model), memo=memo)
    return _without_exclusions(lines, *_exclusions(lines))


@remembered
def with_item(lines: Lines, level: str) -> Lines:
    """Return the lines whose items are the values of a coarser level."""
    return read_lines(lines.model.with_item(level), lines.copy, lines.memo)


def standalone(lines: Lines) -> Lines:
    """Return the same lines as SQL on the source that needs no temporary table. It can be built, but not run."""
    model = lines.model
    unfiltered = replace(lines, filters=() if lines.copy else row_filters(model))
    offline = Lines(model, model.scope.database.offline(), filters=row_filters(model), origin=lines)
    offline = _without_exclusions(offline, *_exclusions(unfiltered))
    return without_charges(offline, lines.charges) if lines.charges else offline


def copy_lines(model: Model, memory_limit: int | None) -> Copy:
    """Read every field that a command could need, in one pass over the source."""
    scope = model.scope
    lines = Lines(model, scope.database, filters=row_filters(model))
    wanted = [
        model.basket,
        *model.levels,
        *model.shown,
        *filter(None, model.roles.values()),
        *model.extras.every_field(),
    ]
    filtered = [field for each in lines.filters for field in each.fields]
    links = [
        *scope.links_for(wanted + filtered),
        *(scope.routes[table].path[-1] for table in scope.forward[1:]),
    ]
    columns: dict[Field, str] = {}
    faults = {}
    for field in [*wanted, *map(model.extras.gap, links)]:
        try:
            scope.joined([field])
            columns.setdefault(field, f"column_{len(columns)}")
        except InputError as error:
            faults[field] = str(error)
    for table in (scope.lines, *(link.parent for link in links)):
        model.extras.rows_in(table)
    remarks = tuple(account_of(lines).left_out)
    query = lines.select(**{name: field for field, name in columns.items()})
    kinds = {name: field.kind for field, name in columns.items()}
    return Copy(*extract(scope.database, query, kinds, memory_limit), columns, faults, remarks)


def select_items(lines: Lines, patterns: Sequence[str], option: str) -> Selection:
    """Find the items that the patterns mean. A period may well lack an item, so a missing one is only noted."""
    model = lines.model
    namings = dict.fromkeys(model.levels) or {model.item: model.label}
    if patterns and model.extras.product:
        namings.setdefault(*model.extras.product)
    if patterns and (column := model.extras.without_parent(model.item)):
        # A name without its parent means that name under every parent.
        namings.setdefault(column)
    found: dict[Field, list[Any]] = {}
    known = []
    for item, label in namings.items():
        if patterns:
            catalogue = lines.database.rows(products.with_names(lines, item, label), "List the items")
            keys, patterns = products.matching(catalogue, patterns)
            found |= {item: keys} if keys else {}
            known += [name for _, name in catalogue]
    notes = [
        f"{setting(option)} {pattern!r} matches no item.{suggestion(pattern, known)}" for pattern in patterns
    ]
    return Selection(found, notes)


def without_large_baskets(lines: Lines, size: int) -> Lines:
    sizes = lines.per_basket("sized_lines", size=(fn.count_distinct, lines.model.item)).subquery("sizes")
    return lines.without_baskets(
        sa.select(sizes.c.basket).where(sizes.c.size > size), f"of more than {counted(size, 'item')}"
    )


def without_charges(lines: Lines, charges: Charges) -> Lines:
    lines = replace(lines, charges=charges)
    if not charges.keys:
        return lines
    marks = Selection(charges.keys, []).marks(lines)
    reason = f"of what is not merchandise: {listed(charges.names)}"
    return lines.where(Filter(is_unmarked(marks.sql), (marks,), reason, is_default=True))


def _exclusions(lines: Lines) -> tuple[Selection, Selection, Selection]:
    given = lines.model.given
    return (
        select_items(lines, given.only_baskets_with, "only_baskets_with"),
        select_items(lines, given.exclude_baskets_with, "exclude_baskets_with"),
        select_items(lines, given.exclude, "exclude"),
    )


def _without_exclusions(lines: Lines, required: Selection, markers: Selection, items: Selection) -> Lines:
    given = lines.model.given
    lines = replace(lines, remarks=(*lines.remarks, *required.notes, *markers.notes, *items.notes))
    if given.only_baskets_with:
        lines = _only_baskets_with(lines, required, listed(given.only_baskets_with, "or"))
    if markers.keys:
        unwanted = markers.baskets(lines)
        lines = lines.without_baskets(unwanted, "with " + listed(given.exclude_baskets_with, "or"))
    if items.keys:
        marks = items.marks(lines)
        lines = lines.where(
            Filter(is_unmarked(marks.sql), (marks,), f"of {listed(given.exclude, 'or')}", is_asked=True)
        )
    return without_large_baskets(lines, given.max_basket_size) if given.max_basket_size else lines


def _only_baskets_with(lines: Lines, required: Selection, names: str) -> Lines:
    """The wanted baskets are listed rather than the others, which are usually many times as many."""
    basket = lines.value(lines.model.basket)
    # No line that counts lacks a basket, so an item that was never sold leaves none.
    keeps: fn.Expression = basket.sql.is_(None)
    if required.keys:
        purpose = f"Find the baskets with {names}"
        wanted = lines.database.keep(required.baskets(lines), "wanted_baskets", purpose, index=["basket"])
        keeps = basket.sql.in_(sa.select(wanted.c.basket))
    return lines.where(Filter(keeps, (basket,), f"in baskets without {names}"))
