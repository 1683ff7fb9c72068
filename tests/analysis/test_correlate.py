import numpy as np
import pandas as pd
import pytest
from scipy import stats

import relmine
from tests.support import run, table


def test_the_textbook_example():
    [row] = relmine.connect(table("A B", (20, 8), (12, 34), (9, 4))).correlate()
    assert (row["r"], row["n"], row["strength"]) == (pytest.approx(-0.13316, abs=1e-5), 3, "weak negative")


@pytest.mark.parametrize(
    ("method", "reference"), [("pearson", stats.pearsonr), ("spearman", stats.spearmanr)]
)
def test_it_equals_scipy_with_gaps_ties_and_large_offsets(method, reference):
    chance = np.random.default_rng(0)
    frame = pd.DataFrame(
        chance.normal(size=(3000, 5)) + chance.normal(size=(3000, 1)) / 4, columns=list("vwxyz")
    )
    frame["w"] += 1e9
    frame["x"] = frame["x"].round()
    frame.loc[:1500, "v"] += 1e8
    frame.loc[:1500, "y"] = np.nan
    frame.loc[chance.random(3000) < 0.2, "z"] = np.nan
    found = relmine.connect(frame).correlate(method=method)
    assert len(found) == 10
    assert "y 1,501" in found.info.notes[-1]
    for row in found:
        both = frame[[row["a"], row["b"]]].dropna()
        expected = reference(both[row["a"]], both[row["b"]])
        assert row["n"] == len(both)
        assert (row["r"], row["p_value"]) == pytest.approx((expected.statistic, expected.pvalue), rel=1e-6)


def test_constants_give_null_and_identifiers_are_left_out_unless_named():
    shop = relmine.connect(table("customer_id x same", (1, 1.0, 0.1), (2, 5.0, 0.1), (3, 6.0, 0.1)))
    [row] = found = shop.correlate()
    assert (row["a"], row["b"], row["r"], row["p_value"]) == ("x", "same", None, None)
    assert "Constant, so without a correlation: same." in found.info.notes
    assert [row["a"] for row in shop.correlate(columns=["customer_id", "x"])] == ["customer_id"]


def test_each_redundant_column_is_given_its_cover(data):
    shown = run("correlate", data / "clustering/iris.csv", "--drop-redundant", 0.9).stdout.splitlines()
    assert shown == [
        "Keep Sepal.Length, Sepal.Width and Petal.Length.",
        "Drop Petal.Width: Petal.Length covers it (r = 0.963).",
    ]


def test_substitutes_stand_out_once_basket_size_is_allowed_for(data):
    *_, last = relmine.connect(data / "groceries/groceries.csv").correlate(items=True)
    assert {last["a"], last["b"]} == {"whole milk", "UHT-milk"}


def test_popular_products_that_never_meet_are_found(engine):
    baskets = [["cola" if n % 2 else "lemonade", f"x{n % 7}", f"y{n % 5}"] for n in range(350)]
    *_, last = relmine.connect(baskets, engine=engine).correlate(items=True)
    assert ({last["a"], last["b"]}, last["count"], last["plain_r"]) == ({"cola", "lemonade"}, 0, -1)


def test_products_that_are_bought_at_random_neither_attract_nor_repel():
    random = np.random.default_rng(0)
    baskets = [[f"p{n}" for n in np.flatnonzero(random.random(40) < 0.15)] for _ in range(2000)]
    shop = relmine.connect([basket for basket in baskets if basket])
    found = shop.correlate(items=True)
    assert len(found) == 0
    assert any("No two products attract or repel" in note for note in found.info.notes)
    every = shop.correlate(items=True, top=0)
    assert len(every) == 40 * 39 // 2
    p_values = [row["p_value"] for row in every]
    assert min(p_values) < 0.05
    assert [row["q_value"] for row in every] == pytest.approx(stats.false_discovery_control(p_values))


def test_features_per_customer_equal_those_worked_out_in_pandas(databases, small_shop):
    lines = (
        small_shop["order_items"]
        .to_pandas()
        .merge(small_shop["orders"].to_pandas())
        .merge(small_shop["products"].to_pandas())
    )
    lines["spend"], lines["day"] = (
        lines["quantity"] * lines["unit_price"].astype(float),
        lines["ordered_at"].dt.normalize(),
    )
    by = lines.groupby("customer_id")
    expected = pd.DataFrame(
        {
            "recency": (lines["day"].max() - by["day"].max()).dt.days,
            "frequency": by["order_id"].nunique(),
            "spend": by["spend"].sum(),
            "basket_size": lines.groupby(["customer_id", "order_id"])["product_id"]
            .nunique()
            .groupby("customer_id")
            .mean(),
            "share_produce": by["department"].agg(lambda names: (names == "produce").mean()),
        }
    ).join(small_shop["customers"].to_pandas().set_index("customer_id")["age"])
    found = relmine.connect(databases.holding(small_shop)).correlate(per="customer", columns=list(expected))
    assert len(found) == 15
    assert any("without a customer" in note for note in found.info.notes)
    for row in found:
        assert row["r"] == pytest.approx(expected[row["a"]].corr(expected[row["b"]]))
