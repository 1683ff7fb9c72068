import re
from collections import Counter
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import relmine
from relmine.commands.discover.shortlist import shortlist
from relmine.commands.discover.text import backing
from relmine.shop.planted import DECOYS, PLANTED
from tests.findings import shops
from tests.support import by_rule, run, table


def keys(findings):
    return {(frozenset(row["segment"]), frozenset(row["antecedent"] + row["consequent"])) for row in findings}


def demo_faults(path):
    """Planted rules that are missing, and decoys and echoes that are shown."""
    found = keys(relmine.connect(path).discover())
    planted = {(frozenset(rule.segment), frozenset([*rule.antecedent, rule.consequent])) for rule in PLANTED}
    suspects = [set(decoy.items) for decoy in DECOYS] + [
        {"bottled water"},
        {"protein bars"},
        {"beer"},
        {"diapers"},
    ]
    return (planted - found) | {key for key in found - planted if any(each <= key[1] for each in suspects)}


def test_the_demo_shop_gives_its_planted_rules_and_no_decoy_or_echo(demo_shop):
    assert demo_faults(demo_shop) == set()


def test_a_finding_reads_as_a_sentence(demo_shop):
    shown = run("discover", demo_shop, "--about", "protein bars", "--verbose")
    expected = "Among customers aged 25-34, 65% of baskets with protein bars also have bottled water, where"
    assert expected in shown.stdout
    assert "pasta" not in shown.stdout
    assert "Examined" in shown.stderr


@pytest.mark.parametrize(("shop", "floor"), [(shops.northwind, 2), (shops.sakila, 3)])
def test_nothing_is_found_where_items_were_swapped(data, shop, floor):
    found = relmine.connect(shops.swapped(shop(data), 0), item="item").discover(min_count=floor)
    assert (len(found), found.info.examined > 500) == (0, True)
    assert "could have shown a lift of" in found.info.notes[-1]


@pytest.mark.slow
def test_a_planted_segment_rule_is_found_in_real_baskets_and_nothing_else_once_they_are_shuffled(data):
    lines, households = shops.journey(data)
    source = {
        "lines": shops.with_water(shops.swapped(lines, 0), households, 0.3, 0),
        "households": households,
    }
    found = keys(relmine.connect(source, attributes=["age", "income"]).discover())
    assert found == {(frozenset(["age=25-34"]), frozenset(["YOGURT", shops.WATER]))}


@pytest.mark.slow
def test_complete_journey(data):
    found = relmine.connect(data / "completejourney").discover(top=0)
    assert found.info.model["item"] == "products.product_category"
    pairs = [
        ("DRY NOODLES/PASTA", "PASTA SAUCE"),
        ("COLD CEREAL", "FLUID MILK PRODUCTS"),
        ("CAT FOOD", "CAT LITTER"),
    ]
    assert {(frozenset(), frozenset(pair)) for pair in pairs} <= keys(found.best(25))
    assert (frozenset(["age=25-34"]), frozenset(["DIAPERS & DISPOSABLES"])) in keys(found)
    toys = [row["segment"] for row in found if row["consequent"] == ["TOYS AND GAMES"]]
    assert any("kids" in name.lower() and "No Kids" not in name for segment in toys for name in segment)


def test_groceries(data):
    assert (frozenset(), frozenset(["flour", "sugar"])) in keys(
        relmine.connect(data / "groceries").discover()
    )


@pytest.mark.slow
def test_a_set_gets_one_line_and_no_product_fills_the_list(data):
    found = list(relmine.connect(data / "online_retail/online_retail.csv.gz").discover())
    named = Counter(name for row in found for name in row["antecedent"] + row["consequent"])
    assert len(found) == 25
    assert max(named.values()) <= 3
    assert max(len(row["family"]) for row in found) > 2


@pytest.mark.parametrize(
    ("top", "kept"),
    [(1, [0]), (8, [*range(6), 40, 45]), (25, [*range(21), 40, 41, 42, 45]), (0, list(range(46)))],
)
def test_each_section_keeps_a_few_places(top, kept):
    assert shortlist(["products"] * 40 + ["segments"] * 5 + ["sets"], top) == kept


def test_a_segment_finding_is_shown_behind_many_better_pairs_and_numbered_by_its_rank():
    baskets = shops.independent(8, 6000, items=60, size=3)
    for number, basket in enumerate(baskets):
        basket |= {item + 1 for item in basket if item < 24 and item % 2 == 0}
        if number % 20 == 0:
            basket.add(59)
    lines = lines_of(baskets, tier=[f"t{n % 4}" for n in range(6000)]).dropna()
    lines["amount"] = np.where(lines["item"] == "59", 0.1, 5.0)
    shop = relmine.connect(lines)
    found = shop.discover(top=8)
    assert [row["rank"] for row in found] == [1, 2, 3, 4, 5, 6, 7, 13]
    assert found[7]["segment"] == ["tier=t0"]
    assert re.findall(r"^ ?(\d+)\. ", repr(found), re.MULTILINE) == [str(row["rank"]) for row in found]
    assert (
        "These are 8 of 13 findings. top=0 gives all: 5 more under “What sells together”." in found.info.notes
    )
    # A job shortens the whole result in this way.
    assert list(shop.discover(top=0).best(8)) == list(found)


