"""`substitutes` on simulated shops, whose truth is known."""

import numpy as np
import pandas as pd
import pytest

import relmine
from relmine.shop.planted import SUBSTITUTES
from relmine.significance import substitution
from tests.findings import worlds

BRANDS = ["acme", "bolt", "crest"]


def lines_of(held, names, customer):
    basket, product = np.nonzero(held)
    return pd.DataFrame(
        {"order_id": basket, "customer_id": customer[basket], "product": np.array(names)[product]}
    )


def brand_shop(seed, switching, withdrawn=None, others=30):
    """On a third of their trips customers pick a brand by their own taste. Some only ever want acme.

    Without a brand, this share of those who only want it switch too. The rest choose by their taste.
    """
    random = np.random.default_rng(seed)
    customers, trips = 500, 10_000
    taste = random.dirichlet([1.5, 1.2, 0.5], customers)
    is_loyal = random.random(customers) < 0.2
    customer = random.integers(customers, size=trips)
    scores = np.log(taste[customer]) + random.gumbel(size=(trips, 3))
    scores[is_loyal[customer], 0] = np.inf
    wants = random.random(trips) < 1 / 3
    rest = random.random((trips, others)) < 0.12
    if withdrawn is not None:
        scores[:, withdrawn] = -np.inf
        wants &= ~is_loyal[customer] | (random.random(customers) < switching)[customer]
    brands = (scores.argmax(axis=1)[:, None] == np.arange(3)) & wants[:, None]
    return lines_of(np.hstack([brands, rest]), BRANDS + [f"other {n}" for n in range(others)], customer)


@pytest.mark.parametrize("others", [30, 0], ids=["whole shop", "one kind"])
@pytest.mark.parametrize("switching", [0, 0.5, 1])
def test_a_withdrawn_products_sales_go_where_it_was_said(switching, others):
    before = brand_shop(1, switching, others=others)
    after = brand_shop(1, switching, withdrawn=0, others=others)
    sold = before["product"].value_counts()
    moved = (after["product"].value_counts() - sold) / sold["acme"]
    rows = list(relmine.connect(before).substitutes(about="acme", one_kind=not others))
    assert [row["substitute"] for row in rows] == ["bolt", "crest"]
    for row in rows:
        assert row["share_low"] <= moved[row["substitute"]] <= row["share_high"]
        if not switching:
            assert moved[row["substitute"]] == pytest.approx(row["share"], abs=0.08)


def test_pairs_from_separate_ranges_are_ruled_out_without_a_look_at_each(monkeypatch):
    random = np.random.default_rng(3)
    trips = 8000
    is_on_offer = random.integers(2, size=(trips, 1)) == np.arange(40) % 2
    held = is_on_offer & (random.random((trips, 40)) < 0.2)
    lines = lines_of(held, [f"product {n}" for n in range(40)], random.integers(300, size=trips))
    monkeypatch.setattr(substitution, "told_apart", lambda *_: pytest.fail("A pair was looked at."))
    found = relmine.connect(lines).substitutes()
    assert (len(found), found.info.examined) == (0, 40 * 39 // 2)


def test_rare_products_are_not_grouped_so_far_that_the_rivals_become_one():
    lines = brand_shop(1, 0, others=60).rename(columns={"product": "product_type"})
    own, place = lines["product_type"], lines.index.to_series()
    is_brand = own.isin(BRANDS)
    lines["category"] = own.mask(is_brand, "brands")
    # Three tenths of the others are of rare types, which sends `discover` on to the categories.
    lines["product_type"] = own.mask(~is_brand & (place % 100 < 30), own + " no. " + (place % 10).astype(str))
    lines["product"] = lines["product_type"] + " size " + (place % 53).astype(str)
    rows = relmine.connect(lines).substitutes()
    assert {(row["item"], row["substitute"]) for row in rows} >= {("acme", "bolt"), ("bolt", "acme")}


def test_shares_are_as_calculated_by_hand():
    # Twenty customers buy tea twice and coffee twice, twenty tea twice, coffee once and cocoa thrice, ten only tea.
    histories = 20 * ["tea tea coffee coffee"] + 20 * ["tea tea coffee cocoa cocoa cocoa"] + 10 * ["tea tea"]
    bought = [(customer, name) for customer, own in enumerate(histories) for name in own.split()]
    lines = pd.DataFrame(bought, columns=["customer_id", "product"]).rename_axis("order_id").reset_index()
    shop = relmine.connect(lines, basket="order_id", item="product", customer="customer_id")
    coffee, cocoa = shop.substitutes(about="tea", one_kind=True)
    assert (coffee["substitute"], coffee["shared_customers"], coffee["baskets"]) == ("coffee", 40, 100)
    assert (coffee["share"], cocoa["share"], coffee["at_risk"]) == pytest.approx((0.5, 0.3, 0.2))
    assert coffee["expected_count"] == pytest.approx(20 * 2 * 2 / 4 + 20 * 2 / 6, abs=0.01)
    unsure = shop.substitutes()
    assert not len(unsure)
    assert "one_kind=True" in " ".join(unsure.info.notes)


def test_the_demos_planted_pair_is_found_and_nothing_else(demo_shop):
    result = relmine.connect(demo_shop).substitutes(top=0)
    assert {(row["item"], row["substitute"]) for row in result} == {SUBSTITUTES, SUBSTITUTES[::-1]}
    assert "estimates from past purchases" in " ".join(result.lines())
    assert result.plot().to_dict()


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, world in worlds.WORLDS.items() if world.records_customer])
def test_nothing_is_found_in_a_world_without_substitutes(name):
    lines, _ = worlds.build(name, seed=0)
    assert list(relmine.connect(lines).substitutes()) == []


