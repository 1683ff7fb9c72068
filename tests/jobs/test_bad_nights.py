"""What really happens at night is that the data is late or wrong, or the run is repeated."""

import gzip
import json
import stat
from datetime import date, timedelta

import duckdb
import pandas as pd
import pytest

import relmine
from relmine.output import files
from tests.jobs.conftest import shop_lines
from tests.support import run

LINKED = {(16, 17): 0.6}
INTO = 'max_length = 2\ninto = "results.duckdb"\ninto_table = "rules"\n'


def day(number):
    return date(2025, 1, 1) + timedelta(number)


def number_of(lines):
    return (lines["sold_at"] - pd.Timestamp("2025-01-01")).dt.days


def state(folder):
    with duckdb.connect(folder.path / "results.duckdb", read_only=True) as results:
        table = results.sql("FROM rules ORDER BY ALL").fetchall()
    return (folder.path / "rules.csv").read_bytes(), table, folder.query("FROM baselines")


@pytest.fixture(scope="module")
def steady():
    return shop_lines(0, 60, lambda _: LINKED).assign(quantity=1)


@pytest.fixture(scope="module")
def changing():
    return shop_lines(0, 61, lambda day: LINKED if day >= 30 else {})


@pytest.mark.parametrize(
    ("damaged", "as_of", "cause"),
    [
        (
            lambda lines: lines[number_of(lines) < 30],
            60,
            "The window has no baskets. The data ends on 2025-01-30",
        ),
        (lambda lines: lines[number_of(lines) < 33], 60, "ends on 2 February 2025, 27 trading days short"),
        (lambda lines: lines[:0], 31, "There are no baskets"),
        (lambda lines: lines[number_of(lines) >= 25], 31, "in the last good run"),
        (lambda lines: lines[(number_of(lines) < 33) | (number_of(lines) > 57)], 60, "of the usual"),
        (lambda lines: lines[(number_of(lines) < 30) | (lines["order_id"] % 3 == 0)], 40, "33% of the usual"),
        (
            lambda lines: lines.assign(quantity=(lines["order_id"] % 4 > 0).astype(int)),
            60,
            "of the lines are left out",
        ),
        (lambda lines: pd.concat([lines, lines]), 31, "30 days from 2 January 2025 to 31 January 2025 seem"),
        (
            lambda lines: pd.concat([lines, lines[number_of(lines) == 30].eval("order_id = -order_id")]),
            31,
            "lines of 31 January 2025 seem to be loaded twice",
        ),
        (lambda lines: lines.rename(columns={"quantity": "qty"}), 31, "there is no column 'quantity'"),
    ],
)
def test_bad_data_fails_the_run_and_leaves_everything_alone(folder, steady, damaged, as_of, cause):
    folder.holds(steady)
    job = folder.runs(more=INTO)
    relmine.run(job, as_of=day(30))
    before = state(folder)
    folder.holds(damaged(steady).astype({"item": "string"}))
    with pytest.raises(relmine.DataError, match=cause):
        relmine.run(job, as_of=day(as_of))
    assert state(folder) == before
    assert [row["status"] for row in relmine.runs(folder.store)] == ["ok", "failed"]


def test_a_load_that_stopped_fails_even_the_first_run(folder):
    folder.holds(shop_lines(0, 3))
    done = run("run", folder.runs(), "--as-of", day(30))
    assert (done.returncode, "--accept-data" in done.stderr) == (1, True)
    assert not (folder.path / "rules.csv").exists()


@pytest.mark.parametrize("dropped", [[], ["sold_at"]])
def test_without_a_window_a_truncated_table_fails_and_old_data_does_not(folder, steady, dropped):
    folder.holds(steady.drop(columns=dropped))
    job = folder.runs(top="")
    relmine.run(job)
    relmine.run(job)
    folder.holds(steady[number_of(steady) > 55].drop(columns=dropped))
    with pytest.raises(relmine.DataError, match="in the last good run"):
        relmine.run(job)


