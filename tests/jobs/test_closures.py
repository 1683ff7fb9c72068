"""A closure that a job has seen must not excuse a feed that stops at another time of year."""

from datetime import date, timedelta

import pytest

import relmine
from relmine.jobs.checks import Check
from relmine.jobs.health import Health
from relmine.jobs.options import JobOptions

CLOSURE = range(40, 50)


def refusals(nights, has_sales, accepted=(), window=30, **limits):
    """Return the nights that fail. `has_sales(day, night)` says whether that night's data has the day."""
    before = None
    failed = []
    for night in nights:
        days = {day: (100, 300) for day in range(night - window, night) if has_sales(day, night)}
        now = Health(100 * len(days), 300 * len(days), days, {})
        check = Check(now, before, night - window, night, JobOptions(**limits))
        if check.problems() and night not in accepted:
            failed.append(night)
        else:
            before = Health(**check.handed_on(night in accepted).stored())
    return failed


def without(*pauses):
    return lambda day, _: not any(day in pause for pause in pauses)


@pytest.mark.parametrize(
    "earlier",
    [[60, 190], [50, 190], [50], [50, 51, 52, 53, 190], [30, 190]],
    ids=["within a window", "at its end", "in the last run", "night by night", "between windows"],
)
def test_a_closure_does_not_excuse_an_outage_in_another_season(earlier):
    assert refusals([*earlier, 208], without(CLOSURE, range(200, 300))) == [208]


def test_an_accepted_closure_passes_until_it_is_over_and_is_not_taken_for_a_lag():
    has_sales = without(range(40, 47), range(70, 99))
    assert refusals(range(30, 76), has_sales, accepted=[44]) == [74, 75]


@pytest.mark.parametrize(("shift", "passes"), [(364, True), (366, True), (362, True), (340, False)])
def test_a_closure_passes_at_about_the_same_dates_a_year_later(shift, passes):
    has_sales = without(CLOSURE, range(CLOSURE.start + shift, CLOSURE.stop + shift))
    assert (refusals(range(55, 430), has_sales) == []) == passes


def test_days_that_no_run_saw_are_no_closure_a_year_later():
    assert refusals([30, 190, 460, 472], without(range(464, 500))) == [472]


def test_days_that_no_run_saw_do_not_make_every_weekday_a_closed_one():
    assert refusals([30, 200, 206], without(range(200, 300)), window=14) == [206]


def test_a_feed_that_is_always_late_or_is_loaded_weekly_keeps_its_allowance():
    assert refusals(range(30, 90), lambda day, night: day < night - 8) == []
    assert refusals(range(34, 90), lambda day, night: day < night - night % 7) == []


def test_a_pause_within_the_jobs_own_limit_is_no_shortfall_afterwards():
    assert refusals([30, 40, 52], without(CLOSURE)) == [52]
    assert refusals([30, 40, 52], without(CLOSURE), max_days_late=10) == []


@pytest.mark.slow
def test_a_real_shops_christmas_does_not_excuse_a_stale_feed(data, folder):
    source = data / "online_retail" / "online_retail.csv.gz"
    job = folder.runs(more="max_length = 2")
    job.write_text(job.read_text().replace("shop.duckdb", source.as_posix()))
    for night in (date(2011, 1, 4), date(2011, 12, 1)):
        relmine.run(job, as_of=night)
    with pytest.raises(relmine.DataError, match="8 trading days short"):
        relmine.run(job, as_of=night + timedelta(19))
