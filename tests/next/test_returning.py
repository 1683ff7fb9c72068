"""`next` says how products repeat and which first purchases bring customers back, and copes with thin data."""

import numpy as np
import pyarrow as pa
import pytest

import relmine
from relmine.shop.planted import SEQUEL
from tests.next.shops import MODEL, Shop, dataset_of
from tests.next.test_sequels import planted


def test_customers_whose_time_has_not_come_do_not_lower_the_repeat_rate():
    # Half of the 40 early customers buy again after 20 days. The 60 late ones have had only 5.
    orders = [(who, 0, ["tea"]) for who in range(40)] + [(who, 20, ["tea"]) for who in range(20)]
    orders += [(who, 95, ["tea", "jam"]) for who in range(40, 100)] + [(100, 100, ["salt"])]
    tea, jam = dataset_of(orders).next(show="repeats")
    figures = [tea[name] for name in ("customers", "repeaters", "repeat_rate", "within_days", "cycle_days")]
    assert figures == [100, 20, 0.5, 30, 20]
    assert (jam["repeat_rate"], jam["cycle_days"]) == (None, None)
    assert dataset_of(orders).next(show="repeats", about="tea", within=10)[0]["repeat_rate"] == 0


def cycle_of(*groups):
    """Each group is a number of customers and the days on which they bought tea. The data ends on day 360."""
    histories = [days for customers, days in groups for _ in range(customers)]
    orders = [(who, day, ["tea"]) for who, days in enumerate(histories) for day in days]
    [row] = dataset_of([*orders, (-1, 0, ["salt"]), (-1, 360, ["salt"])]).next(show="repeats")
    assert f"still to come, the typical gap is about {row['cycle_days']:.0f} days." in row["sentence"]
    return row["cycle_days"]


def test_the_cycle_allows_for_long_gaps_that_have_had_no_time_to_end():
    # Three in five take 60 days. Those of the late buyers are still waiting, so most gaps seen are of 10 days.
    assert cycle_of((20, [0, 10]), (30, [0, 60]), (20, [340, 350]), (30, [340])) == 60


def test_a_few_gaps_from_one_season_to_the_next_do_not_set_the_cycle():
    # Only 30 of the 460 purchases have been watched for a year, and 15 of those were repeated.
    assert cycle_of((15, [0, 340]), (15, [0]), (60, [320, 340]), (295, [330])) == 20


def test_two_orders_on_one_day_are_no_repeat():
    orders = [(who, 0, ["tea"]) for who in range(20)] * 2 + [(20, 100, ["salt"])]
    assert dataset_of(orders).next(about="tea").info.repeats[0]["repeaters"] == 0


def new_customers(effect, seed=0):
    """Large first orders and early ones are followed more often. `old` marks those who were there before the data."""
    rng = np.random.default_rng(seed)
    orders = [(-who, day, ["old"]) for who in range(1, 300) for day in (who % 5, 12 + who % 5)]
    for who in range(4000):
        day = int(rng.integers(360))
        size = int(rng.integers(1, 9))
        items = [f"p{n}" for n in rng.choice(20, size, replace=False)]
        items[0] = "spring" if day < 150 and rng.random() < 0.4 else items[0]
        orders.append((who, day, items))
        back = day + int(rng.integers(1, 25))
        if back < 360 and rng.random() < 0.06 * size + 0.25 * (day < 150) + effect * ("p3" in items):
            orders.append((who, back, ["p0"]))
    return dataset_of(orders)


def test_size_date_and_old_customers_make_no_first_purchase_stand_out():
    results = [new_customers(0, seed).next(show="first-purchases") for seed in range(6)]
    # The test allows one shop in twenty a false finding.
    assert sum(map(len, results)) <= 1
    assert all(result.info.new_customers["early"] >= 299 for result in results)


def test_a_first_purchase_that_brings_customers_back_is_found(tmp_path):
    [row] = new_customers(0.2).next(show="first-purchases", within=30, plot=tmp_path / "first.svg")
    assert row["item"] == "p3"
    assert row["return_rate"] - row["return_rate"] / row["adjusted_lift"] == pytest.approx(0.2, abs=0.05)
    assert "p3" in (tmp_path / "first.svg").read_text()


@pytest.mark.parametrize("show", ["sequels", "repeats"])
def test_a_result_is_drawn_and_read_back(show, tmp_path):
    shop = Shop(5, customers=200)
    files = {"plot": tmp_path / "next.svg", "output": tmp_path / "next.parquet"}
    result = shop.dataset(planted(shop, 0.6)).next(show=show, **files)
    assert "p1" in files["plot"].read_text()
    assert repr(relmine.load_result(files["output"])) == repr(result)


@pytest.mark.parametrize("show", ["sequels", "repeats", "first-purchases"])
@pytest.mark.parametrize(
    "orders", [[(1, 0, ["tea"])], [(None, 0, ["tea"]), (None, 1, ["tea"]), (1, 2, [None])]]
)
def test_thin_data_gives_no_rows_and_a_reason(show, orders):
    result = dataset_of(orders).next(show=show)
    assert len(result) == 0
    reasons = {"sequels": "three days or more", "repeats": "too few", "first-purchases": "No new customer"}
    assert reasons[show] in repr(result)


def test_a_basket_without_a_date_is_no_visit():
    orders = [(who, day, ["tea"]) for who in range(20) for day in (None, 10)] + [(20, 0, ["jam"])]
    result = dataset_of(orders).next(about="tea")
    assert result.info.repeats[0]["repeaters"] == 0
    assert "Left out 20 baskets without a date" in repr(result)


@pytest.mark.parametrize(("missing", "cause"), [("customer", "customers"), ("time", "dates")])
def test_missing_customers_or_dates_are_named(missing, cause):
    columns = {
        "basket": [1],
        "item": ["tea"],
        "customer": [1],
        "time": np.array(["2025-01-01"], "datetime64[D]"),
    }
    del columns[missing]
    with pytest.raises(relmine.InputError, match=cause):
        relmine.connect(pa.table(columns), **{name: MODEL[name] for name in columns}).next()


def test_next_is_a_step_of_a_job(demo_shop, tmp_path):
    job = tmp_path / "job.toml"
    job.write_text(
        f"name = 'next'\nsource = '{demo_shop}'\nstore = 'history.duckdb'\n"
        "[[steps]]\ncommand = 'next'\noutput = 'next.csv'\n"
    )
    for _ in range(2):
        relmine.run(job)
    assert SEQUEL[1] in (tmp_path / "next.csv").read_text()