def test_a_doubled_pair_in_small_baskets_is_found(engine):
    baskets = shops.independent(0, items=13)
    before = sum({0, 1} <= basket for basket in baskets)
    for basket in [basket for basket in baskets if 0 in basket and 1 not in basket][:before]:
        basket.add(1)
    assert 100 < before < 135
    assert keys(relmine.connect(baskets, engine=engine).discover()) == {(frozenset(), frozenset("01"))}


def lines_of(baskets, **columns):
    frame = pd.DataFrame(
        {"order_id": range(len(baskets)), "item": [sorted(map(str, b)) for b in baskets], **columns}
    )
    return frame.explode("item")


def test_neighbouring_bins_with_the_same_effect_merge():
    chance = np.random.default_rng(0)
    baskets, ages = shops.independent(1, 8000, items=20, size=4), chance.integers(18, 75, 8000)
    for basket, age in zip(baskets, ages, strict=True):
        if 25 <= age < 45 and 0 in basket and chance.random() < 0.6:
            basket.add(1)
    shop = relmine.connect(lines_of(baskets, age=ages))
    [found] = shop.discover()
    assert found["segment"] == ["age=25-44"]
    assert found["count"] == sum({0, 1} <= b and 25 <= age < 45 for b, age in zip(baskets, ages, strict=True))
    [explained] = shop.explain(if_=found["segment"] + found["antecedent"], then=found["consequent"])
    assert (explained["count"], explained["adjusted_lift"]) == (
        found["count"],
        pytest.approx(found["adjusted_lift"]),
    )


def test_one_group_under_two_names_is_one_finding():
    baskets, tiers = shops.independent(2, size=4), np.arange(5000) % 4
    for basket in baskets[::8]:
        basket.add(0)
    found = relmine.connect(lines_of(baskets, tier=[f"t{n}" for n in tiers], club=tiers == 0)).discover()
    assert [row["consequent"] for row in found] == [["0"]]


def test_products_launched_together_are_not_linked_by_that():
    baskets = shops.independent(3, 12_000, items=20, size=4)
    for basket in baskets[:9100]:
        basket -= {0, 1}
    times = [datetime(2025, 1, 1) + timedelta(minutes=43 * n) for n in range(12_000)]
    assert len(relmine.connect(lines_of(baskets, sold_at=times)).discover()) == 0
    assert len(relmine.connect(lines_of(baskets)).discover()) == 1


def test_significant_keeps_real_rules_and_drops_the_decoys(demo_shop):
    shop = relmine.connect(demo_shop, attributes=["age"])
    limits = {"min_count": 40, "min_confidence": 0.05, "max_length": 2}
    every, kept = by_rule(shop.rules(**limits)), by_rule(shop.rules(**limits, significant=True))
    decoys = {" -> ".join(decoy.items) for decoy in DECOYS}
    assert decoys <= set(every)
    assert decoys.isdisjoint(kept)
    assert kept["pasta -> pasta sauce"]["q_value"] < 1e-6


def test_every_database_and_engine_gives_the_same_findings(databases, engine, small_shop):
    def found(source, engine):
        rows = relmine.connect(source, attributes=["age"], engine=engine).discover(min_count=45)
        return [(row["sentence"], row["customers"], round(row["extra_revenue"], 2)) for row in rows]

    assert found(databases.holding(small_shop), engine) == found(small_shop, "bitmap") != []


@pytest.mark.parametrize("baskets", [[], [[]], [["a"]], [["a", "b"]] * 20])
def test_too_little_data_gives_no_finding(baskets, engine):
    assert len(relmine.connect(baskets, engine=engine).discover()) == 0


@pytest.mark.parametrize(
    ("products", "bundles", "share", "rate"),
    [(5, 1, 0.06, 0.12), (8, 1, 0.06, 0.12), (30, 1, 0.6, 0.03), (30, 8, 0.6, 0.03)],
)
def test_bundles_that_fill_the_small_baskets_are_found_and_make_no_other_pair_look_real(
    products, bundles, share, rate
):
    chance = np.random.default_rng(products)
    held = chance.random((40_000, products)) < rate
    buyers = np.flatnonzero(chance.random(len(held)) < share)
    first = 2 * chance.integers(bundles, size=len(buyers))
    held[buyers, first] = held[buyers, first + 1] = True
    found = relmine.connect([np.flatnonzero(row).tolist() for row in held if row.any()]).discover(top=0)
    assert sorted(sorted(map(int, row["antecedent"] + row["consequent"])) for row in found) == [
        [2 * n, 2 * n + 1] for n in range(bundles)
    ]


def test_a_month_of_a_grocer_is_mined_by_category_rather_than_by_a_few_departments(data):
    month = relmine.connect(
        data / "completejourney", since="2017-10-02", until="2017-11-01", attributes=["none"]
    )
    assert month.discover().info.model["item"] == "products.product_category"


