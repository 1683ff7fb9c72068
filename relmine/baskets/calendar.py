"""The times of the lines settle which parts of the calendar a command may choose as attributes by itself."""

from typing import NamedTuple

import sqlalchemy as sa

from relmine.baskets.lines import Lines, remembered
from relmine.baskets.merging import merged
from relmine.caller import setting, settings
from relmine.infer.attributes import CALENDAR
from relmine.infer.model import Model
from relmine.infer.zones import sleeps_by_day
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind


class Calendar(NamedTuple):
    attributes: list[str]
    quiet_hour: int | None = None
    """Where the times seem to be in UTC, the shop's night seems to begin at this hour."""


@remembered
def calendar_of(lines: Lines) -> Calendar:
    model = lines.model
    # A basket that is a customer's whole history has no day of its own.
    is_lifelong = model.customer is not None and model.customer.text == model.basket.text
    if model.time is None or not model.extras.has_time or is_lifelong:
        return Calendar([])
    moment, weight = merged(lines, "timed_lines", time=model.time).c
    parts = {
        "weekday": fn.weekday(moment),
        "daypart": CALENDAR["daypart"](moment),
        "month": fn.year(moment) * 12 + fn.month(moment),
        "hour": fn.hour(moment),
    }
    rows = sa.select(*(part.label(name) for name, part in parts.items()), weight).where(moment.is_not(None))
    *slots, weight = rows.subquery("slots").c
    with lines.database.observer.aside():
        found = lines.database.rows(
            sa.select(*slots, fn.total(weight)).group_by(*slots), "Look at the calendar"
        )
    weekdays, dayparts, months = (len({row[place] for row in found}) for place in range(3))
    by_hour = [0] * 24
    for *_, hour, count in found:
        by_hour[int(hour)] += count
    quiet = None if _has_zone(model) else sleeps_by_day(by_hour)
    varies = {
        "weekday": weekdays > 1 and quiet is None,
        "daypart": dayparts > 1 and quiet is None,
        # With less than two years, a month cannot be told from a trend.
        "month": months >= 24,
    }
    return Calendar([name for name in varies if varies[name]], quiet)


def zone_notes(lines: Lines) -> list[str]:
    """Return a note that asks for the shop's zone, if the times seem to be in UTC."""
    time = lines.model.time
    if time is None or (quiet := calendar_of(lines).quiet_hour) is None:
        return []
    stored = "" if time.kind is Kind.ZONED else f"{settings(stored_timezone='UTC')} and "
    return [
        f"Hardly any order is placed from {quiet}:00 to {quiet + 6}:00, so the times may be in UTC. "
        f"No command chooses weekday or daypart until it has {stored}the shop's {setting('timezone')}."
    ]


def _has_zone(model: Model) -> bool:
    is_zoned = model.time is not None and model.time.kind is Kind.ZONED
    # Times that are said to be in UTC are still not the shop's.
    is_local = model.given.stored_timezone not in (None, "UTC") and not is_zoned
    return is_local or bool(model.given.timezone and (is_zoned or model.given.stored_timezone))
