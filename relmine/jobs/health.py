"""A step notes what it sees of the data, so that the next run can tell whether something is missing."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import date, timedelta
from itertools import accumulate
from statistics import median
from typing import Self

import sqlalchemy as sa

from relmine.baskets.accounting import account_of
from relmine.baskets.lines import Lines, remembered
from relmine.infer.fields import Field
from relmine.sources import functions as fn

_EPOCH = date(1970, 1, 1)
_REMEMBERED_DAYS = 400
_WEEKS = 8
# A few lines that come this many days after all others have a wrong date.
_STRAY_DAYS = 30
_STRAY_SHARE = 0.005
_STRAY_LINES = 20
# So many items all have an even number of lines by chance on at most one day in 65,000.
_TELLING_ITEMS = 16
_NEEDED = {"label": "have no product name", "amount": "have no amount"}
LEFT_OUT = "are left out"


@dataclass(frozen=True)
class Health:
    """Days count from 1970. The first five fields are what one run saw, and the others are handed on from run to run."""

    baskets: int
    lines: int
    days: dict[int, tuple[int, int]]
    """Each day with sales has its baskets and its lines."""
    faults: dict[str, float]
    """These shares of the lines are left out, or lack something. A key completes "12% of the lines …"."""
    doubled_days: list[int] = field(default_factory=list)
    """On these days every item has an even number of lines, as when a load has run twice."""
    earlier_days: dict[int, tuple[int, int]] = field(default_factory=dict)
    usual_faults: dict[str, float] = field(default_factory=dict)
    usual_gap: int | None = None
    """The data usually ends this many trading days early. It is None for data that nobody keeps up to date."""
    level_since: int = 0
    """The usual volume is judged by the days from this one on."""
    closed_days: list[int] = field(default_factory=list)
    """Good runs saw these trading days without sales, in stretches that were longer than a holiday."""

    @classmethod
    def loaded(cls, text: str) -> Self:
        stored = json.loads(text)
        days = {
            name: {int(day): tuple(own) for day, own in stored[name].items()}
            for name in ("days", "earlier_days")
        }
        return cls(**(stored | days))

    def stored(self) -> dict[str, object]:
        first = max(self.days, default=0) - _REMEMBERED_DAYS
        days = {
            name: {day: own for day, own in getattr(self, name).items() if day > first}
            for name in ("days", "earlier_days")
        }
        return asdict(self) | days | {"closed_days": [day for day in self.closed_days if day > first]}

    @property
    def history(self) -> dict[int, tuple[int, int]]:
        return self.earlier_days | self.days


class Week:
    """This is what each weekday usually brings, going by its last few weeks before some day."""

    def __init__(self, days: dict[int, tuple[int, int]], since: int = 0, before: int | None = None) -> None:
        known = [day for day in days if since <= day and (before is None or day < before)]
        last = max(known, default=0)
        # No run may have seen the weeks before the first of these days, so they do not count as closed.
        recent = [day for day in known if day > last - 7 * _WEEKS]
        span = range(min(recent), last + 1) if recent else range(0)
        self.is_known = len(span) >= 7
        self._usual = [
            [
                median([days.get(day, (0, 0))[part] for day in span if day % 7 == weekday] or [0])
                for part in (0, 1)
            ]
            for weekday in range(7)
        ]

    def usual(self, day: int) -> list[float]:
        """Return the usual baskets and lines of this day's weekday."""
        return self._usual[day % 7]

    def trading_days(self, start: int, stop: int) -> Iterator[int]:
        """Yield the days on whose weekday the shop is usually open, which is all of them until a week is known."""
        return (day for day in range(start, stop) if not self.is_known or self.usual(day)[0])


@remembered
def health_of(lines: Lines) -> Health:
    model = lines.model
    account = account_of(lines)
    dated = _dated(lines, basket=model.basket)
    query = sa.select(dated.c.day, fn.count_distinct(dated.c.basket), sa.func.count()).group_by(dated.c.day)
    found = lines.database.rows(query, "Check the data")
    faults = {LEFT_OUT: account.unasked / max(account.lines + account.unasked, 1)}
    faults |= {what: count / max(account.lines, 1) for what, count in account.lacking.items()}
    doubled, blanks = _flaws(lines)
    faults |= {what: count / max(account.lines, 1) for what, count in blanks.items()}
    days = {day: (baskets, count) for day, baskets, count in found if day is not None}
    if days:
        last = last_real_day({day: count for day, (_, count) in days.items()})
        days = {day: own for day, own in days.items() if day <= last}
    return Health(sum(baskets for _, baskets, _ in found), account.lines, days, faults, doubled)


def _flaws(lines: Lines) -> tuple[list[int], dict[str, int]]:
    """Return the days that look doubled, and how many lines lack each value that results are made of."""
    needed = {role: own for role in _NEEDED if (own := lines.model.roles[role]) and not own.doubt}
    dated = _dated(lines, item=lines.model.item, **needed)
    blanks = (fn.count_if(dated.c[role].is_(None)).label(role) for role in needed)
    by_item = sa.select(dated.c.day, sa.func.count().label("lines"), *blanks)
    items = by_item.group_by(dated.c.day, dated.c.item).subquery("items_by_day")
    odd = fn.count_if(fn.quotient(items.c.lines, 2) * 2 != items.c.lines)
    totals = (fn.total(items.c[role]) for role in needed)
    query = sa.select(items.c.day, sa.func.count(), odd, *totals).group_by(items.c.day)
    found = lines.database.rows(query, "Check the data")
    doubled = [day for day, sold, odd, *_ in found if day is not None and sold >= _TELLING_ITEMS and not odd]
    lacking = {_NEEDED[role]: sum(row[place] for row in found) for place, role in enumerate(needed, start=3)}
    return sorted(doubled), lacking


def _dated(lines: Lines, **fields: Field) -> sa.Subquery:
    """Select these fields of each line, and its day, which is NULL where the data has no dates."""
    time = lines.model.time
    rows = lines.step("checked_lines", **fields, **({"time": time} if time else {}))
    day = fn.as_code(fn.epoch_day(rows.c.time) if time else sa.null())
    return sa.select(day.label("day"), *(rows.c[name] for name in fields)).subquery("dated")


def last_real_day(lines_by_day: dict[int, int]) -> int:
    """Return the last day, unless it is one of a few strays long after the rest."""
    days = sorted(lines_by_day, reverse=True)
    total = sum(lines_by_day.values())
    few = min(max(_STRAY_SHARE * total, _STRAY_LINES), total / 10)
    later = accumulate(lines_by_day[day] for day in days)
    ends = (
        day
        for day, after, lines in zip(days[1:], days, later, strict=False)
        if lines <= few and after - day > _STRAY_DAYS
    )
    return min(ends, default=days[0])


def day_number(moment: date) -> int:
    return moment.toordinal() - _EPOCH.toordinal()


def iso_day(number: int) -> str:
    return (_EPOCH + timedelta(days=number)).isoformat()
