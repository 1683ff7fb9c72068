"""Findings and recommendations are about merchandise, at the shop's own time of day."""

import random
from datetime import datetime, timedelta

import pytest

import relmine
from relmine.baskets.merchandise import merchandise
from relmine.infer.sales.charges import is_charge
from tests.support import by_rule, table


@pytest.mark.parametrize(
    "name",
    [
        *(
            "POSTAGE",
            "Web postage",
            "Next Day Carriage",
            "Shipping (UPS Ground)",
            "Bank charges",
            "Booking fee",
        ),
        *(
            "Carrier bag 10p",
            "Bag charge",
            "Tip",
            "Manual",
            "Price adjustment",
            "Versandkosten",
            "Flaschenpfand",
        ),
        *("Frais de port", "Gastos de envío", "Spese di spedizione", "Trinkgeld"),
    ],
)
def test_these_are_charges(name):
    assert is_charge(name)


@pytest.mark.parametrize(
    "name",
    [
        *(
            "Jumbo bag",
            "Bag snacks",
            "Bags",
            "Carriage clock",
            "Baby carriage",
            "Cake carrier",
            "Asparagus tips",
        ),
        *("Toffee", "Manual coffee grinder", "Postage stamp album", "Quick charge", "Shipping box", "Porto"),
        *("Lamp with free shipping", "Fromage frais", "Costume de fée", "Tip top bread", "Card", "42"),
    ],
)
def test_these_are_merchandise(name):
    assert not is_charge(name)


@pytest.fixture(scope="module")
def lines():
    """Sofas need delivery, and tea goes with jam."""
    chance = random.Random(1)
    rows = []
    for order in range(1200):
        held = chance.sample([f"thing {n}" for n in range(20)], chance.randint(1, 6))
        held += chance.choice([["sofa", "Delivery fee"], ["tea", "jam"], *[[]] * 6])
        rows += [(order, name, "extras" if name == "Delivery fee" else name) for name in held]
    return table("order_id product category", *rows)


def names_in(result):
    return {name for row in result for name in row["antecedent"] + row["consequent"]}


def test_discover_leaves_charges_out_unless_they_are_asked_for(lines):
    found = relmine.connect(lines).discover()
    assert names_in(found) == {"tea", "jam"}
    assert any("not merchandise: Delivery fee" in note for note in found.info.notes)
    assert names_in(relmine.connect(lines, item="category").discover()) == {"tea", "jam"}
    assert "Delivery fee" in names_in(relmine.connect(lines).discover(about="delivery fee"))
    assert "Delivery fee" in names_in(relmine.connect(lines, keep_all_lines=True).discover())


def test_a_snapshot_leaves_charges_out(lines):
    with relmine.connect(lines, item="category").snapshot() as shop:
        assert names_in(shop.discover()) == {"tea", "jam"}


def test_rules_keep_charges_and_say_so(lines):
    found = relmine.connect(lines).rules(min_count=50, min_confidence=0.9)
    assert "sofa -> Delivery fee" in by_rule(found)
    assert any("not merchandise: Delivery fee" in note for note in found.info.notes)


def test_a_rule_with_a_charge_has_no_verdict_unless_the_charge_is_named(lines):
    shop = relmine.connect(lines)
    found = shop.rules(min_count=50, min_confidence=0.9, significant=True)
    assert set(by_rule(found)) == {"tea -> jam", "jam -> tea"}
    assert any(note.startswith("Left out 2 rules") for note in found.info.notes)
    named = shop.rules(min_count=50, min_confidence=0.9, significant=True, consequent=["Delivery fee"])
    assert set(by_rule(named)) == {"sofa -> Delivery fee"}


def test_a_charge_is_never_recommended_but_can_be_held(lines):
    shop = relmine.connect(lines)
    assert "Delivery fee" not in [row["item"] for row in shop.recommend(have=["sofa"])]
    assert next(iter(shop.recommend(have=["Delivery fee"])))["item"] == "sofa"


def test_the_proof_leaves_out_a_basket_that_holds_only_a_charge(databases):
    rows = [(1, "tea"), (1, "jam"), (2, "tea"), (2, "Postage"), (3, "Postage"), (4, "Tip")]
    source = databases.holding({"order_lines": table("order_id product", *rows)})
    for then, baskets, right in [("jam", 2, 1), ("Postage", 3, 2)]:
        explained = relmine.connect(source).explain(if_=["tea"], then=[then])
        assert explained.info.baskets == baskets
        [proved] = databases.query(source, explained.info.sql)
        assert proved == {"baskets": baskets, "left_count": 2, "right_count": right, "count": 1}


def open_from(hour):
    """The shop is open for twelve hours a day."""
    start = datetime(2025, 1, 6, hour)
    times = (start + timedelta(days=n // 12, hours=n % 12) for n in range(240))
    rows = [(n, name, time) for n, time in enumerate(times) for name in ("tea", f"thing {n % 7}")]
    return table("order_id product ordered_at", *rows)


@pytest.mark.parametrize("hour", [14, 17, 23])
def test_times_that_seem_to_be_in_utc_give_no_weekday_or_daypart(hour):
    found = relmine.connect(open_from(hour)).discover()
    assert not found.info.model.get("attributes")
    assert any("stored_timezone='UTC'" in note for note in found.info.notes)


@pytest.mark.parametrize(
    ("hour", "options"),
    [
        (8, {}),
        (12, {}),
        (17, {"stored_timezone": "UTC", "timezone": "America/Los_Angeles"}),
        (17, {"attributes": ["weekday", "daypart"]}),
    ],
)
def test_the_shops_own_times_give_both(hour, options):
    found = relmine.connect(open_from(hour), **options).discover()
    assert found.info.model["attributes"] == ["weekday", "daypart"]


def test_questions_about_different_products_share_their_lines():
    baskets = [["tea", "jam", "Postage"], ["tea", "egg"]] * 5
    with relmine.connect(baskets)._running(show_sql=False) as running:
        assert merchandise(running.lines, "tea") is merchandise(running.lines, "jam")
        assert merchandise(running.lines, "tea") is not merchandise(running.lines, "Postage")


@pytest.mark.parametrize(
    ("name", "price", "is_left_out"),
    [("Shopping bag", 0.1, True), ("Shopping bag", 8.0, False), ("Floral shopping bag", 0.1, False)],
)
def test_a_shopping_bag_is_a_charge_only_if_it_costs_next_to_nothing(name, price, is_left_out):
    rows = [row for n in range(30) for row in ((n, "Mug", 6.0), (n, name, price))]
    found = relmine.connect(table("order_id product price", *rows)).discover()
    assert any(f"not merchandise: {name}" in note for note in found.info.notes) == is_left_out


def test_shopping_bags_without_a_price_are_carrier_bags():
    found = relmine.connect([["beer", "shopping bags"], ["milk"]] * 20).discover()
    assert any("not merchandise: shopping bags" in note for note in found.info.notes)
