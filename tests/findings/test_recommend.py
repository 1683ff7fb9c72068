import pickle
import re
from collections import Counter
from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest

import relmine
from benchmarks.recommend import SHOPS, race
from relmine.baskets import purchases
from relmine.commands.recommend import links
from relmine.mining.ease import ease_weights
from relmine.wording import counted

BASKETS = [["tea", "jam"]] * 30 + [["tea"]] * 10 + [["egg", "ham"]] * 2 + [["milk"]] * 38
RULE = re.compile(r"(.+) → (.+) in ([\d,]+) of ([\d,]+) baskets?")


def shop_of(baskets, products=None):
    """Each basket is a day's hour later than the one before, and has a customer of its own."""
    rows = [
        {
            "order_id": n,
            "customer_id": n,
            "sold_at": datetime(2025, 1, 1) + timedelta(hours=n),
            "product_id": item,
        }
        for n, basket in enumerate(baskets)
        for item in dict.fromkeys(basket)
    ]
    tables = {"sales": pa.Table.from_pylist(rows)}
    return relmine.connect(tables | ({"products": pa.Table.from_pylist(products)} if products else {}))


def random_baskets(count=3000, items=150):
    """Item 0 is in half of all baskets, and each odd item under 20 brings the next."""
    chance = np.random.default_rng(1)
    baskets = [chance.integers(1, items, 3).tolist() + [0] * int(chance.integers(2)) for _ in range(count)]
    return [
        own + [item + 1 for item in own if item < 20 and item % 2 and chance.random() < 0.7]
        for own in baskets
    ]


def test_ease_is_a_ridge_regression_of_each_column_on_the_others():
    table = np.random.default_rng(0).integers(2, size=(50, 4)).astype(np.float32)
    others = table[:, 1:]
    expected = np.linalg.solve(others.T @ others + 5 * np.eye(3), others.T @ table[:, 0])
    assert ease_weights(table.T @ table, 5)[:, 0] == pytest.approx([0, *expected], abs=1e-3)


def test_what_goes_with_the_basket_comes_first_with_its_count(engine):
    found = list(relmine.connect(BASKETS, engine=engine).recommend(have=["tea", "egg"]))
    assert [row["item"] for row in found[:1]] == ["jam"]
    assert {row["item"]: row["because"] for row in found} == {
        "jam": "tea → jam in 30 of 40 baskets",
        "ham": "egg → ham in 2 of 2 baskets",
        "milk": "in 48% of all baskets",
    }
    assert sum(row["score"] for row in found) == pytest.approx(1)


def test_a_recommender_scores_many_baskets_without_the_source():
    recommender = pickle.loads(pickle.dumps(relmine.connect(BASKETS).recommender()))
    found = recommender.recommend([["tea"], [], ["jam", "caviar"]], top=1)
    assert [(row["basket"], row["item"]) for row in found] == [(0, "jam"), (1, "tea"), (2, "tea")]
    assert "'caviar'" in found.info.notes[-1]
    assert len(recommender.recommend([])) == 0


def test_a_product_that_only_a_huge_basket_held_has_been_seen():
    recommender = relmine.connect([*BASKETS, [f"bolt {n}" for n in range(200)]]).recommender()
    found = recommender.recommend([["bolt 7"]])
    assert not any("Never seen" in note for note in found.info.notes)


def test_a_segment_and_a_customer_change_the_offer(demo_shop):
    with relmine.connect(demo_shop).snapshot() as shop:
        [young] = shop.recommend(have="protein bars", segment="age=25-34", top=1)
        [old] = shop.recommend(have="protein bars", segment="age=65+", top=1)
        assert young["item"] == "bottled water" != old["item"]
        assert young["because"].startswith("age=25-34 and protein bars → bottled water in ")