def test_an_emptied_table_of_products_fails_the_run(folder, small_shop):
    def load(products):
        with duckdb.connect(folder.path / "shop.duckdb") as shop:
            for name, rows in (small_shop | {"products": products}).items():
                shop.execute(f"DROP TABLE IF EXISTS {name}")
                shop.from_arrow(rows).create(name)

    load(small_shop["products"])
    relmine.run(folder.runs(top=""))
    load(small_shop["products"][:0])
    with pytest.raises(relmine.DataError, match="100% of the lines have no row in products"):
        relmine.run(folder.job)


@pytest.mark.parametrize(("column", "cause"), [("name", "no product name"), ("amount", "no amount")])
def test_a_column_that_comes_empty_fails_the_run(folder, steady, column, cause):
    lines = steady.rename(columns={"item": "product_id"})
    lines = lines.assign(name="Product " + lines["product_id"], amount=2.5)
    folder.holds(lines)
    relmine.run(folder.runs(), as_of=day(30))
    folder.holds(lines.assign(**{column: lines[column].where(number_of(lines) < 30)}))
    share = (number_of(lines)[number_of(lines).between(15, 44)] >= 30).mean()
    with pytest.raises(relmine.DataError, match=f"{share:.0%} of the lines have {cause}"):
        relmine.run(folder.job, as_of=day(45))


@pytest.mark.parametrize("doubled", [range(60), [5]], ids=["always", "before the first run"])
def test_lines_in_pairs_that_a_good_run_saw_are_no_fault(folder, steady, doubled):
    folder.holds(pd.concat([steady, steady[number_of(steady).isin(doubled)]]))
    for night in (30, 31):
        relmine.run(folder.runs(), as_of=day(night))


def test_a_renamed_column_is_accepted_once_and_starts_a_new_baseline(folder, steady):
    folder.holds(steady)
    relmine.run(folder.runs(), as_of=day(30))
    folder.holds(steady.rename(columns={"sold_at": "ordered_at"}))
    done = run("run", folder.job, "--as-of", day(31))
    assert (done.returncode, "--accept-data" in done.stderr) == (1, True)
    relmine.run(folder.job, as_of=day(31), accept_data=True)
    relmine.run(folder.job, as_of=day(32))
    assert folder.query("SELECT model ->> 'time' FROM baselines") == [("sold_at",), ("ordered_at",)]


def test_closed_days_and_a_long_weekend_are_no_fault(folder, steady):
    is_open = (steady["sold_at"].dt.day_of_week < 5) & ~number_of(steady).isin([37, 40])
    folder.holds(steady[is_open])
    for night in (30, 33, 38, 40, 41, 42, 45):
        relmine.run(folder.runs(more="max_length = 2"), as_of=day(night))
    assert {row["status"] for row in relmine.runs(folder.store)} == {"ok"}


def test_a_shop_that_has_shrunk_accepts_the_new_level_once(folder, steady):
    folder.holds(steady[(number_of(steady) < 30) | (steady["order_id"] % 3 == 0)])
    job = folder.runs(more="max_length = 2")
    relmine.run(job, as_of=day(30))
    with pytest.raises(relmine.DataError, match="accept_data=True"):
        relmine.run(job, as_of=day(38))
    relmine.run(job, as_of=day(38), accept_data=True)
    for night in (39, 46, 60):
        relmine.run(job, as_of=day(night))


@pytest.mark.parametrize(
    ("limit", "passes"),
    [("", True), ("max_days_late = 1", False), ("min_baskets = 5000", False), ('max_left_out = "1%"', False)],
)
def test_a_job_can_state_its_own_limits(folder, steady, limit, passes):
    folder.holds(steady.assign(quantity=(steady["order_id"] % 20 > 0).astype(int)))
    job = folder.runs(f'window = "30 days"\n{limit}')
    if passes:
        assert len(relmine.run(job, as_of=day(62))) == 0
    else:
        with pytest.raises(relmine.DataError, match=limit.split()[0]):
            relmine.run(job, as_of=day(62))


