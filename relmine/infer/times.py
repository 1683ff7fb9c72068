"""A column of dates, text or numbers is read as the time on the shop's own clock."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

import sqlalchemy as sa

from relmine.errors import InputError
from relmine.infer import zones
from relmine.infer.fields import Field, parsed
from relmine.infer.scope import Scope
from relmine.options.source import ModelOptions
from relmine.sources import functions as fn
from relmine.sources.catalog import MOMENTS, Kind
from relmine.sources.functions import Expression

_ZONE_SUFFIX = re.compile(fn.ZONE_SUFFIX)
_SAMPLED = 200
_COUNTED = {
    "yyyymmdd": (19000101, 21001231),
    "seconds": (6 * 10**8, 4 * 10**9),
    "milliseconds": (6 * 10**11, 4 * 10**12),
}


def as_moment(scope: Scope, field: Field) -> Field:
    """Convert the field to a timestamp. If the result's kind is ZONED, it is in UTC."""
    if field.kind in (Kind.TEXT, Kind.OTHER) or (field.kind in MOMENTS and scope.database.mixes_types):
        kind = _kind_of_text(_sample(scope, field))
        return parsed(field, fn.parse_timestamp(field.sql), kind, "a date such as 2025-01-31")
    if field.kind is Kind.INTEGER and (unit := counted_time(_sample(scope, field))):
        return _from_number(field, unit)
    if field.kind not in MOMENTS:
        raise InputError(f"{field.text} holds {field.kind.value}, where dates or times are needed.")
    return replace(field, sql=(fn.in_utc if field.kind is Kind.ZONED else fn.as_timestamp)(field.sql))


def _sample(scope: Scope, field: Field) -> list[Any]:
    if field.table:
        return scope.evidence.values(field.table, field.name)
    known = sa.select(field.sql).select_from(scope.joined([field])).where(field.sql.is_not(None))
    return [value for (value,) in scope.evidence.look(known.limit(_SAMPLED), scope.lines)]


def _kind_of_text(sample: Sequence[Any]) -> Kind:
    if any(_ZONE_SUFFIX.search(str(value)) for value in sample):
        return Kind.ZONED
    return Kind.DATE if {len(str(value)) for value in sample} == {len("2025-01-31")} else Kind.TIMESTAMP


def counted_time(sample: Sequence[Any]) -> str | None:
    """Return "yyyymmdd", "seconds" or "milliseconds" if these whole numbers look like times in that form."""
    known = [value for value in sample if not isinstance(value, int) or value > 0]
    for unit, (low, high) in _COUNTED.items():
        if known and all(isinstance(value, int) and low <= value <= high for value in known):
            return unit
    return None


def _from_number(field: Field, unit: str) -> Field:
    # Warehouses write 0 or -1 for an unknown date.
    number = replace(field, sql=sa.case((field.sql > 0, field.sql)))
    if unit == "yyyymmdd":
        part = partial(sa.func.substr, fn.as_text(number.sql), type_=sa.String)
        iso_date = part(1, 4) + "-" + part(5, 2) + "-" + part(7, 2)
        return parsed(number, fn.parse_timestamp(iso_date), Kind.DATE, "a date such as 20250131")
    seconds = number.sql if unit == "seconds" else fn.quotient(number.sql, 1000)
    epoch = zones.timestamp(datetime(1970, 1, 1))
    return replace(field, sql=fn.plus_seconds(epoch, seconds), kind=Kind.ZONED)


def shop_time(scope: Scope, moment: Field, options: ModelOptions) -> Field:
    """Move the times to the shop's zone: instants from UTC, and the others from the zone they are stored in."""
    shop = options.timezone or "UTC"
    stored = options.stored_timezone or shop
    texts = [raw for raw, _, _ in moment.parsed if raw.kind is not Kind.INTEGER]
    is_zoned = moment.kind is Kind.ZONED
    origins = {"UTC", stored} if texts else {"UTC" if is_zoned else stored}
    if origins == {shop} or moment.kind is Kind.DATE:
        return moment
    is_instant = _has_offset(texts[0]) if texts else sa.literal(int(is_zoned)) == 1
    years = (fn.year(end(moment.sql)) for end in (sa.func.min, sa.func.max))
    clocks = sa.func.max(fn.hour(moment.sql) + fn.minute(moment.sql))
    span = sa.select(*years, clocks, fn.count_if(is_instant), sa.func.count(moment.sql))
    [(first, last, clock, instants, known)] = scope.database.rows(
        span.select_from(scope.joined([moment])), "Find the period"
    )

    def from_zone(zone: str) -> Expression:
        return (
            moment.sql
            if zone == shop
            else zones.shifted(moment.sql, zone, shop, (first or 2000, last or 2000))
        )

    if not instants:
        # pandas and many databases keep a plain date as its midnight.
        return replace(moment, sql=from_zone(stored)) if clock else moment
    if instants >= known:
        return replace(moment, sql=from_zone("UTC"))
    return replace(moment, sql=sa.case((is_instant, from_zone("UTC")), else_=from_zone(stored)))


def _has_offset(text: Field) -> Expression:
    """Tell for each row whether a zone follows the time. A shop's later rows may have one where its first have none."""
    rest = sa.func.substr(sa.func.trim(fn.as_text(text.sql)), len("2025-01-31 10:00") + 1, type_=sa.String)
    return sa.or_(*(sa.func.replace(rest, mark, "") != rest for mark in ("+", "-", "/", "Z", "UTC", "GMT")))


def boundary(text: str, options: ModelOptions) -> Expression:
    """Convert the value of `since` or `until` to a timestamp in the shop's time zone."""
    return zones.timestamp(options.moment(text))
