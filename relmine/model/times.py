"""Reading a column as the shop's wall-clock time."""

import re
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from relmine.errors import InputError
from relmine.model import zones
from relmine.model.fields import Field, parsed
from relmine.model.scope import Scope
from relmine.options.source import ModelOptions
from relmine.sources import functions as fn
from relmine.sources.catalog import MOMENTS, Kind
from relmine.sources.functions import Expression

_ZONE_SUFFIX = re.compile(r"\d:\d\d(\.\d+)? ?(Z|[+-]\d\d(:?\d\d)?)$")


def as_moment(scope: Scope, field: Field) -> Field:
    """The field as a timestamp; one of kind ZONED is in UTC."""
    if field.kind in (Kind.TEXT, Kind.OTHER) or (field.kind in MOMENTS and scope.database.mixes_types):
        sample = scope.evidence.values(field.table, field.name) if field.table else []
        is_zoned = any(_ZONE_SUFFIX.search(str(value)) for value in sample)
        is_date = bool(sample) and all(len(str(value)) == len("2025-01-31") for value in sample)
        kind = Kind.ZONED if is_zoned else Kind.DATE if is_date else Kind.TIMESTAMP
        return parsed(field, fn.parse_timestamp(field.sql), kind, "a date such as 2025-01-31")
    if field.kind not in MOMENTS:
        raise InputError(f"{field.text} holds {field.kind.value}, where dates or times are needed.")
    return replace(field, sql=(fn.in_utc if field.kind is Kind.ZONED else fn.as_timestamp)(field.sql))


def shop_time(scope: Scope, moment: Field, options: ModelOptions) -> Field:
    shop = options.timezone or "UTC"
    stored = "UTC" if moment.kind is Kind.ZONED else options.stored_timezone or shop
    if stored == shop or moment.kind is Kind.DATE:
        return moment
    span = sa.select(fn.year(sa.func.min(moment.sql)), fn.year(sa.func.max(moment.sql)))
    [(first, last)] = scope.database.rows(span.select_from(scope.joined([moment])), "Find the period")
    return replace(moment, sql=zones.shifted(moment.sql, stored, shop, (first or 2000, last or 2000)))


def boundary(text: str, options: ModelOptions) -> Expression:
    """`--since` or `--until` in shop time."""
    moment = datetime.fromisoformat(text)
    if moment.tzinfo:
        moment = moment.astimezone(ZoneInfo(options.timezone or "UTC")).replace(tzinfo=None)
    return zones.timestamp(moment)