@pytest.mark.parametrize("wrong", ["2099-01-01", "2025-12-24"])
def test_an_order_with_a_far_date_does_not_silence_the_comparison(folder, changing, wrong):
    stray = changing[:2].assign(order_id=-1, sold_at=pd.Timestamp(wrong))
    folder.holds(pd.concat([changing[number_of(changing) < 30], stray]))
    job = folder.runs(top="")
    relmine.run(job)
    folder.holds(pd.concat([changing, stray]))
    assert relmine.run(job).alerts == 1
    notes = relmine.runs(folder.store, run=2).info.notes
    assert any("Left out 2 lines dated in the future" in note for note in notes) == (wrong > "2090")


def test_a_thin_baseline_is_replaced(folder, steady):
    folder.holds(steady.assign(income=steady["order_id"]))
    job = folder.runs('window = "30 days"\n[model]\nattributes = ["income"]')
    relmine.run(job, as_of=day(1))
    assert "so this run starts a new baseline" in relmine.run(job, as_of=day(30)).info.notes[0]
    assert "baseline" not in " ".join(relmine.run(job, as_of=day(31)).info.notes)
    [(first,), (second,)] = folder.query("SELECT model -> 'bins' FROM baselines")
    assert first != second


def test_an_earlier_date_fills_in_the_history_and_keeps_the_newest_output(folder, changing):
    folder.holds(changing)
    job = folder.runs('window = "30 days"\nkeep = 2', more=INTO)
    relmine.run(job, as_of=day(60))
    before = state(folder)
    relmine.run(job, as_of=day(30))
    assert state(folder) == before
    assert relmine.diff(folder.store).info.runs == [1]
    assert relmine.run(job, as_of=day(61)).alerts == 1


@pytest.mark.parametrize("top", ['window = "30 days"\nkeep = 1', ""])
def test_a_retry_gives_the_same_alerts_and_the_next_night_does_not(folder, changing, top):
    folder.holds(changing)
    job = folder.runs(top)
    relmine.run(job, as_of=day(30))
    tries = [list(relmine.run(job, as_of=day(60))) for _ in range(3)]
    assert [[(row["rule_id"], row["alert"]) for row in rows] for rows in tries] == [
        [(tries[0][0]["rule_id"], True)]
    ] * 3
    assert run("run", job, "--as-of", day(60), "--fail-on-change").returncode == 3
    assert relmine.run(job, as_of=day(61)).alerts == 0


