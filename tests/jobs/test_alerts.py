"""An alert is rare and worth reading."""

from datetime import date, timedelta

import pandas as pd
import pytest

import relmine
from relmine.jobs.alerts import Alert, was_reported, worth_an_alert
from tests.jobs import replay
from tests.jobs.conftest import shop_lines

CLEAR = {"rule_id": "clear", "q_value": 1e-6, "lift_before": 1.0, "lift_after": 3.0}
FAINT = CLEAR | {"rule_id": "faint", "q_value": 0.02}
LAUNCH = CLEAR | {"rule_id": "launch", "lift_before": None}
WITHDRAWAL = CLEAR | {"rule_id": "withdrawal", "lift_after": None}


def day(number):
    return date(2025, 1, 1) + timedelta(number)


@pytest.mark.parametrize(
    ("changes", "days_since_alert", "expected"),
    [
        ([FAINT, LAUNCH, WITHDRAWAL], 14, {"faint"}),
        ([FAINT, LAUNCH, WITHDRAWAL], 13, set()),
        ([FAINT, LAUNCH, WITHDRAWAL, CLEAR], 1, {"faint", "clear"}),
    ],
)
def test_only_a_clear_change_breaks_the_quiet_after_an_alert(changes, days_since_alert, expected):
    assert worth_an_alert(changes, [Alert(["a", "b"], True, timedelta(days_since_alert))]) == expected


def test_a_link_that_rose_and_fell_is_news_when_it_rises_again():
    rose, fell = Alert(["a", "b"], True, timedelta(50)), Alert(["a", "b", "c"], False, timedelta(20))
    assert was_reported(frozenset("ab"), True, [rose])
    assert not was_reported(frozenset("ab"), True, [rose, fell])
    assert not was_reported(frozenset("ac"), True, [rose])


@pytest.mark.parametrize(
    ("top", "nights"), [('window = "30 days"', (12, 43, 44, 74)), ("", (30, 40, 50, 60))]
)
def test_a_lasting_change_is_an_alert_only_once(folder, top, nights):
    folder.holds(shop_lines(0, 75, lambda day: {(16, 17): 0.8} if day >= 30 else {}))
    job = folder.runs(top, more="max_length = 2")
    first, *_, last = [relmine.run(job, as_of=day(night)) for night in nights][1:]
    assert (first.alerts, last.alerts, len(last)) == (1, 0, 1)
    assert "Reported before." in " ".join(last.lines())


@pytest.mark.parametrize(
    ("sold_first", "change", "text"),
    [
        (True, "gone", "stopped   p16 stopped selling: no basket had it from 31 January to 1 March 2025."),
        (
            False,
            "new",
            "began     p16 began to sell, or is back: no basket had it from 1 to 30 January 2025.",
        ),
    ],
)
def test_a_product_that_came_or_went_is_told_once_and_is_no_alert(folder, sold_first, change, text):
    lines = shop_lines(0, 60, lambda _: {(17, 16): 0.6, (18, 16): 0.6})
    folder.holds(lines[(lines["item"] != "p16") | ((lines["sold_at"] < pd.Timestamp(day(30))) == sold_first)])
    relmine.run(folder.runs(more="max_length = 2"), as_of=day(30))
    found = relmine.run(folder.job, as_of=day(60))
    assert ([row["change"] for row in found], found.alerts) == ([change] * 2, 0)
    shown = [line for line in found.lines(rows=10) if "p16" in line]
    assert [line[: len(text)] for line in shown] == [text]
    assert "Reported before" not in shown[0]


def test_a_new_product_does_not_hide_a_changed_link_among_the_products_that_it_sells_with(folder):
    lines = shop_lines(0, 60, lambda day: {(2, 3): 0.45 if day >= 30 else 0.1})
    pairs = lines[lines["item"].isin(["p2", "p3"]) & (lines["sold_at"] >= pd.Timestamp(day(30)))]
    folder.holds(pd.concat([lines, pairs[pairs.duplicated("order_id")].assign(item="gift")]))
    relmine.run(folder.runs(), as_of=day(30))
    alerts = [row for row in relmine.run(folder.job, as_of=day(60)) if row["alert"]]
    assert [sorted(row["antecedent"] + row["consequent"]) for row in alerts] == [["p2", "p3"]]


@pytest.mark.slow
def test_a_real_shop_alerts_once_for_a_planted_link_and_takes_christmas_for_no_fault(data, tmp_path):
    replay.write_shop(data, tmp_path)
    planted = replay.PLANTED[0]
    days = [planted.start + timedelta(days) for days in (-30, -17, 0, 13, 44)]
    christmas = [date(2017, 11, 24), *replay.every_day(date(2017, 12, 25), date(2017, 12, 27))]
    nights = list(replay.replay(tmp_path, "discover", days + christmas))
    assert [night.refusal for night in nights if night.refusal] == []
    assert [night.day for night in nights[: len(days)] if night.alerts] == [days[3]]
    assert replay.days_to_report(planted, nights) == 13
