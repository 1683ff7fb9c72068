"""`Lines` builds the SQL for the order lines that count, and gives an account of those that do not."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, Protocol, Self, TypeVar

import sqlalchemy as sa

from relmine.baskets.copy import Copy
from relmine.caller import setting, settings
from relmine.infer.fields import Field
from relmine.infer.links import Link
from relmine.infer.model import Model
from relmine.infer.names import Role
from relmine.infer.times import boundary
from relmine.notes import Routine, routine_if_few
from relmine.sources.catalog import Kind
from relmine.sources.database import Database, Query
from relmine.sources.functions import Expression
from relmine.wording import counted, listed

Aggregate = Callable[[Expression], Expression]


class HasMemo(Protocol):
    @property
    def memo(self) -> dict[Any, Any]: ...


Owner = TypeVar("Owner", bound=HasMemo)
Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


def remembered(
    function: Callable[Concatenate[Owner, Arguments], Value],
) -> Callable[Concatenate[Owner, Arguments], Value]:
    """Keep the function's results in the memo of its first argument, which lasts as long as the snapshot."""

    @wraps(function)
    def recall(owner: Owner, /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Value:
        key = function, owner, arguments, tuple(keywords.items())
        if key not in owner.memo:
            owner.memo[key] = function(owner, *arguments, **keywords)
        return owner.memo[key]

    return recall


@dataclass(frozen=True)
class Filter:
    """A filter keeps some lines. Its reason completes the sentence "Left out 12 lines …"."""

    keeps: Expression
    fields: tuple[Field, ...]
    reason: str
    unwanted: sa.FromClause | None = None
    """A filter of whole baskets lists them here, so that they can be counted."""
    is_default: bool = False
    """The user did not ask for such a filter, so its note says how to switch it off."""
    is_asked: bool = False
    """The user's own condition or period gives such a filter, so what it leaves out is no fault of the data."""
    is_on_server: bool = False
    """A server has held back most of the lines that fail, so nobody has counted them."""


class Charges(NamedTuple):
    """These items are not merchandise, as the keys that each field can have."""

    keys: dict[Field, list[Any]]
    names: list[str]


class Account(NamedTuple):
    """This many lines count. `left_out` has a note for each filter that met others, and `gaps` for what those that count lack."""

    lines: int
    left_out: list[str]
    gaps: list[str]
    unasked: int
    """This many lines are left out for what they are, and not by the user's choice."""
    lacking: dict[str, int]
    """So many of the lines that count lack something. A key completes "12 lines …"."""

    @property
    def notes(self) -> list[str]:
        return self.left_out + self.gaps


@dataclass(frozen=True, eq=False)
class Lines:
    """These are a model's lines after its filters. They are read from the source, or from a copy if there is one."""

    model: Model
    database: Database
    copy: Copy | None = None
    filters: tuple[Filter, ...] = ()
    remarks: tuple[str, ...] = ()
    memo: dict[Any, Any] = field(default_factory=dict)
    origin: "Lines | None" = None
    """Lines whose SQL can be built but not run put their questions about the data to these."""
    charges: Charges | None = None
    """Once it is settled which charges these lines leave out, they are listed here."""

    def value(self, wanted: Field) -> Field:
        """Return the field as these lines hold it. Its SQL can be used to build others."""
        return self.copy.column(wanted) if self.copy else wanted

    def computed(self, formula: Callable[..., Expression], kind: Kind, *parts: Field) -> Field:
        """Return a new field, whose SQL the formula builds from that of the parts."""
        own = [self.value(part) for part in parts]
        self._joined(own)
        tables = frozenset().union(*(part.tables for part in own))
        return Field(parts[0].text, parts[0].name, formula(*(part.sql for part in own)), kind, tables)

    def select(self, **columns: Field) -> "sa.Select[*tuple[Any, ...]]":
        """Select these fields of each line that counts, joining only the tables that they need."""
        values = {name: self.value(each) for name, each in columns.items()}
        query = sa.select(*(each.sql.label(name) for name, each in values.items()))
        return query.select_from(self._joined(values.values())).where(*(each.keeps for each in self.filters))

    def step(self, name: str, **columns: Field) -> sa.CTE:
        return self.database.step(self.select(**columns), name)

    def per_basket(self, name: str, **figures: tuple[Aggregate, Field]) -> "sa.Select[*tuple[Any, ...]]":
        """Select one row for each basket: its key, and each figure as an aggregate of a field over its lines."""
        column_of: dict[Field, str] = {}
        for label, (_, source) in figures.items():
            column_of.setdefault(source, label)
        rows = self.step(
            name, basket=self.model.basket, **{label: source for source, label in column_of.items()}
        )
        values = (
            aggregate(rows.c[column_of[source]]).label(label)
            for label, (aggregate, source) in figures.items()
        )
        return sa.select(rows.c.basket, *values).group_by(rows.c.basket)

    def where(self, added: Filter) -> Self:
        return replace(self, filters=(*self.filters, added))

    def without_baskets(self, query: Query, which: str) -> Self:
        """Leave out the baskets that the query lists in its one column, `basket`."""
        unwanted = self.database.keep(
            query, "unwanted_baskets", f"Find the baskets {which}", index=["basket"]
        )
        basket = self.value(self.model.basket)
        return self.where(
            Filter(basket.sql.not_in(sa.select(unwanted.c.basket)), (basket,), which, unwanted, is_asked=True)
        )

    @remembered
    def with_attributes(self, *texts: str) -> "Lines":
        # The same lines share their baskets, and all that has been worked out from those.
        if texts and texts == tuple(self.model.asked.attributes):
            return self
        return replace(self, model=self.model.with_attributes(texts))

    @remembered
    def account(self) -> Account:
        """Count, in one pass, the lines that each filter leaves out and the links that lead nowhere."""
        model = self.model
        links = model.scope.links_for(
            [*model.shown, *_fields_of(row_filters(model)), *_fields_of(self.filters)]
        )
        item, *gaps = map(self.value, [model.item, *map(model.extras.gap, links)])
        failures = [
            (sa.not_(sa.func.coalesce(each.keeps, sa.false())), n) for n, each in enumerate(self.filters)
        ]
        fate = sa.case(*failures, else_=len(failures)) if failures else sa.literal(0)
        marks = (gap.sql.label(f"gap_{n}") for n, gap in enumerate(gaps))
        source = self._joined([item, *gaps, *map(self.value, model.shown)])
        fates = self.database.step(
            sa.select(fate.label("fate"), item.sql.label("item"), *marks).select_from(source), "fates"
        )
        query = sa.select(fates.c.fate, sa.func.count(), *map(sa.func.count, fates.c[1:])).group_by(
            fates.c.fate
        )
        with self.database.observer.aside():
            found = {place: counts for place, *counts in self.database.rows(query, "Account for every line")}
            kept, with_item, *orphans = found.pop(len(self.filters), [0] * (2 + len(links)))
            failed = [(self.filters[place], counts[0]) for place, counts in sorted(found.items())]
            unasked = sum(lines for cause, lines in failed if not cause.is_asked)
            left_out = list(self.remarks)
            if held_back := [each.reason for each in self.filters if each.is_on_server]:
                note = f"The database left out the lines {listed(held_back)}."
                left_out.append(Routine(note) if kept else note)
            left_out += [
                self._left_out_note(*each, kept + unasked) for each in failed if not each[0].is_on_server
            ]
        lacking = {
            f"have no row in {link.parent.full_name}": n for link, n in zip(links, orphans, strict=True)
        }
        notes = [self._gap_note(link, n, kept) for link, n in zip(links, orphans, strict=True) if n]
        if nameless := kept - with_item:
            noun = "line" if model.given.layout == "lines" else "row"
            note = f"No item on {counted(nameless, noun)}; such a basket still counts."
            notes.append(routine_if_few(note, nameless, kept))
        return Account(kept, left_out, notes, unasked, lacking | {"have no item": nameless})

    def _joined(self, fields: Iterable[Field]) -> sa.FromClause:
        if self.copy:
            return self.copy.table.sql
        return self.model.scope.joined([*fields, *_fields_of(self.filters)])

    def _left_out_note(self, cause: Filter, lines: int, all_lines: int) -> str:
        which = cause.reason
        if cause.unwanted is not None:
            listing = sa.select(sa.func.count()).select_from(cause.unwanted)
            [(baskets,)] = self.database.rows(listing, "Count the baskets")
            which = f"in {counted(baskets, 'basket')} {which}"
        way_back = f" {settings(keep_all_lines=True)} keeps them." if cause.is_default else ""
        note = f"Left out {counted(lines, 'line')} {which}.{way_back}"
        # The user's own filter is no news, unless it leaves nothing.
        return Routine(note) if cause.is_asked and all_lines else routine_if_few(note, lines, all_lines)

    def _gap_note(self, link: Link, lines: int, all_lines: int) -> str:
        """Many customers lack a profile, which only limits what can be said about segments."""
        note = gap_note(link, lines)
        return (
            Routine(note)
            if link.role is Role.CUSTOMER and lines < all_lines
            else routine_if_few(note, lines, all_lines)
        )


def gap_note(link: Link, lines: int) -> str:
    return f"{link.parent.full_name} has no row for the {listed(link.columns)} of {counted(lines, 'line')}."


def row_filters(model: Model) -> tuple[Filter, ...]:
    """Return the filters that judge each line by itself, whatever the items are."""
    # An empty key would merge strangers' lines.
    has_key = model.basket.sql != "" if model.basket.kind is Kind.TEXT else model.basket.sql.is_not(None)
    filters = [Filter(has_key, (model.basket,), "without a basket key")]
    filters += [replace(each, is_on_server="where" in model.on_server) for each in _by_where(model)]
    filters += [replace(each, is_on_server="period" in model.on_server) for each in _by_period(model)]
    for marks, reason in model.sales.unsold:
        filters.append(Filter(sa.case((marks.sql, 1), else_=0) == 0, (marks,), reason, is_default=True))
    if model.quantity:
        keeps = sa.func.coalesce(model.quantity.sql, 1) > 0
        fields: tuple[Field, ...] = (model.quantity,)
        if corrections := model.sales.corrections:
            keeps = sa.or_(keeps, sa.case((corrections.sql, 1), else_=0) == 1)
            fields += (corrections,)
        filters.append(Filter(keeps, fields, "with a quantity of zero or less (returns)"))
    return tuple(filters)


def _by_where(model: Model) -> Iterator[Filter]:
    if model.where:
        yield Filter(model.where.sql, (model.where,), f"by {setting('where')}", is_asked=True)


def _by_period(model: Model) -> Iterator[Filter]:
    given = model.given
    time = model.time
    if time and (given.since or given.until):
        yield Filter(time.sql.is_not(None), (time,), "without a time")
    if time and given.since:
        yield Filter(
            time.sql >= boundary(str(given.since), given), (time,), f"before {given.since}", is_asked=True
        )
    if time and given.until:
        yield Filter(
            time.sql < boundary(str(given.until), given), (time,), f"from {given.until} on", is_asked=True
        )


def _fields_of(filters: Iterable[Filter]) -> list[Field]:
    return [each for own in filters for each in own.fields]
