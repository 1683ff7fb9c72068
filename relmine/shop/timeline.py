"""The example shop's orders are spread over one year, following a weekly pattern of trade."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from relmine.arrays import Flags, Ints, offsets_of

FIRST_DAY = date(2025, 1, 1)
DAYS = 365
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DAYPART_STARTS = {"night": 0, "morning": 6, "afternoon": 12, "evening": 17}

# Relative trade in each hour from 7:00 to 22:00.
OPENING_HOUR = 7
_WORKDAY = (2, 4, 5, 6, 7, 9, 8, 7, 7, 9, 12, 12, 9, 5, 2)
_FRIDAY = (2, 4, 5, 7, 8, 10, 9, 8, 9, 13, 19, 20, 15, 9, 4)
_SATURDAY = (2, 5, 10, 15, 17, 16, 15, 14, 13, 12, 10, 8, 6, 4, 2)
_SUNDAY = (1, 2, 5, 9, 12, 13, 13, 12, 11, 10, 8, 6, 4, 2, 1)
_WEEK = (_WORKDAY, _WORKDAY, _WORKDAY, _WORKDAY, _FRIDAY, _SATURDAY, _SUNDAY)


@dataclass(frozen=True)
class Timeline:
    """Orders are numbered from 0 in order of time; `first_order[h]` is the first one from the year's hour h on."""

    first_order: Ints

    def seconds(self, rng: np.random.Generator, orders: Ints) -> Ints:
        """Draw the second of the year at which each of these orders is placed."""
        hour = np.searchsorted(self.first_order, orders, side="right") - 1
        first = self.first_order[hour]
        end = self.first_order[hour + 1]
        # Each order falls in its own slice of the hour, so times rise with numbers without a sort.
        into_hour = ((orders - first) * 3600 + rng.integers(3600, size=len(orders))) // (end - first)
        return hour * 3600 + into_hour

    def weekly_orders(self, weekday: str, from_hour: int) -> Ints:
        """Return each week's first order on this weekday from this hour on, where there is one."""
        days = np.flatnonzero(_weekday_of_day(np.arange(DAYS)) == WEEKDAYS.index(weekday))
        first = self.first_order[days * 24 + from_hour]
        end = self.first_order[(days + 1) * 24]
        return first[first < end]


def draw_timeline(rng: np.random.Generator, orders: int) -> Timeline:
    week = np.zeros((len(WEEKDAYS), 24))
    week[:, OPENING_HOUR : OPENING_HOUR + len(_WORKDAY)] = _WEEK
    trade = week[_weekday_of_day(np.arange(DAYS))].ravel()
    is_open = trade > 0
    per_hour = np.zeros(len(trade), np.int64)
    per_hour[is_open] = rng.multinomial(orders, trade[is_open] / trade.sum())
    return Timeline(offsets_of(per_hour))


def weekday_of(seconds: Ints) -> Ints:
    """Return the position in `WEEKDAYS` of each second of the year."""
    return _weekday_of_day(seconds // 86_400)


def daypart_of(seconds: Ints) -> Ints:
    """Return the position in `DAYPART_STARTS` of each second of the year."""
    return np.digitize(seconds // 3600 % 24, list(DAYPART_STARTS.values())) - 1


def is_between(seconds: Ints, first: date, last: date) -> Flags:
    """Tell which seconds of the year fall on the days from `first` to `last`, both included."""
    days = seconds // 86_400
    return (days >= (first - FIRST_DAY).days) & (days <= (last - FIRST_DAY).days)


def _weekday_of_day(days: Ints) -> Ints:
    return (days + FIRST_DAY.weekday()) % 7
