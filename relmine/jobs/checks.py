"""Data that is late, short, doubled or damaged must not be mined, since the result would replace a good one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from relmine.jobs.health import Health, Week, iso_day
from relmine.jobs.options import JobOptions
from relmine.wording import counted, day_text, percent

# A long weekend, or a load that is a night or two late, is no fault.
_HOLIDAY = 3
# Whole weeks keep the weekdays. A closure that moves by a few days is covered by the allowance for a holiday.
_YEAR = 52 * 7
# Fewer baskets than this can be missing by chance.
_TELLING_BASKETS = 20
_LEAST_Z = 5
_LEAST_VOLUME = 0.6
_LEAST_KEPT = 0.8
_MOST_NEW_FAULTS = 0.1
# The usual share of faulty lines follows the data this slowly, so that a fault that grows night by night still shows.
_DRIFT = 0.03
_UNITS = ("basket", "line")


@dataclass(frozen=True)
class Check:
    """`now` is the data from the day `start`, if the job has a window, to the day before `end`."""

    now: Health
    before: Health | None
    start: int | None
    end: int
    limits: JobOptions

    def problems(self) -> list[str]:
        """Return a sentence for each way in which the data is unlike the job's history, or beyond its limits."""
        found = [*self._lost(), *self._late(), *self._doubled(), *self._faulty()]
        if self.limits.min_baskets and self.now.baskets < self.limits.min_baskets:
            found.append(
                f"There are {counted(self.now.baskets, 'basket')}, and min_baskets is {self.limits.min_baskets:,}."
            )
        return found or list(self._short())

    def handed_on(self, is_accepted: bool) -> Health:
        """Return what the next run is to be checked against. Accepted data sets a new level."""
        before = self.before
        gap = len(self._missed_days())
        is_live = bool(self.now.days) and (self.start is not None or gap <= _HOLIDAY)
        now = replace(self.now, closed_days=self._closed_days(is_live))
        if before is None:
            return replace(now, usual_faults=now.faults, usual_gap=gap if is_live else None)
        first = min(now.days, default=0) if self.start is None else self.start
        earlier = {day: own for day, own in before.history.items() if day < first}
        if is_accepted:
            return replace(
                now,
                earlier_days=earlier,
                usual_faults=now.faults,
                usual_gap=gap if is_live else None,
                level_since=max(now.days, default=0) - 6,
            )
        usual = {
            what: min(share, (1 - _DRIFT) * before.usual_faults.get(what, share) + _DRIFT * share)
            for what, share in now.faults.items()
        }
        usual_gap = before.usual_gap
        if usual_gap is None:
            usual_gap = gap if is_live else None
        elif self._lag_is_in_doubt(before):
            usual_gap = min(usual_gap, gap)
        return replace(
            now,
            earlier_days=earlier,
            usual_faults=usual,
            usual_gap=usual_gap,
            level_since=before.level_since,
        )

    @property
    def _history(self) -> dict[int, tuple[int, int]]:
        return (self.before.history if self.before else {}) | self.now.days

    def _missed_days(self) -> list[int]:
        last = max(self.now.days, default=self.end)
        return list(Week(self._history, before=last + 1).trading_days(last + 1, self.end))

    def _closed_days(self, is_live: bool) -> list[int]:
        """Return the days of the closures that this run or an earlier one saw. Days between windows are not among them."""
        history = self._history
        week = Week(history)
        edges = [*sorted(self.now.days), *([self.end] if is_live else [])]
        if self.start is not None and min(history, default=self.start) < self.start:
            edges.insert(0, self.start - 1)
        pauses = (list(week.trading_days(one + 1, other)) for one, other in pairwise(edges))
        closed = {day for pause in pauses if len(pause) > _HOLIDAY for day in pause}
        return sorted(closed.union(self.before.closed_days if self.before else ()) - history.keys())

    def _lag_is_in_doubt(self, before: Health) -> bool:
        """Tell whether the data went on without the days that the last run waited for. The shop may have been closed."""
        last = max(before.days, default=self.end)
        awaited = islice(Week(before.history).trading_days(last + 1, self.end), before.usual_gap or 0)
        return max(self.now.days, default=last) > last and self.now.days.keys().isdisjoint(awaited)

    def _longest_pause(self, before: Health) -> int:
        """Return how many trading days may be without sales at any time of year: a holiday on top of the usual lag."""
        lag = before.usual_gap or 0
        return _HOLIDAY + (min(lag, _HOLIDAY) if self._lag_is_in_doubt(before) else lag)

    def _late(self) -> Iterator[str]:
        if not self.now.days:
            return
        last = max(self.now.days)
        missed = self._missed_days()
        text = f"The data ends on {_day(last)}, {counted(len(missed), 'trading day')} short of {_day(self.end - 1)}"
        if self.limits.max_days_late is not None:
            if len(missed) > self.limits.max_days_late:
                yield f"{text}, and max_days_late is {self.limits.max_days_late}."
            return
        days = sorted(self._history)
        pace = sum(self._history[day][0] for day in days) / (days[-1] - days[0] + 1)
        if self.before and self.before.usual_gap is not None:
            allowed: float = self._longest_pause(self.before)
            missed = [day for day in missed if day - _YEAR not in self.before.closed_days]
        else:
            allowed = math.inf if self.start is None else max((self.end - self.start) / 2, _HOLIDAY)
        if len(missed) > allowed and len(missed) * pace >= _TELLING_BASKETS:
            yield f"{text}."

    def _lost(self) -> Iterator[str]:
        """Compare what both runs saw: the same days, or everything where there are no dates or no window."""
        before = self.before
        if before is None:
            return
        shared = [
            day for day in before.days if (self.start is None or day > self.start) and day < self.end - 1
        ]
        where = f"The days from {_day(min(shared))} to {_day(max(shared))} had" if shared else "There were"
        if shared:
            had, has = (_totals(each.days, shared) for each in (before, self.now))
        elif self.start is None and not before.days:
            had, has = ([each.baskets, each.lines] for each in (before, self.now))
        else:
            return
        losses = (
            text
            for unit, then, now in zip(_UNITS, had, has, strict=True)
            for text in lost_rows(then, now, where, unit)
        )
        yield from islice(losses, 1)

    def _short(self) -> Iterator[str]:
        """Compare the days that are new, and at least a week, with what their weekdays usually bring."""
        before = self.before
        if not before or not before.days or not self.now.days:
            return
        last = max(self.now.days)
        first = max(
            min(max(before.days) + 1, last - 6), min(self.now.days) if self.start is None else self.start
        )
        week = Week(before.history, before.level_since, before=max(first, before.level_since + 7))
        closed = {day + shift for day in before.closed_days for shift in (0, _YEAR)} - self.now.days.keys()
        days = [day for day in week.trading_days(first, last + 1) if day not in closed]
        # The days that could pass without any sales while they lasted are no shortfall afterwards.
        pause = max(self._longest_pause(before), self.limits.max_days_late or 0)
        for day in [day for day in days if day not in self.now.days][:pause]:
            days.remove(day)
        if not week.is_known or not days:
            return
        least = _LEAST_VOLUME if self.limits.min_volume is None else float(self.limits.min_volume)
        found = _totals(self.now.days, days)
        usual = [sum(week.usual(day)[part] for day in days) for part in (0, 1)]
        for unit, count, expected in zip(_UNITS, found, usual, strict=True):
            if count < least * expected and (1 - count / expected) * math.sqrt(usual[0]) >= _LEAST_Z:
                yield (
                    f"The days from {_day(days[0])} to {_day(days[-1])} have {counted(count, unit)}, "
                    f"which is {percent(count / expected)} of the usual {expected:,.0f}."
                )
                return

    def _doubled(self) -> Iterator[str]:
        before = self.before
        # In some shops every sale has two lines.
        if not before or 2 * len(before.doubled_days) >= len(before.days):
            return
        if days := sorted(set(self.now.doubled_days).difference(before.doubled_days)):
            when = _day(days[-1])
            if days[1:]:
                when = f"{len(days):,} days from {_day(days[0])} to {when}"
            yield f"The lines of {when} seem to be loaded twice: every item has an even number of them."

    def _faulty(self) -> Iterator[str]:
        for what, share in self.now.faults.items():
            text = f"{percent(share)} of the lines {what}"
            if self.limits.max_left_out is not None:
                if share > float(self.limits.max_left_out):
                    yield f"{text}, and max_left_out is {percent(float(self.limits.max_left_out))}."
            elif self.before and what in self.before.usual_faults:
                usual = self.before.usual_faults[what]
                if share > usual + _MOST_NEW_FAULTS and (share - usual) * self.now.lines >= _TELLING_BASKETS:
                    yield f"{text}, where {percent(usual)} is usual."


def lost_rows(then: int, now: int, where: str = "There were", unit: str = "row") -> Iterator[str]:
    if now < _LEAST_KEPT * then and then - now >= _TELLING_BASKETS:
        yield f"{where} {counted(then, unit)} in the last good run, and {now:,} in this one."


def _totals(days: dict[int, tuple[int, int]], chosen: list[int]) -> list[int]:
    return [sum(days.get(day, (0, 0))[part] for day in chosen) for part in (0, 1)]


def _day(number: int) -> str:
    return day_text(iso_day(number))
