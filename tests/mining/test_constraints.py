"""Each constraint gives exactly what filtering the full result would, from a smaller search."""

from fnmatch import fnmatch
from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import relmine
from tests import oracle
from tests.support import by_rule, counts, singles, table

ITEMS = ["a1", "a2", "b1", "b2", "c"]
shops = st.lists(
    st.tuples(st.sets(st.sampled_from(ITEMS)), st.sampled_from(["x", "y", None])), min_size=4, max_size=14
)
patterns = st.lists(st.sampled_from([*ITEMS, "a*", "?2", "g=x"]), min_size=1, max_size=2)
constraints = st.fixed_dictionaries(
    {"min_count": st.integers(1, 2), "min_confidence": st.sampled_from([0, 0.6])},
    optional={
        "antecedent": patterns,
        "consequent": patterns,
        "include": patterns,
        "segment_only": st.just(True),
        "min_length": st.integers(2, 3),
        "max_length": st.integers(3, 4),
        "max_support": st.just(0.3),
        "max_consequent": st.integers(2, 3),
        "non_redundant": st.just(True),
    },
)


def connect(shop, engine):
    lines = [(n, item, group) for n, (items, group) in enumerate(shop) for item in [*items, None]]
    frame = pd.DataFrame(lines, columns=["order_id", "item", "g"]).astype({"item": "string", "g": "string"})
    baskets = [items | ({f"g={group}"} if group else set()) for items, group in shop]
    return relmine.connect(frame, basket="order_id", item="item", attributes=["g"], engine=engine), baskets


def matches(items, wanted):
    return [any(fnmatch(item, text) and ("=" in item) == ("=" in text) for text in wanted) for item in items]


def expected_rules(baskets, asked):
    frequent = oracle.itemsets(baskets, asked["min_count"], asked.get("max_length"))
    for whole, count in frequent.items():
        for right in (
            set(own)
            for size in range(asked.get("max_consequent", 1))
            for own in combinations(whole, size + 1)
        ):
            left = whole - right
            shorter = [frozenset(own) for size in range(1, len(left)) for own in combinations(left, size)]
            if left and all(
                [
                    count / frequent[left] >= asked["min_confidence"],
                    all(matches(right, asked.get("consequent", ["*"]))),
                    any(matches(left, asked.get("antecedent", ["*", "*=*"]))),
                    any(matches(whole, asked.get("include", ["*", "*=*"]))),
                    any(matches(left, ["*=*"])) or "segment_only" not in asked,
                    len(whole) >= asked.get("min_length", 0),
                    10 * count <= 10 * asked.get("max_support", 1) * len(baskets),
                    "non_redundant" not in asked
                    or all(frequent[s | right] / frequent[s] < count / frequent[left] for s in shorter),
                ]
            ):
                yield sorted(left), sorted(right), count, count / frequent[left]


def spelled(rules):
    return sorted(
        (sorted(r["segment"] + r["antecedent"]), sorted(r["consequent"]), r["count"], r["confidence"])
        for r in rules
    )


@settings(max_examples=60)
@given(shops, constraints, st.sampled_from(["sql", "bitmap", "bitmap"]))
def test_constrained_rules_equal_brute_force(shop, asked, engine):
    dataset, baskets = connect(shop, engine)
    assert spelled(dataset.rules(**asked)) == sorted(expected_rules(baskets, asked))