def test_a_product_without_substitutes_gets_a_reason():
    result = relmine.connect(brand_shop(0, 0)).substitutes(about="other 1")
    assert not len(result)
    assert "No substitute was found for other 1" in " ".join(result.info.notes)


def test_customers_who_never_come_back_are_too_few_for_a_test():
    lines = brand_shop(0, 0).assign(customer_id=lambda lines: lines.order_id)
    result = relmine.connect(lines, basket="order_id", customer="customer_id").substitutes()
    assert "too few customers came back" in " ".join(result.info.notes)


def test_data_without_customers_is_refused():
    with pytest.raises(relmine.InputError, match="need a column of customers"):
        relmine.connect([["tea", "milk"], ["coffee"]]).substitutes()


def test_variants_are_known_by_their_company_and_not_by_their_names():
    random = np.random.default_rng(0)
    trips = 12_000
    occasion = random.integers(6, size=trips)
    rest = random.random((trips, 60)) < np.where(occasion[:, None] == np.arange(60) % 6, 0.2, 0.03)
    picnic = (occasion == 0) & (random.random(trips) < 0.5)
    bags = picnic[:, None] & (random.random((trips, 2)) < 0.6)
    # The oils have company of their own, and an offer brings them together.
    offer = random.random(trips) < 0.04
    oils = ((occasion[:, None] == [1, 2]) & (random.random((trips, 2)) < 0.3)) | offer[:, None]
    names = ["rosy", "azure", "olive oil", "motor oil", *(f"other {n}" for n in range(60))]
    lines = lines_of(np.hstack([bags, oils, rest]), names, np.arange(trips)).drop(columns="customer_id")
    section = {
        frozenset(row["antecedent"] + row["consequent"]): row["section"]
        for row in relmine.connect(lines).discover(top=0)
    }
    assert section[frozenset(names[:2])] == "sets"
    assert section[frozenset(names[2:4])] == "products"


@pytest.mark.parametrize("orders", [1, 3, 40])
@pytest.mark.parametrize("one_kind", [False, True])
def test_a_tiny_shop_gives_no_rows(orders, one_kind):
    lines = pd.DataFrame({"order_id": range(orders), "customer_id": 1, "product": "tea"})
    shop = relmine.connect(lines, basket="order_id", item="product", customer="customer_id")
    assert not len(shop.substitutes(one_kind=one_kind))
    assert not len(shop.substitutes(about="tea", one_kind=one_kind))
