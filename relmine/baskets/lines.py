"""The lines that count, as SQL, and an account of those that do not."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import sqlalchemy as sa

from relmine.baskets import products
from relmine.infer.fields import Field
from relmine.infer.model import Model
from relmine.infer.times import boundary
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind
from relmine.sources.database import Query
from relmine.sources.functions import Expression
from relmine.wording import counted, listed, suggestion


@dataclass(frozen=True)
class Filter:
    keeps: Expression
    fields: tuple[Field, ...]
    reason: str
    """Completes `Left out 12 lines …`."""


class Lines:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.database = model.scope.database
        self.notes: list[str] = []
        self.filters = _row_filters(model)
        self.count = 0
        """The lines that count; known after `account`."""
        given = model.given
        if given.exclude or given.exclude_baskets_with or given.max_basket_size:
            self._leave_out_items_and_baskets()

    def select(self, **columns: Field) -> "sa.Select[*tuple[Any, ...]]":
        """These fields of each line that counts, joining only the tables that they need."""
        source = self.model.scope.joined([*columns.values(), *self._filter_fields])
        query = sa.select(*(field.sql.label(name) for name, field in columns.items()))
        return query.select_from(source).where(*(each.keeps for each in self.filters))

    def step(self, name: str, **columns: Field) -> sa.CTE:
        return self.database.step(self.select(**columns), name)

    def named_items(self, item: Field, label: Field | None) -> Query:
        """Each item with its commonest name."""
        named = {"label": label} if label else {}
        return products.with_names(self.database, self.step("named_lines", item=item, **named))

    def account(self) -> None:
        """Count, in one pass, the lines that each filter leaves out and the links that lead nowhere."""
        model, scope = self.model, self.model.scope
        shown = [model.item, model.label, *(attribute.source for attribute in model.attributes)]
        fields = [*filter(None, shown), *self._filter_fields]
        links = scope.links_for(fields)
        gaps = [
            sa.and_(
                link.table.sql.c[link.columns[-1]].is_not(None), link.parent.sql.c[link.keys[-1]].is_(None)
            )
            for link in links
        ]
        dropped = (
            (sa.not_(sa.func.coalesce(each.keeps, sa.false())), index)
            for index, each in enumerate(self.filters)
        )
        fate = sa.case(*dropped, else_=len(self.filters))
        flags = (sa.case((gap, 1)).label(f"gap_{index}") for index, gap in enumerate(gaps))
        columns = sa.select(fate.label("fate"), model.item.sql.label("item"), *flags)
        fates = self.database.step(columns.select_from(scope.joined(fields)), "fates")
        query = sa.select(fates.c.fate, sa.func.count(), *map(sa.func.count, fates.c[1:])).group_by(
            fates.c.fate
        )
        with self.database.observer.aside():
            found = sorted(self.database.rows(query, "Account for every line"))
        for index, lines, with_item, *orphans in found:
            if index < len(self.filters):
                self.notes.append(f"Left out {counted(lines, 'line')} {self.filters[index].reason}.")
                continue
            self.count = lines
            self.notes += [
                f"{link.parent.full_name} has no row for the {listed(link.columns)} of {counted(missing, 'line')}."
                for link, missing in zip(links, orphans, strict=True)
                if missing
            ]
            if nameless := lines - with_item:
                noun = "line" if model.given.layout == "lines" else "row"
                self.notes.append(f"No item on {counted(nameless, noun)}; such a basket still counts.")

    @property
    def _filter_fields(self) -> list[Field]:
        return [field for each in self.filters for field in each.fields]

    def _leave_out_items_and_baskets(self) -> None:
        model, given = self.model, self.model.given
        if marks := self.is_one_of(given.exclude_baskets_with, "--exclude-baskets-with"):
            lines = self.step("marked_lines", basket=model.basket, is_marked=marks)
            which = "with " + listed(given.exclude_baskets_with, "or")
            self._keep_baskets(lines, sa.func.max(lines.c.is_marked) == 0, which)
        if marks := self.is_one_of(given.exclude, "--exclude"):
            self.filters.append(Filter(marks.sql == 0, (marks,), f"of {listed(given.exclude, 'or')}"))
        if given.max_basket_size:
            self.limit_size(given.max_basket_size)

    def is_one_of(self, patterns: Sequence[str], flag: str) -> Field | None:
        """1 on the lines of these items. A period may well lack an item, so one that is missing is only noted."""
        model, terms, known = self.model, [], []
        namings: list[tuple[Field, Field | None]] = [(level, None) for level in model.levels] or [
            (model.item, model.label)
        ]
        for item, label in filter(None, [*namings, model.product]):
            if patterns:
                catalogue = self.database.rows(self.named_items(item, label), "List the items")
                keys, patterns = products.matching(catalogue, patterns)
                terms += [(item, keys)] if keys else []
                known += [name for _, name in catalogue]
        self.notes += [
            f"{flag} {pattern!r} matches no item.{suggestion(pattern, known)}" for pattern in patterns
        ]
        if not terms:
            return None
        marks = sa.case(*((item.sql.in_(keys), 1) for item, keys in terms), else_=0)
        return Field(flag, flag, marks, Kind.INTEGER, frozenset().union(*(item.tables for item, _ in terms)))

    def _keep_baskets(self, lines: sa.CTE, keeps: Expression, which: str) -> None:
        self.leave_out(sa.select(lines.c.basket).group_by(lines.c.basket).having(sa.not_(keeps)), which)

    def limit_size(self, size: int) -> None:
        lines = self.step("sized_lines", basket=self.model.basket, item=self.model.item)
        self._keep_baskets(
            lines, fn.count_distinct(lines.c.item) <= size, f"of more than {counted(size, 'item')}"
        )

    def branch(self) -> Self:
        """A copy that can leave out more."""
        other = copy(self)
        other.filters, other.notes = list(self.filters), []
        return other

    def leave_out(self, query: Query, which: str) -> None:
        """The query has one column, `basket`."""
        unwanted = self.database.keep(
            query, "unwanted_baskets", f"Find the baskets {which}", index=["basket"]
        )
        [(baskets,)] = self.database.rows(sa.select(sa.func.count()).select_from(unwanted), "Count them")
        basket = self.model.basket
        reason = f"in {counted(baskets, 'basket')} {which}"
        self.filters.append(Filter(basket.sql.not_in(sa.select(unwanted.c.basket)), (basket,), reason))


def _row_filters(model: Model) -> list[Filter]:
    given = model.given
    # An empty key would merge strangers' lines.
    has_key = model.basket.sql != "" if model.basket.kind is Kind.TEXT else model.basket.sql.is_not(None)
    filters = [Filter(has_key, (model.basket,), "without a basket key")]
    if model.where:
        filters.append(Filter(model.where.sql, (model.where,), "by --where"))
    if model.time and (given.since or given.until):
        filters.append(Filter(model.time.sql.is_not(None), (model.time,), "without a time"))
    if model.time and given.since:
        keeps = model.time.sql >= boundary(str(given.since), given)
        filters.append(Filter(keeps, (model.time,), f"before {given.since}"))
    if model.time and given.until:
        keeps = model.time.sql < boundary(str(given.until), given)
        filters.append(Filter(keeps, (model.time,), f"from {given.until} on"))
    if model.quantity:
        keeps = sa.func.coalesce(model.quantity.sql, 1) > 0
        filters.append(Filter(keeps, (model.quantity,), "with a quantity of zero or less (returns)"))
    return filters
