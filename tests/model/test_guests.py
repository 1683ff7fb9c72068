"""An id that stands for walk-ins or guests is no customer."""

from datetime import datetime, timedelta

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import relmine
from relmine.baskets import customers
from relmine.infer.guest_names import says_guest
from tests.support import singles, table

NOTE = "customer_id 0 (60% of the lines) is taken for walk-ins or guests, so its baskets have no customer."


def sales(baskets_of, a_day=1, timed=True):
    """Each id has so many baskets of two lines, and buys `a_day` of them on each day."""
    visits = [(key, n) for key, baskets in baskets_of.items() for n in range(baskets)]
    rows = (
        (order, item, key, datetime(2025, 1, 1, 12) + timedelta(days=n // a_day))
        for order, (key, n) in enumerate(visits)
        for item in ("tea", f"jam {order % 3}")
    )
    found = table("order_id item customer_id sold_at", *rows)
    return found if timed else found.drop_columns("sold_at")


def regulars(number, baskets):
    return dict.fromkeys(range(1, number + 1), baskets)


def shop():
    """120 baskets of the id 0, whose row is a dummy, and two of each of 40 customers."""
    people = [(0, "dummy"), *((key, "gold" if key <= 10 else "plain") for key in range(1, 41))]
    return {"sales": sales({0: 120} | regulars(40, 2)), "customers": table("customer_id tier", *people)}


@pytest.mark.parametrize(
    ("source", "left"),
    [
        pytest.param(sales({0: 100} | regulars(40, 5)), 40, id="a third of the lines"),
        pytest.param(sales({0: 100} | regulars(40, 5), timed=False), 40, id="without a time"),
        pytest.param(sales({999: 99} | regulars(40, 2)), 41, id="under 100 baskets"),
        pytest.param(sales({0: 10} | regulars(40, 5)), 40, id="a zero that stands out"),
        pytest.param(sales({0: 10} | regulars(40, 6)), 41, id="ids that start at zero"),
        pytest.param(sales({999: 119} | regulars(40, 6)), 41, id="under 20 times the median"),
        pytest.param(sales({0: 100} | regulars(600, 2), a_day=4), 600, id="four a day"),
        pytest.param(sales({999: 102} | regulars(600, 2), a_day=3), 601, id="three a day"),
        pytest.param(sales({-1: 200, -2: 150} | regulars(40, 2), a_day=10), 40, id="one for each store"),
        pytest.param(sales({0: 100}), None, id="the only id"),
        pytest.param(sales({0: 100, None: 2000}), None, id="the only id among blanks"),
        pytest.param(sales({0: 99}), 1, id="the only id of a small file"),
        pytest.param(sales(regulars(4, 300), a_day=5), 4, id="only large customers"),
        pytest.param(sales({-1: 300, -2: 200, -3: 150} | regulars(40, 2)), 43, id="key accounts"),
        pytest.param(sales({"Walk-In": 1, "INVITÉ": 1, "Ann Guest": 2, "bo": 2}), 2, id="said in words"),
    ],
)
def test_how_many_customers_are_left(source, left):
    assert relmine.connect(source).inspect().info.sizes.get("customers") == left


@pytest.mark.parametrize(
    ("a_day", "runner_up", "left"),
    [
        pytest.param(4, 90, 2002, id="the keenest of several regulars"),
        pytest.param(4, 60, 2001, id="far ahead of the next"),
        pytest.param(7, 90, 2001, id="faster than any household"),
    ],
)
def test_a_frequent_customer_is_no_crowd(a_day, runner_up, left):
    keen = sales({9999: 200}, a_day=a_day)
    keen = keen.set_column(0, "order_id", pc.add(keen["order_id"], 10**6))
    source = pa.concat_tables([sales({9998: runner_up} | regulars(2000, 2)), keen])
    assert relmine.connect(source).inspect().info.sizes["customers"] == left


def test_only_a_whole_id_says_so():
    for key in (
        "GUEST",
        "Walk-in customer",
        "walkin_02",
        "Cash Sales",
        "Laufkunde",
        "anonymous@shop.example",
    ):
        assert says_guest(key)
    for key in ("guest_1042", "anon17", "Johnny Cash", "ann.guest@shop.example", "Walker", "Gaston", "user"):
        assert not says_guest(key)


def test_every_database_finds_them(databases):
    source = sales({"x": 120, "Guest": 1} | {f"c{n}": 2 for n in range(40)}, a_day=5)
    assert relmine.connect(databases.holding({"sales": source})).inspect().info.sizes["customers"] == 40


def test_their_attributes_are_unknown(engine):
    found = singles(relmine.connect(shop(), attributes=["tier"], engine=engine))
    assert {name: n for name, n in found.items() if "=" in name} == {"tier=gold": 20, "tier=plain": 60}


def test_a_snapshot_names_them_too():
    with relmine.connect(shop()).snapshot() as held:
        found = held.inspect().info
    assert NOTE in found.problems
    assert [each["values"] for each in found.attributes if each["name"] == "tier"] == [
        {"plain": 60, "gold": 20}
    ]


@pytest.mark.parametrize("is_held", [False, True])
def test_they_have_no_row_of_features_nor_one_in_its_sql(is_held):
    tables = shop()
    dataset = relmine.connect(tables)
    found = (dataset.snapshot() if is_held else dataset).correlate(per="customer").info
    assert found.rows == 40
    assert NOTE in found.notes
    database = duckdb.connect()
    for name, rows in tables.items():
        database.register(name, rows)
    keys = {row[0] for row in database.execute(found.features_sql).fetchall()}
    assert keys - {None} == set(range(1, 41))


def test_nothing_is_recommended_to_them_as_a_customer():
    with pytest.raises(relmine.InputError, match="is no customer"):
        relmine.connect(shop()).recommend(for_customer=0)
    assert NOTE in relmine.connect(shop()).recommend(for_customer=1).info.notes


def test_mining_without_the_customer_does_not_look_for_them(monkeypatch):
    monkeypatch.setattr(customers, "_find_guests", lambda *_: pytest.fail("the ids were counted"))
    dataset = relmine.connect(shop(), attributes=["weekday"])
    assert len(dataset.itemsets())
    assert len(dataset.rules())
