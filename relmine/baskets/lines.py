"""`Lines` builds the SQL for the order lines that count."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, Protocol, Self, TypeAlias, TypeVar

import sqlalchemy as sa

from relmine.baskets.copy import Copy
from relmine.caller import setting
from relmine.infer.fields import Field
from relmine.infer.model import Model
from relmine.infer.times import boundary
from relmine.sources.catalog import Kind, Table
from relmine.sources.database import Database, Query
from relmine.sources.functions import Expression

Select: TypeAlias = "sa.Select[*tuple[Any, ...]]"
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

    @property
    def table(self) -> Table:
        """This table has a row for each line, before any filter."""
        return self.copy.table if self.copy else self.model.scope.lines

    def value(self, wanted: Field) -> Field:
        """Return the field as these lines hold it. Its SQL can be used to build others."""
        return self.copy.column(wanted) if self.copy else wanted

    def computed(self, formula: Callable[..., Expression], kind: Kind, *parts: Field) -> Field:
        """Return a new field, whose SQL the formula builds from that of the parts."""
        own = [self.value(part) for part in parts]
        self.joined(own)
        tables = frozenset().union(*(part.tables for part in own))
        return Field(parts[0].text, parts[0].name, formula(*(part.sql for part in own)), kind, tables)

    def select(self, **columns: Field) -> Select:
        """Select these fields of each line that counts, joining only the tables that they need."""
        values = {name: self.value(each) for name, each in columns.items()}
        query = sa.select(*(each.sql.label(name) for name, each in values.items()))
        return query.select_from(self.joined(values.values())).where(*(each.keeps for each in self.filters))

    def step(self, name: str, **columns: Field) -> sa.CTE:
        return self.database.step(self.select(**columns), name)

    def per_basket(self, name: str, **figures: tuple[Aggregate, Field]) -> Select:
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

    def joined(self, fields: Iterable[Field]) -> sa.FromClause:
        """Join the tables that these fields and the filters need."""
        if self.copy:
            return self.copy.table.sql
        return self.model.scope.joined([*fields, *fields_of(self.filters)])


def row_filters(model: Model) -> tuple[Filter, ...]:
    """Return the filters that judge each line by itself, whatever the items are."""
    # An empty key would merge strangers' lines.
    has_key = model.basket.sql != "" if model.basket.kind is Kind.TEXT else model.basket.sql.is_not(None)
    filters = [Filter(has_key, (model.basket,), "without a basket key")]
    filters += [replace(each, is_on_server="where" in model.on_server) for each in _by_where(model)]
    filters += [replace(each, is_on_server="period" in model.on_server) for each in _by_period(model)]
    for marks, reason in model.sales.unsold:
        filters.append(
            Filter(is_unmarked(sa.case((marks.sql, 1), else_=0)), (marks,), reason, is_default=True)
        )
    if model.quantity:
        keeps = sa.func.coalesce(model.quantity.sql, 1) > 0
        fields: tuple[Field, ...] = (model.quantity,)
        if corrections := model.sales.corrections:
            keeps = sa.or_(keeps, sa.case((corrections.sql, 1), else_=0) == 1)
            fields += (corrections,)
        filters.append(Filter(keeps, fields, "with a quantity of zero or less (returns)"))
    return tuple(filters)


def is_unmarked(mark: Expression) -> Expression:
    """Test a mark of 0 or 1. DuckDB would expect `= 0` to keep very few lines, and plan its joins the slow way round."""
    return mark != 1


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


def fields_of(filters: Iterable[Filter]) -> list[Field]:
    return [each for own in filters for each in own.fields]
