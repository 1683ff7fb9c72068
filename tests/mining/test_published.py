"""Results that others have published for public data, and hand-written SQL on a real shop."""

from collections import Counter

import duckdb
import pytest

import relmine
from tests.support import by_rule, singles


def test_groceries(data, engine):
    shop = relmine.connect(data / "groceries/groceries.csv", engine=engine)
    rules = shop.rules(min_support=0.001, min_confidence=0.5)
    assert Counter(len(rule["antecedent"]) + 1 for rule in rules) == {2: 11, 3: 1461, 4: 3211, 5: 939, 6: 46}
    [(name, best)] = by_rule(rules.sort(top=1)).items()
    assert (name, best["count"]) == ("Instant food products, soda -> hamburger meat", 12)
    assert best["lift"] == pytest.approx(18.99565)
    assert singles(shop)["whole milk"] == 2513


def test_adult_itemsets(data, engine):
    assert (
        len(relmine.connect(data / "adult/adult_baskets.csv.gz", engine=engine).itemsets(min_support=0.05))
        == 8496
    )


def test_adult_rules(data):
    shop = relmine.connect(data / "adult/adult_baskets.csv.gz")
    assert len(shop.rules(min_support=0.01, min_confidence=0.6, max_length=10)) == 276_437


@pytest.mark.parametrize(
    ("name", "min_count", "itemsets"),
    [
        ("retail", 9, 240_852),
        ("T10I4D100K", 10, 411_365),
        ("mushroom", 407, 3_755_511),
        ("chess", 1598, 1_272_932),
    ],
)
def test_fimi(data, name, min_count, itemsets):
    assert len(relmine.connect(data / f"fimi/{name}.dat").itemsets(min_count=min_count)) == itemsets


@pytest.mark.slow
def test_complete_journey_agrees_with_hand_written_sql(data):
    folder = data / "completejourney"
    rules = relmine.connect(
        folder,
        table="transactions",
        basket="basket_id",
        item="product_category",
        customer="household_id",
        attributes=["age", "income"],
    ).rules(min_support=0.002)
    database = duckdb.connect()
    database.execute(f"""
        CREATE TABLE b AS
        SELECT basket_id, any_value(age) AS age, any_value(income) AS income, list(product_category) AS held
        FROM '{folder}/transactions.parquet'
        LEFT JOIN '{folder}/products.parquet' USING (product_id)
        LEFT JOIN '{folder}/demographics.parquet' USING (household_id)
        WHERE quantity > 0 GROUP BY basket_id""")

    def holding(products, segment=(), known=()):
        terms = ["list_has_all(held, ?::VARCHAR[])", *(f"{each.partition('=')[0]} = ?" for each in segment)]
        terms += [f"{each.partition('=')[0]} IS NOT NULL" for each in known]
        values = [products, *(each.partition("=")[2] for each in segment)]
        return database.execute(f"SELECT count(*) FROM b WHERE {' AND '.join(terms)}", values).fetchall()[0][
            0
        ]

    assert rules.info.baskets == holding([])
    rows = list(rules)
    for size in (0, 1, 2):
        alike = [row for row in rows if len(row["segment"]) == size]
        assert alike
        for row in alike[:: len(alike) // 4 + 1]:
            segment, left, both = row["segment"], row["antecedent"], row["antecedent"] + row["consequent"]
            assert row["count"] == holding(both, segment)
            assert row["confidence"] == row["count"] / holding(left, segment)
            assert row["baseline_confidence"] == holding(both, known=segment) / holding(left, known=segment)