def test_each_customer_is_offered_their_own_habit():
    chance = np.random.default_rng(0)
    rows = [
        {"order_id": n, "customer_id": f"{n % 40:03}", "product": f"p{item}"}
        for n in range(1200)
        for item in {n % 40, int(chance.integers(40))}
    ]
    found = relmine.connect(pa.Table.from_pylist(rows)).recommend(each="customer", top=2)
    assert Counter(row["rank"] for row in found) == {1: 40, 2: 40}
    best = {row["for_key"]: row for row in found if row["rank"] == 1}
    assert {key: row["item"] for key, row in best.items()} == {f"{n:03}": f"p{n}" for n in range(40)}
    assert best["007"]["because"].endswith("in 30 of this customer's 30")


@pytest.mark.parametrize("core", [4000, 30])
def test_every_count_is_true_within_the_core_and_beyond_it(core, monkeypatch):
    monkeypatch.setattr(links, "CORE", core)
    baskets = random_baskets()
    shop = shop_of(baskets)
    offers = shop.recommender().recommend([[item] for item in range(1, 20, 2)], top=3)
    assert {row["item_key"] for row in offers} >= set(range(2, 21, 2))
    rules = [RULE.fullmatch(row["because"]) for row in (*offers, *shop.recommend(each="product", top=2))]
    assert sum(map(bool, rules)) > 100
    for rule in filter(None, rules):
        left, item, both, held = (int(part.replace(",", "")) for part in rule.groups())
        assert held == sum(left in own for own in baskets)
        assert both == sum(left in own and item in own for own in baskets)


def test_a_page_has_its_own_partner_first_and_not_the_best_seller():
    found = list(shop_of(random_baskets()).recommend(each="product", top=3))
    first = {row["for_key"]: row["item_key"] for row in found if row["rank"] == 1}
    assert [first[item] for item in range(1, 20, 2)] == list(range(2, 21, 2))
    assert max(Counter(row["item"] for row in found).values()) <= 15
    assert all(row["for"] != row["item"] for row in found)


def test_a_shortened_list_of_pages_does_not_advise_another_number_of_offers():
    found = shop_of(random_baskets()).recommend(each="product", top=3)
    *_, last = found.lines(rows=5)
    assert "saves all" in last
    assert "shows all" not in last


def test_each_offer_names_its_evidence_and_the_notes_count_the_weak_ones():
    found = shop_of([*random_baskets(), [999]]).recommend(each="product", top=3)
    planted = {(item, item + 1) for item in range(1, 20, 2)}
    assert {row["evidence"] for row in found if (row["for_key"], row["item_key"]) in planted} == {"partner"}
    weak = [row for row in found if row["evidence"] == "may be chance"]
    assert weak == [row for row in found if row["score"] < 1e-5]
    pages = {row["for"] for row in found}
    weak_pages = pages - {row["for"] for row in found if row not in weak}
    assert found.info.notes[-2:] == [
        f"Of {len(found)} offers, {len(weak)} may be chance, as the evidence column says. "
        f"There is nothing better for {len(weak_pages)} products.",
        f"There is no offer at all for {counted(151 - len(pages), 'product')}.",
    ]


def test_the_evidence_stays_with_its_offer_in_a_shop_with_categories(demo_shop):
    found = list(relmine.connect(demo_shop).recommend(each="product", top=3))
    assert [row["evidence"] for row in found if row["for"] == "pasta"][:2] == ["partner", "best seller"]
    assert all((row["evidence"] == "may be chance") == (row["score"] < 1e-6) for row in found)


def test_a_best_seller_that_goes_with_nothing_is_no_products_partner():
    chances = [0.6, *[0.1] * 40]
    held = np.random.default_rng(2).random((8000, len(chances))) < chances
    found = shop_of([np.flatnonzero(own).tolist() for own in held]).recommend(each="product", top=3)
    assert [row["for"] for row in found if row["item_key"] == 0 and row["score"] > 0.001] == []