@pytest.mark.slow
@settings(max_examples=40)
@given(
    shops,
    st.integers(1, 3),
    st.sampled_from(["closed", "maximal", "generators", None]),
    st.none() | patterns,
    st.sampled_from(["sql", "bitmap"]),
)
def test_condensed_itemsets_and_their_rules_equal_brute_force(shop, min_count, kind, include, engine):
    dataset, baskets = connect(shop, engine)
    frequent = oracle.itemsets(baskets, min_count)
    every = frequent | {frozenset(): len(baskets)}
    fails = {
        "closed": lambda own, other: own < other and every[own] == every[other],
        "maximal": lambda own, other: own < other,
        "generators": lambda own, other: own > other and every[own] == every[other],
        None: lambda own, other: False,
    }[kind]
    kept = [own for own in frequent if not any(fails(own, other) for other in every) and len(own) < 5]
    expected = {own: frequent[own] for own in kept if not include or any(matches(own, include))}
    asked = {"min_count": min_count, "include": include, "max_length": 4} | ({kind: True} if kind else {})
    assert counts(dataset.itemsets(**asked)) == expected
    rules = expected_rules(baskets, {"min_count": min_count, "min_confidence": 0.5})
    assert spelled(dataset.rules(**asked)) == sorted(
        rule for rule in rules if frozenset(rule[0] + rule[1]) in expected
    )


@pytest.mark.parametrize(
    ("name", "min_count", "closed"),
    [("chess", 1918, 98_392), ("mushroom", 407, 12_843), ("retail", 18, 65_301), ("T10I4D100K", 20, 107_822)],
)
@pytest.mark.slow
def test_published_closed_counts(data, name, min_count, closed):
    assert (
        len(relmine.connect(data / f"fimi/{name}.dat").itemsets(min_count=min_count, closed=True)) == closed
    )


@pytest.mark.slow
def test_a_shared_block_of_forty_items_is_one_closed_set(data):
    lines = pd.read_csv(data / "groceries/basket_items.csv")
    block = [f"new {n}" for n in range(40)]
    shop = relmine.connect(
        pd.concat([lines, *(pd.DataFrame({"basket_id": -n, "item": block}) for n in (1, 2))])
    )
    for kind in ("closed", "maximal"):
        [found] = shop.itemsets(min_count=2, include="new *", **{kind: True})
        assert (set(found["items"]), found["count"]) == (set(block), 2)


@pytest.mark.slow
def test_one_consequent_needs_a_hundredth_of_the_candidates(data):
    shop = relmine.connect(data / "completejourney", item="product_type")
    name = min(name for name, count in singles(shop).items() if 700 <= count <= 1000)
    full, narrow = (
        shop.rules(min_count=20, min_confidence=0, max_length=4, **more)
        for more in ({}, {"consequent": name})
    )
    candidates = [sum(level["candidates"] for level in found.info.levels) for found in (full, narrow)]
    assert 100 * candidates[1] < candidates[0]
    assert list(narrow) == list(full.filter(f"consequent = ['{name}']")) != []


def test_top_k_needs_no_threshold(data):
    shop = relmine.connect(data / "groceries/groceries.csv")
    assert list(shop.rules(top_k=40, having="lift > 2")) == list(
        shop.rules(min_count=20, having="lift > 2").sort("count", 40)
    )
    assert counts(shop.itemsets(top_k=2, min_length=2)) == {
        frozenset(["whole milk", "other vegetables"]): 736,
        frozenset(["whole milk", "rolls/buns"]): 557,
    }
    assert len(relmine.connect([["a", "b"]]).itemsets(top_k=10)) == 3


def test_a_taxonomy_is_mined_across_levels_and_an_item_is_its_path(databases, engine):
    products = table(
        "sku kind aisle",
        (1, "organic", "milk"),
        (2, "organic", "bread"),
        (3, "plain", "milk"),
        (4, None, "bread"),
    )
    source = databases.holding(
        {"lines": table("order_id sku", (1, 1), (1, 2), (2, 3), (2, 4)), "products": products}
    )
    shop = relmine.connect(source, item=["kind", "aisle"], engine=engine)
    assert singles(shop) == {
        "milk": 2,
        "bread": 2,
        "plain": 1,
        "organic [milk > organic]": 1,
        "organic [bread > organic]": 1,
    }
    assert max(map(len, counts(shop.itemsets()))) == 2
    assert set(by_rule(shop.rules(consequent="milk"))) == {
        "bread -> milk",
        "organic [bread > organic] -> milk",
    }
