"""`next` finds planted sequels, and takes nothing else for one."""

import duckdb
import numpy as np
import pytest

import relmine
from relmine.shop.planted import SEQUEL
from tests.next.shops import DAYS, MODEL, PRODUCTS, Shop, dataset_of, pairs


def launches(shop):
    """Each product is on sale for a hundred days, and the same customers like them all."""
    age = shop.day[:, None] - np.arange(PRODUCTS) * 12 + 50
    shop.chance *= 4 * ((age >= 0) & (age < 100))


def seasons(shop):
    shop.chance *= np.exp(
        1.5 * np.sin(2 * np.pi * (shop.day[:, None] / DAYS - np.arange(PRODUCTS) / PRODUCTS))
    )


def weekdays_and_flyers(shop):
    shop.chance *= np.where(shop.day[:, None] % 7 == np.arange(PRODUCTS) % 7, 4, 0.5)
    shop.chance *= np.where(shop.day[:, None] // 5 % PRODUCTS == np.arange(PRODUCTS), 8, 1)


def switching(shop):
    """Each customer gives up the even products for the odd ones, on a day of their own."""
    has_switched = shop.day > shop.rng.integers(DAYS, size=shop.customer.max() + 1)[shop.customer]
    shop.chance *= np.where(has_switched[:, None] == np.arange(PRODUCTS) % 2, 2, 0.1)


def drifting(shop):
    """Some customers move steadily from the even products to the odd ones, and the others stay as they are."""
    pace = (shop.customer % 2) * (shop.day / DAYS - 0.5)
    shop.chance *= np.exp(4 * pace[:, None] * np.where(np.arange(PRODUCTS) % 2, 1, -1))


def top_ups(shop):
    """A large shop is followed by a middling one and then a small one, and some products belong to large shops."""
    size = np.array([3, 1, 0.4])[np.arange(len(shop.day)) % 3]
    shop.chance *= size[:, None]


@pytest.mark.parametrize("world", [launches, seasons, weekdays_and_flyers, switching, drifting, top_ups])
def test_the_calendar_drift_and_sizes_give_no_sequel(world):
    shop = Shop(1, customers=1500)
    world(shop)
    assert pairs(shop.dataset(shop.draw()).next()) == []


def planted(shop, share=0.1):
    """p1 is bought on the visit after this share of the purchases of p0, which p2 often accompanies."""
    shop.chance[:, 0] *= 3
    shop.chance[:, 1] /= 3
    bought = shop.draw()
    bought[:, 2] |= bought[:, 0] & (shop.rng.random(len(bought)) < 0.6)
    leads = bought[:-1, 0] & (np.diff(shop.customer) == 0) & (shop.rng.random(len(bought) - 1) < share)
    bought[1:, 1] |= leads
    return bought


@pytest.mark.parametrize("share", [0.1, 0.6])
def test_a_planted_sequel_is_found_without_its_echoes(share):
    shop = Shop(2)
    seasons(shop)
    assert pairs(shop.dataset(planted(shop, share)).next()) == [("p0", "p1")]


@pytest.mark.parametrize("seed", range(3))
def test_shuffling_each_customers_visits_leaves_nothing(seed):
    shop = Shop(seed)
    bought = planted(shop, 0.6)
    shuffled = bought[np.lexsort((shop.rng.random(len(bought)), shop.customer))]
    result = shop.dataset(shuffled).next()
    assert pairs(result) == []
    assert "no product is clearly more likely" in result.info.notes[-1]


def test_a_late_sequel_gets_its_own_gap_and_needs_a_window_that_holds_it():
    shop = Shop(3, visits=60)
    shop.chance[:, 0] /= 4
    bought = shop.draw()
    moment = shop.customer * 2 * DAYS + shop.day
    due = moment[bought[:, 0]] + 20
    later = np.searchsorted(moment, due).clip(max=len(moment) - 1)
    bought[later[moment[later] - due < 5], 1] = True
    with shop.dataset(bought).snapshot() as data:
        [row] = data.next(about="p0")
        assert (row["consequent"], row["next_visit"]) == (["p1"], False)
        assert 20 <= row["median_days"] <= 24
        assert pairs(data.next(within=10)) == pairs(data.next(about="p1")) == []


def test_the_figures_are_those_of_a_count_by_hand():
    orders = []
    for who in range(200):
        ink = 3 if who < 180 else 1
        for visit in range(6):
            extra = {2: ["printer"], ink: ["ink"]}.get(visit, ["paper"])
            orders.append((who, who + 5 * visit, ["bread", *extra]))
    [row] = dataset_of(orders).next(about="printer")
    figures = [row[name] for name in ("consequent", "count", "count_before", "customers", "median_days")]
    assert figures == [["ink"], 180, 20, 180, 5]
    # The counts give 9. With a few visits a day, the calendar takes a part of that.
    assert 4.5 < row["adjusted_lift"] <= 9


def test_the_demo_has_its_planted_sequel_and_no_other(demo_shop):
    assert pairs(relmine.connect(demo_shop).next()) == [SEQUEL]


@pytest.fixture(scope="module")
def journey(data):
    """Complete Journey's visits are numbered for each household: `place` in time, and `shuffled` at random."""
    folder = data / "completejourney"
    with duckdb.connect() as database:
        database.execute(f"""
            CREATE TABLE lines AS
            SELECT DISTINCT household_id AS customer, transaction_timestamp::DATE AS time, product_category AS item
            FROM '{folder}/transactions.parquet' JOIN '{folder}/products.parquet' USING (product_id)
            WHERE quantity > 0 AND item IS NOT NULL;
            CREATE TABLE visits AS
            SELECT *, row_number() OVER (ORDER BY customer, time) AS basket,
                row_number() OVER (ORDER BY customer, md5(customer || ' ' || time)) AS shuffled
            FROM (SELECT DISTINCT customer, time FROM lines);
            CREATE TABLE held AS FROM lines JOIN visits USING (customer, time)""")
        yield lambda query: relmine.connect(database.sql(query).to_arrow_table(), **MODEL)


@pytest.mark.slow
def test_complete_journey_has_no_sequel_once_shuffled(journey):
    query = """
        SELECT visits.basket, visits.customer, visits.time, item
        FROM held JOIN visits ON visits.basket = held.shuffled"""
    assert pairs(journey(query).next()) == []


@pytest.mark.slow
@pytest.mark.parametrize(("first", "second"), [("EGGS", "COFFEE"), ("PASTA SAUCE", "OLIVES")])
def test_a_sequel_planted_after_a_tenth_of_the_purchases_is_found_in_complete_journey(journey, first, second):
    query = f"""
        SELECT basket, customer, time, item FROM held
        UNION SELECT visits.basket, visits.customer, visits.time, '{second}'
        FROM held JOIN visits ON visits.basket = held.basket + 1 AND visits.customer = held.customer
        WHERE item = '{first}' AND held.shuffled % 10 = 0"""
    assert pairs(journey(query).next()) == [(first, second)]