@pytest.mark.parametrize(
    ("known", "text"), [(2, ": "), (9, ", from at least 9 customers: "), (12, ", from 12 customers: ")]
)
def test_baskets_without_a_customer_are_not_called_customers(known, text):
    rows = [(n, item, n + 101 if n < known else None) for n in range(12) for item in ("tea", "jam")]
    [row] = relmine.connect(table("order_id item customer_id", *rows)).explain(if_="tea", then="jam")
    assert backing(row).startswith(f"12 of 12 baskets{text}")


def test_with_too_few_products_to_fit_the_lift_is_the_plain_one():
    baskets = [["tea", "honey"]] * 200 + [["rye", "butter"]] * 200 + [["tea", "rye"]] * 2
    [row] = relmine.connect(baskets).explain(if_="honey", then="tea")
    assert row["adjusted_lift"] == pytest.approx(402 / 202, rel=0.03)


def test_a_reader_can_get_from_the_figures_to_the_extra_sales():
    baskets = shops.independent(4, items=20, size=4)
    for basket in baskets[::2]:
        basket |= {1} if 0 in basket else set()
    lines = lines_of(baskets).dropna()
    lines["amount"] = np.where(lines["item"] == "1", 3.0, 50.0)
    [row] = relmine.connect(lines).discover()
    assert (row["consequent"], row["left_count"]) == (["1"], sum(0 in basket for basket in baskets))
    assert row["expected_count"] * row["adjusted_lift"] == pytest.approx(row["count"])
    assert row["extra_baskets"] == pytest.approx(row["count"] - row["expected_count"])
    assert row["extra_revenue"] == pytest.approx(3 * row["extra_baskets"])
    assert row["adjusted_lift_low"] < row["adjusted_lift"] < row["adjusted_lift_high"]
    assert f"where {row['expected_count'] / row['left_count']:.0%} would be expected" in row["sentence"]


def test_when_nothing_passes_the_nearest_misses_are_shown_but_are_no_rows(tmp_path):
    path = tmp_path / "lines.csv"
    baskets = shops.independent(5, 300, items=20, size=3)
    for basket in [basket for basket in baskets if 0 in basket and 1 not in basket][:5]:
        basket.add(1)
    lines_of(baskets).dropna().to_csv(path, index=False)
    found = relmine.connect(path).discover()
    assert len(found) == 0
    assert (frozenset(), frozenset("01")) in keys(found.info.near_misses)
    assert "Nearest misses (not findings)" in run("discover", path).stdout
    assert len(run("discover", path, "--format", "csv").stdout.splitlines()) == 1
    relmine.connect(path).report().write(tmp_path / "report.html")
    assert found.info.near_misses[0]["sentence"] in (tmp_path / "report.html").read_text()


def test_a_near_miss_is_not_repeated_under_another_attribute_or_turned_round():
    baskets = shops.independent(5, 300, items=20, size=3)
    for basket in [basket for basket in baskets[:100] if 1 not in basket][:14]:
        basket.add(1)
    rows = ((n, f"p{item}", *["abc"[n // 100]] * 2) for n, basket in enumerate(baskets) for item in basket)
    shop = relmine.connect(table("order_id item country ship_to", *rows), attributes=["country", "ship_to"])
    misses = shop.discover().info.near_misses
    said = [
        (*sorted(row["antecedent"] + row["consequent"]), *(own[-1] for own in row["segment"]))
        for row in misses
    ]
    assert ("p1", "a") in said
    assert len(set(said)) == 3


def test_products_that_share_only_their_customers_have_a_section_and_a_line_of_their_own():
    chance = np.random.default_rng(6)
    customers = chance.integers(800, size=16_000)
    rates = np.full((len(customers), 30), 0.12)
    rates[:, :3] = np.where(customers % 5 == 0, 0.3, 0.01)[:, None]
    baskets = [set(np.flatnonzero(row).tolist()) for row in chance.random(rates.shape) < rates]
    [row] = relmine.connect(lines_of(baskets, customer_id=customers)).discover(top=0)
    bought = (
        pd.Series([basket & {0, 1, 2} for basket in baskets])
        .groupby(customers)
        .agg(lambda own: len(set().union(*own)))
    )
    assert (row["section"], sorted(row["family"])) == ("same_customers", ["0", "1", "2"])
    assert row["family_count"] == (bought > 1).sum()


def test_a_rare_product_of_a_long_list_is_modelled_when_it_is_asked_about(monkeypatch):
    monkeypatch.setattr("relmine.significance.screening._PRODUCT_STEPS", 0)
    monkeypatch.setattr("relmine.significance.screening._FEWEST_PRODUCTS", 10)
    baskets = shops.independent(7, items=20, size=4)
    for basket in baskets[:15]:
        basket.add("rare")
    [row] = relmine.connect(lines_of(baskets)).explain(if_="rare", then="0")
    assert 0.3 < row["adjusted_lift"] < 2