def test_a_partner_of_every_product_gets_only_a_tenth_of_the_pages():
    baskets = [[item, 0] if item < 100 else [item, item + 100] for _ in range(20) for item in range(1, 200)]
    found = list(shop_of(baskets).recommend(each="product", top=1))
    assert 10 < sum(row["item_key"] == 0 for row in found) <= 30


def test_a_rare_product_borrows_from_its_category_and_retired_ones_are_not_offered():
    chance = np.random.default_rng(2)
    baskets = [chance.integers(10, 60, 2).tolist() for _ in range(2000)]
    for n in range(0, 2000, 8):
        # Sauces go with a pasta that is on sale, one that is marked as retired, and one that stopped selling.
        baskets[n] = [n % 3, 4, 5, *([6] if n < 1000 else [])]
    baskets[1999] = [3]
    kind = {**dict.fromkeys(range(4), "sauce"), **dict.fromkeys(range(4, 7), "pasta")}
    products = [
        {"product_id": n, "name": f"p{n}", "category": kind.get(n, f"c{n % 5}"), "discontinued": n == 5}
        for n in range(60)
    ]
    shop = shop_of(baskets, products)
    pages = shop.recommend(each="product", top=3)
    best = next(row for row in pages if row["for"] == "p3")
    assert (best["item"], best["because"]) == ("p4", "sauce → p4 in 250 of 251 baskets")
    assert [row["evidence"] for row in pages if row["for"] == "p3"] == [
        "borrowed",
        "best seller",
        "best seller",
    ]
    assert {"p5", "p6"} <= {row["for"] for row in pages}
    assert {"p5", "p6"}.isdisjoint(row["item"] for row in (*pages, *shop.recommend(have="p0", top=0)))
    assert "Not offered, being retired or no longer selling: p5 and p6." in pages.info.notes


def test_of_large_data_the_latest_baskets_are_used_and_counted(monkeypatch):
    monkeypatch.setattr(purchases.purchases_of.__wrapped__, "__defaults__", (100,))
    found = shop_of([[1, 2]] * 96).recommend(have="1")
    assert found[0]["because"] == "in 100% of all baskets"
    assert any("the 48 baskets since 3 January 2025" in note for note in found.info.notes)


def test_each_cannot_go_with_one_basket():
    with pytest.raises(relmine.InputError, match="about one basket"):
        relmine.connect(BASKETS).recommend(each="product", have="tea")


def test_evaluation_counts_hits_and_coverage():
    rows = {row["method"]: row for row in shop_of(random_baskets()).recommend(evaluate=True)}
    assert rows["rules"]["hit_rate"] > rows["best sellers"]["hit_rate"] < rows["EASE"]["hit_rate"]
    assert rows["best sellers"]["coverage"] < 0.1 < rows["EASE"]["coverage"]


def test_a_printed_evaluation_names_relmine_and_gives_percentages(tmp_path):
    found = shop_of(random_baskets()).recommend(evaluate=True, output=tmp_path / "rates.parquet")
    assert re.search(r"^relmine, from the basket alone +[\d.]+% +\d+ +[\d.]+%$", repr(found), re.MULTILINE)
    assert repr(relmine.load_result(tmp_path / "rates.parquet")) == repr(found)


@pytest.mark.parametrize("name", SHOPS)
@pytest.mark.slow
def test_it_is_level_with_a_tuned_ease_and_beats_it_with_the_customer(data, name):
    source, options = SHOPS[name]
    rates = race(data / source, **options)
    assert rates["rules"] >= rates["tuned EASE"]
    assert rates["rules with the customer"] >= (1.1 if options else 1.05) * rates["tuned EASE"]


def test_a_basket_of_categories_gets_offers_of_categories(demo_shop):
    [category] = relmine.connect(demo_shop, item="category").itemsets()[0]["items"]
    have = [category, "age=25-34"]
    found = relmine.connect(demo_shop).recommend(have=have)
    assert list(found) == list(relmine.connect(demo_shop, item="category").recommend(have=have))
    assert (
        f"{category} is a value of products.category, so the items are products.category." in found.info.notes
    )
