"""On a server, a model is first inferred from samples. That tells which rows and columns one pass must fetch."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta

import sqlalchemy as sa

from relmine.errors import InputError
from relmine.infer.build import infer_model
from relmine.infer.evidence import Evidence
from relmine.infer.extras import can_join
from relmine.infer.fields import Field
from relmine.infer.model import Model
from relmine.infer.sales.looking import sale_tables
from relmine.infer.sales.settling import of_sales
from relmine.infer.times import counted_time
from relmine.options.source import ModelOptions
from relmine.sources import functions as fn
from relmine.sources.catalog import MOMENTS, NUMBERS, Kind
from relmine.sources.copying import Narrowing
from relmine.sources.database import Database
from relmine.sources.mirror import Mirror
from relmine.sources.mirror_sql import Evaluated

# No two time zones are further apart.
_ZONES_APART = timedelta(hours=26)
# A credit note can cancel an order that was placed just before it.
_AFTERMATH = timedelta(hours=1)
_TICKS_PER_DAY = {"seconds": 86_400, "milliseconds": 86_400_000}
# A period is its values of `since` and `until`.
Period = tuple[str | None, str | None]


def model_of(database: Database, options: ModelOptions, reach: Period | None) -> Model:
    """Infer the model. A server holds back the lines outside `reach`, which is by default the options' period."""
    evidence = Evidence(database)
    if not isinstance(database, Mirror):
        return of_sales(infer_model(evidence, options))
    narrowing = rehearsed = None
    # The samples of two tables need not match, so only the whole data can show that something is wrong.
    with database.rehearsal(), suppress(InputError):
        model = of_sales(infer_model(evidence, options))
        _plan(database, model)
        narrowing = _narrowing(database, model, reach) if database.has_guessed else None
        rehearsed = model
    is_narrowed = database.narrow(narrowing)
    if rehearsed and not database.has_guessed:
        return rehearsed
    evidence.forget_scans()
    model = of_sales(infer_model(evidence, options))
    if not (is_narrowed and narrowing and rehearsed):
        return model
    if _reading(model) != _reading(rehearsed):
        database.narrow(None)
        evidence.forget_scans()
        return of_sales(infer_model(evidence, options))
    applied = {"where": narrowing.where, "period": narrowing.period}
    return replace(model, on_server=frozenset(name for name, wish in applied.items() if wish))


def _reading(model: Model) -> tuple[object, ...]:
    """Return what a narrowing rests on."""
    filters = [field for field in (model.time, model.where) if field]
    is_cut_short = bool(model.where) and model.sales.needs_whole_orders
    return model.scope.lines, [field.text for field in filters], model.scope.links_for(filters), is_cut_short


def _plan(mirror: Mirror, model: Model) -> None:
    """Tell the mirror of every column that a command could choose by itself."""
    own = [model.basket, *model.levels, *model.shown, *model.roles.values(), model.where]
    marks = [unsold.marks for unsold in model.sales.unsold]
    offered = [*filter(None, own), *marks, *model.extras.every_field()]
    fields = [field for field in offered if can_join(model.scope, field)]
    mirror.plan(sa.select(*(field.sql for field in fields)).select_from(model.scope.joined(fields)))


def _narrowing(mirror: Mirror, model: Model, reach: Period | None) -> Narrowing | None:
    scope = model.scope

    def is_remote(field: Field) -> bool:
        return mirror.holds([scope.lines, *(link.parent for link in scope.links_for([field]))])

    where = model.where.sql.formula if model.where and isinstance(model.where.sql, Evaluated) else None
    cuts_orders = model.where is not None and scope.lines in model.where.tables
    dated = _date_column(model)
    if model.where and model.sales.needs_whole_orders and not model.where.tables <= {*sale_tables(model)[1:]}:
        where = None
    widest = model.with_period(*reach) if reach else model
    period = tuple(_bounds(widest, dated)) if dated and is_remote(dated) else ()
    if not where and not period:
        return None
    # A condition on the orders alone keeps or drops a void together with the line that it undoes.
    signed = [each for each in (model.quantity, model.amount) if each and each.kind in NUMBERS]
    own = [scope.lines.column(each.name) for each in signed if each.table is scope.lines]
    negative = [scope.lines.sql.c[c.name] < 0 for c in own if c and c.kind in NUMBERS]
    return Narrowing(
        scope.lines,
        where,
        sa.or_(*negative) if negative and cuts_orders else None,
        period,
        dated.table if dated and period else None,
        scope.joined(filter(None, [model.where if where else None, dated if period else None])),
    )


def _date_column(model: Model) -> Field | None:
    """Return the column of the time's date as it is stored, which a server can look up in an index."""
    if model.time is None or model.time.doubt:
        return None
    given = model.time.text
    date_part, _, clock_part = given.partition(" + ")
    is_with_clock = bool(clock_part) and model.scope.column(clock_part) is not None
    return model.scope.column(date_part if is_with_clock else given)


def _bounds(model: Model, column: Field) -> Iterator[fn.Expression]:
    """Yield conditions that let whole days through, with room for time zones. The exact cut is made here."""
    given = model.given
    assert column.table is not None
    unit = counted_time(model.scope.evidence.values(column.table, column.name))
    if column.kind not in MOMENTS and not (column.kind is Kind.INTEGER and unit):
        return

    def literal(day: date) -> fn.Expression:
        if column.kind in MOMENTS:
            return fn.date_literal(sa.literal(day.isoformat()))
        if unit in _TICKS_PER_DAY:
            return sa.literal((day - date(1970, 1, 1)).days * _TICKS_PER_DAY[unit])
        return sa.literal(int(day.strftime("%Y%m%d")))

    def margin(moment: datetime) -> timedelta:
        is_shifted = column.kind is Kind.ZONED or given.timezone or given.stored_timezone or moment.tzinfo
        return _ZONES_APART if is_shifted else timedelta()

    # A bound at the very end of the calendar rules nothing out.
    with suppress(OverflowError):
        if given.since:
            since = datetime.fromisoformat(str(given.since))
            yield column.sql >= literal((since - margin(since)).date())
        if given.until:
            until = datetime.fromisoformat(str(given.until))
            yield column.sql < literal((until + margin(until) + _AFTERMATH).date() + timedelta(days=1))