def test_an_alert_survives_a_failure_after_it_was_noted(folder, changing, monkeypatch):
    folder.holds(changing)
    relmine.run(folder.runs(), as_of=day(30))
    with monkeypatch.context() as broken:
        broken.setattr(files.Path, "replace", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            relmine.run(folder.job, as_of=day(60))
    assert folder.query("SELECT count(*) FROM comparisons WHERE alert") == [(1,)]
    assert relmine.run(folder.job, as_of=day(61)).alerts == 1


def test_only_a_variables_name_is_stored_or_shown(folder, changing, monkeypatch):
    monkeypatch.setenv("TOKEN", "tok-9f8e7d")
    monkeypatch.setenv("SKIP", "p23")
    folder.holds(changing.assign(gift="x"))
    model = "[model]\nwhere = \"gift <> '${TOKEN}' AND item <> '${SKIP}'\"\nexclude = [\"${TOKEN}\"]"
    steps = '[[steps]]\ncommand = "report"\noutput = "page.html"\n[[steps]]\ncommand = "itemsets"\noutput = "sets.json"'
    job = folder.runs(f'window = "30 days"\n{model}', more=steps)
    done = [run("run", job, "--as-of", day(night)) for night in (30, 60)]
    assert [each.returncode for each in done] == [0, 0]
    assert "p23" not in (folder.path / "rules.csv").read_text()
    job.write_text(job.read_text().replace("gift <>", "order_id <>"))
    done.append(run("run", job, "--as-of", day(61)))
    tables = [name for (name,) in folder.query("SHOW TABLES")]
    everything = [
        *(each.stdout + each.stderr for each in done),
        *(str(folder.query(f"FROM {name}")) for name in tables),
        *((folder.path / name).read_text() for name in ("page.html", "sets.json")),
    ]
    assert done[-1].returncode == 2
    assert [text[:100] for text in everything if "tok-9f8e7d" in text] == []
    assert "${TOKEN}" in str(folder.query("SELECT settings FROM runs"))


def named_by_a_variable(folder, text):
    job = folder.runs(more=f'name = "of-{text}"')
    job.write_text(job.read_text().replace("nightly", f"shop-{text}"))
    return job


def test_jobs_named_by_a_variable_keep_apart_histories_without_its_value(folder, steady, monkeypatch, capsys):
    folder.holds(steady)
    job = named_by_a_variable(folder, "${BRANCH}")
    for branch, night in [("zanzibar", 30), ("timbuktu", 30), ("zanzibar", 60)]:
        monkeypatch.setenv("BRANCH", branch)
        relmine.run(job, as_of=day(night), log_format="json")
    stored = [folder.query(f"FROM {name}") for (name,) in folder.query("SHOW TABLES")]
    everything = f"{stored} {capsys.readouterr()}"
    assert ("zanzibar" in everything, "timbuktu" in everything) == (False, False)
    assert folder.query("SELECT compared_with FROM steps ORDER BY run_id") == [(None,), (None,), (1,)]
    listed = relmine.runs(folder.store, job="shop-zanzibar")
    assert [row["run"] for row in listed] == [1, 3]
    assert listed[0]["job"].startswith("shop-${BRANCH}")
    assert relmine.diff(folder.store, job="shop-timbuktu").info.runs == [2]


def test_a_history_that_was_stored_under_a_variables_value_goes_on(folder, steady, monkeypatch):
    folder.holds(steady)
    relmine.run(named_by_a_variable(folder, "north"), as_of=day(30))
    monkeypatch.setenv("BRANCH", "north")
    relmine.run(named_by_a_variable(folder, "${BRANCH}"), as_of=day(60))
    assert folder.query("SELECT compared_with FROM steps ORDER BY run_id") == [(None,), (1,)]


def test_a_new_store_is_private_and_has_the_format_of_duckdb_1(folder, steady):
    folder.holds(steady)
    relmine.run(folder.runs(), as_of=day(30))
    assert stat.S_IMODE(folder.store.stat().st_mode) == 0o600
    folder.store.chmod(0o640)
    relmine.run(folder.job, as_of=day(60))
    assert stat.S_IMODE(folder.store.stat().st_mode) == 0o640
    # DuckDB's documentation gives 64 as the storage version of releases 0.9 to 1.1.
    assert int.from_bytes(folder.store.read_bytes()[12:20], "little") == 64
    # Even in that format, an index keeps DuckDB 1.0 from opening the file.
    assert folder.query("SELECT count(*) FROM duckdb_tables() WHERE index_count > 0") == [(0,)]


def test_a_store_of_0_1_0_keeps_its_runs_and_reports_no_change_in_an_unchanged_shop(folder, fixtures):
    folder.store.write_bytes(gzip.decompress((fixtures / "stores/store_0001.duckdb.gz").read_bytes()))
    kept = [folder.query(f"FROM {name} ORDER BY ALL") for name in ("rules", "comparisons")]
    changes = list(relmine.diff(folder.store))
    folder.holds(shop_lines(0, 90, lambda _: {(16, 17): 0.5, (12, 13): 0.7, (14, 15): 0.4}))
    assert len(relmine.run(folder.runs(), as_of=day(90))) == 0
    assert [
        folder.query(f"FROM {name} WHERE run_id < 3 ORDER BY ALL") for name in ("rules", "comparisons")
    ] == kept
    assert list(relmine.diff(folder.store, run=2)) == changes


def test_the_json_log_has_one_event_to_a_line(folder, changing):
    folder.holds(changing)
    relmine.run(folder.runs(), as_of=day(30))

    def events(night):
        done = run("run", folder.job, "--as-of", day(night), "--log-format", "json", "--fail-on-change")
        return done.returncode, {
            event["event"]: event for event in map(json.loads, (done.stdout + done.stderr).splitlines())
        }

    status, found = events(60)
    assert (status, found["finished"]["alerts"], found["step"]["step"]) == (3, 1, "rules")
    assert "p16" in found["change"]["message"]
    status, found = events(200)
    assert (status, found["failed"]["run"]) == (1, 3)
