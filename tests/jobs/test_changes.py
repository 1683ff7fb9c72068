from datetime import date, timedelta

import pandas as pd
import pytest

import relmine
from tests.jobs.conftest import shop_lines
from tests.support import run

BEFORE = {(10, 11): 0.5, (12, 13): 0.25, (14, 15): 0.4}
AFTER = {(16, 17): 0.5, (12, 13): 0.7, (14, 15): 0.4}
CHANGES = {("new", "p16 p17"), ("gone", "p10 p11"), ("stronger", "p12 p13")}


def day(number):
    return date(2025, 1, 1) + timedelta(number)


def changes(found):
    return {(row["change"], " ".join(sorted(row["antecedent"] + row["consequent"]))) for row in found}


@pytest.mark.parametrize("step", ["", '[[steps]]\ncommand = "discover"\n'])
def test_an_added_a_removed_and_a_strengthened_association_are_reported(folder, step):
    folder.holds(shop_lines(0, 60, lambda day: BEFORE if day < 30 else AFTER))
    job = folder.runs(more=step)
    assert "new baseline" in relmine.run(job, as_of=day(30)).info.notes[0]
    done = run("run", job, "--as-of", day(60), "--fail-on-change")
    assert (done.returncode, "\x1b" in done.stderr) == (3, False)
    (folder.path / "shop.duckdb").unlink()
    found = relmine.diff(folder.store)
    assert (changes(found), len(found)) == (CHANGES, 3)
    assert all(row["count_before"] and row["count_after"] for row in found)


@pytest.mark.parametrize("dropped", [[], ["sold_at"]])
def test_without_a_window_the_added_baskets_are_compared_with_those_before(folder, dropped):
    job, earlier = folder.runs(top=""), shop_lines(0, 30, lambda _: BEFORE).drop(columns=dropped)
    folder.holds(earlier)
    relmine.run(job)
    assert "no new baskets" in relmine.run(job).info.notes[0]
    folder.holds(pd.concat([earlier, shop_lines(1, 30, lambda _: AFTER, first_day=30).drop(columns=dropped)]))
    assert changes(relmine.run(job)) == CHANGES


@pytest.mark.slow
def test_two_periods_of_the_same_shop_report_nothing_though_rules_cross_the_thresholds(folder):
    quiet = 0
    for seed in range(10):
        folder.store.unlink(missing_ok=True)
        folder.holds(shop_lines(seed, 60, lambda _: BEFORE))
        relmine.run(folder.runs(), as_of=day(30))
        quiet += len(relmine.run(folder.job, as_of=day(60))) == 0
        assert folder.query(
            "SELECT count(*) FROM (SELECT rule_id FROM rules GROUP BY ALL HAVING count(*) = 1)"
        ) > [(5,)]
    assert quiet >= 9


@pytest.mark.slow
def test_ninety_nightly_runs_alert_once_for_a_change_on_day_61(folder):
    folder.holds(shop_lines(0, 90, lambda day: BEFORE | ({(16, 17): 0.6} if day >= 60 else {})))
    job = folder.runs('window = "30 days"\nkeep = 7', more="max_length = 2")
    nights = [relmine.run(job, as_of=day(night)) for night in range(1, 91)]
    [alerted] = [night for night, found in enumerate(nights, start=1) if found.alerts]
    assert 61 < alerted < 80
    assert changes(nights[-1]) == {("new", "p16 p17")}
    assert len(relmine.runs(folder.store)) <= 9


def test_bins_are_frozen_and_a_changed_model_starts_a_new_baseline(folder):
    lines = shop_lines(0, 60)
    folder.holds(lines.assign(income=lines["income"] + (lines["sold_at"] >= "2025-01-31") * 4000.5))
    job = folder.runs('window = "30 days"\n[model]\nattributes = ["income"]')
    relmine.run(job, as_of=day(30))
    relmine.run(job, as_of=day(60))
    assert folder.query("SELECT count(DISTINCT info -> 'bins') FROM steps") == [(1,)]
    assert folder.query(
        "SELECT 1 FROM rules WHERE segment <> [] GROUP BY rule_id HAVING count(DISTINCT rule) = 2"
    )
    folder.runs('window = "30 days"\n[model]\nattributes = ["weekday"]')
    assert "The model has changed" in relmine.run(job, as_of=day(60)).info.notes[0]


def test_launches_do_not_bury_a_change_among_products_that_sold_throughout(folder):
    links = {(n, n + 1): 0.8 for n in range(2, 16, 2)}
    lines = shop_lines(0, 60, lambda day: links | ({(16, 17): 0.5} if day >= 30 else {}))
    is_relaunched = lines["item"].isin([f"p{n}" for n, _ in links]) & (lines["sold_at"] >= "2025-01-31")
    folder.holds(lines.assign(item=lines["item"].mask(is_relaunched, "new " + lines["item"])))
    for night in (30, 60):
        relmine.run(folder.runs(more="max_length = 2"), as_of=day(night))
    shown = run("diff", folder.store).stdout.splitlines()
    assert ("p16" in shown[0], len(shown), "sold in only one period" in shown[-1]) == (True, 7, True)
    assert len(run("diff", folder.store, "--all").stdout.splitlines()) == len(relmine.diff(folder.store))


def test_an_empty_window_names_the_end_of_the_data_and_the_list_of_runs_fits_a_terminal(folder):
    folder.holds(shop_lines(0, 3))
    assert "--as-of 2025-01-04" in run("run", folder.runs()).stderr
    assert list(relmine.runs(folder.store).lines(width=80))[2].startswith("───")
