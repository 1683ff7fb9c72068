"""Timestamps move between time zones by plain arithmetic, since not every database knows the zones."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from relmine.sources import functions as fn
from relmine.sources.functions import Expression

_STEP = timedelta(minutes=15)
_DAY = timedelta(days=1)
_QUIET_HOURS = 6


def sleeps_by_day(by_hour: Sequence[int]) -> int | None:
    """Return the hour at which six quiet hours of the day begin, if the night is busier, as on a clock in UTC."""
    total = sum(by_hour)
    # Plain dates all fall on midnight, and a nightly import on a few hours.
    if total < 100 or sum(map(bool, by_hour)) < _QUIET_HOURS:
        return None
    night = sum(by_hour[:_QUIET_HOURS])
    spans = {hour: sum(by_hour[hour : hour + _QUIET_HOURS]) for hour in range(5, 17)}
    quiet = min(spans, key=spans.__getitem__)
    return quiet if 20 * spans[quiet] <= total <= 20 * night and night > 2 * spans[quiet] else None


def timestamp(moment: datetime) -> Expression:
    return fn.as_timestamp(sa.literal(moment.isoformat(" ")))


def shifted(time: Expression, stored: str, shop: str, years: tuple[int, int]) -> Expression:
    """Convert a time from the stored zone to the shop's. The result is right from the first to the last year."""
    first, last = (min(max(year, 1970), 2100) for year in years)
    spans = _spans(ZoneInfo(stored), ZoneInfo(shop), datetime(first, 1, 1), datetime(last + 1, 1, 1))
    *earlier, (_, latest) = spans
    whens = [(time < timestamp(end), seconds) for end, seconds in earlier]
    return fn.plus_seconds(time, sa.case(*whens, else_=latest) if whens else sa.literal(latest))


def _spans(stored: ZoneInfo, shop: ZoneInfo, start: datetime, end: datetime) -> list[tuple[datetime, int]]:
    """List the periods in which the zones differ by a fixed amount, each as its end and that amount in seconds."""

    def offsets(moment: datetime) -> tuple[timedelta, timedelta]:
        aware = moment.replace(tzinfo=stored)
        return aware.utcoffset() or timedelta(), aware.astimezone(shop).utcoffset() or timedelta()

    def difference(moment: datetime) -> int:
        here, there = offsets(moment)
        return int((there - here).total_seconds())

    spans = []
    moment = start
    while moment < end:
        step = _DAY if offsets(moment) == offsets(moment + _DAY) else _STEP
        if difference(moment) != difference(moment + step):
            spans.append((moment + step, difference(moment)))
        moment += step
    return [*spans, (end, difference(end))]
