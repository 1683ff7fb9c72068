"""Both engines against brute force, on random shops with attributes, NULLs, returns and repeated lines."""

import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sqlalchemy as sa
from hypothesis import given, settings
from hypothesis import strategies as st

import relmine
from relmine.mining.bitmap.projection import Partners
from relmine.mining.bitmap.spilled import SpilledCounter
from relmine.mining.counter import Groups
from relmine.mining.lattice import PAD
from tests import oracle
from tests.support import counts

NAMES = {1: "a", 2: "b", 3: "c", 4: "d", 5: "e"}
AGE_BINS = {17: "<18", 18: "18-24", 24: "18-24", 25: "25-34", 70: "65+"}


def maybe(values):
    return st.sampled_from([*values, None])


shops = st.fixed_dictionaries(
    {
        "customers": st.lists(st.tuples(maybe(AGE_BINS), maybe(["north", "south"])), min_size=3, max_size=3),
        "orders": st.lists(maybe([0, 1, 2, 99]), min_size=7, max_size=7),
        "lines": st.lists(
            st.tuples(maybe(range(8)), maybe([*NAMES, 9]), maybe([1, 1, 1, 2, 3, 0, -1])),
            min_size=8,
            max_size=50,
        ),
    }
)


def tables_of(shop):
    def typed(rows, **types):
        return pa.table(
            {name: pa.array([row[n] for row in rows], type_) for n, (name, type_) in enumerate(types.items())}
        )

    number, text = pa.int64(), pa.string()
    return {
        "customers": typed(
            [(n, *row) for n, row in enumerate(shop["customers"])],
            customer_id=number,
            age=number,
            region=text,
        ),
        "orders": typed(list(enumerate(shop["orders"])), order_id=number, customer_id=number),
        "products": typed(list(NAMES.items()), product_id=number, name=text),
        "order_items": typed(shop["lines"], order_id=number, product_id=number, quantity=number),
    }


def baskets_of(shop):
    baskets = {}
    for order, product, quantity in shop["lines"]:
        if order is not None and (quantity is None or quantity > 0):
            baskets.setdefault(order, set()).update(
                [] if product is None else [NAMES.get(product, str(product))]
            )
    for order, basket in baskets.items():
        customer = dict(enumerate(shop["orders"])).get(order)
        age, region = dict(enumerate(shop["customers"])).get(customer, (None, None))
        basket.update([f"age={AGE_BINS[age]}"] if age else [], [f"region={region}"] if region else [])
    return list(baskets.values())


def connect(shop, engine):
    roles = {"table": "order_items", "basket": "order_id", "item": "product_id", "label": "products.name"}
    return relmine.connect(
        tables_of(shop), attributes=["age", "region"], engine=engine, keep_all_lines=True, **roles
    )


@pytest.mark.parametrize("engine", ["sql", "bitmap"])
@settings(max_examples=40)
@given(shops, st.integers(1, 3), st.sampled_from([0, Fraction(1, 2), Fraction(2, 3), 1]), maybe([2, 3]))
def test_itemsets_and_rules_equal_brute_force(engine, shop, min_count, confidence, max_length):
    dataset, baskets = connect(shop, engine), baskets_of(shop)
    itemsets = dataset.itemsets(min_count=min_count, max_length=max_length)
    assert itemsets.info.baskets == len(baskets)
    assert counts(itemsets) == oracle.itemsets(baskets, min_count, max_length)

    rules = dataset.rules(min_count=min_count, min_confidence=float(confidence), max_length=max_length)
    expected = oracle.rules(baskets, min_count, confidence, max_length)
    assert len(rules) == len(expected)
    for row in rules:
        segment, antecedent, [consequent] = (
            row.pop(side) for side in ("segment", "antecedent", "consequent")
        )
        assert all("=" in item for item in segment)
        assert not any("=" in item for item in antecedent)
        figures = {name: value for name, value in row.items() if not name.endswith("_keys")}
        assert figures == pytest.approx(expected[frozenset(segment + antecedent), consequent])


def random_baskets(seed, size, items=14):
    chance = random.Random(seed)
    return [{f"i{n:02}" for n in range(items) if chance.random() < 0.6 / (1 + n / 3)} for _ in range(size)]


@pytest.mark.parametrize("bitmap_bytes", [2**30, 500_000])
def test_wide_bitmaps_prune_and_stay_exact(bitmap_bytes, monkeypatch):
    """Enough baskets for the kernel to look up subsets and, with little room, to project in batches."""
    batches = Partners.batches
    monkeypatch.setattr(Partners, "batches", lambda self, index, _: batches(self, index, bitmap_bytes))
    baskets = random_baskets(0, 400) * 1500
    lines = pa.table({"basket": np.arange(len(baskets)), "items": [sorted(basket) for basket in baskets]})
    found = relmine.connect(lines, engine="bitmap").itemsets(min_count=9 * 1500)
    assert counts(found) == {items: 1500 * n for items, n in oracle.itemsets(baskets[:400], 9).items()}
    assert sum(level["pruned"] for level in found.info.levels) > 0


def test_the_engines_give_the_same_rows_in_the_same_order():
    baskets = random_baskets(1, 500)
    sql, bitmap = (
        relmine.connect(baskets, engine=e).rules(min_count=4).to_arrow() for e in ("sql", "bitmap")
    )
    assert sql.num_rows > 100
    assert sql.equals(bitmap)


def test_named_itemsets_are_counted_by_group_and_with_their_amounts(engine):
    chance = random.Random(2)
    lines = [(chance.randrange(150), chance.choice("abcdef"), chance.randrange(1, 9)) for _ in range(700)]
    source = pa.table(dict(zip(["order_id", "item", "amount"], zip(*lines, strict=True), strict=True)))
    named = ["", "a", "ab", "fcb", "abcdef"]
    with relmine.connect(source, engine=engine)._running(show_sql=False) as run:
        baskets = run.baskets()
        rank = {baskets.items.labels[item]: item for item in range(6)}
        itemsets = np.array([[rank[name] for name in names] + [PAD] * (6 - len(names)) for names in named])
        rows = baskets.lines.step("grouped", basket=baskets.model.basket)
        thirds = (
            sa.select(rows.c.basket, (rows.c.basket % 3).label("number")).where(rows.c.basket > 9).distinct()
        )
        plain = baskets.count(itemsets)
        grouped = baskets.count(itemsets, by=Groups(thirds.subquery(), 3), weight=True)
    held = {order: {item for o, item, _ in lines if o == order} for order, _, _ in lines}
    for index, names in enumerate(named):
        orders = [order for order in held if set(names) <= held[order]]
        assert plain.totals()[index] == len(orders)
        assert grouped.dense(3)[index].tolist() == [
            sum(o > 9 and o % 3 == n for o in orders) for n in range(3)
        ]
        assert grouped.amounts()[index] == sum(
            a for o, item, a in lines if o > 9 and o in orders and item in names
        )


@pytest.mark.parametrize("spell", ["order_id", "'no. ' || order_id"])
def test_counting_in_parts_gives_the_same_answers(demo_shop, spell):
    whole, parted = (
        relmine.connect(demo_shop, basket=spell, attributes=["age"], engine="bitmap", memory_limit=limit)
        for limit in (None, "12MB")
    )
    with parted._running(show_sql=False) as run:
        assert isinstance(run.baskets().counter, SpilledCounter)
    asked = {"min_support": 0.002, "min_confidence": 0.3, "significant": True, "measures": "revenue"}
    expected = whole.rules(**asked)
    assert len(expected) > 3
    pd.testing.assert_frame_equal(parted.rules(**asked).to_pandas(), expected.to_pandas())
