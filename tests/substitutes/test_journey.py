"""Real purchases with a known answer: split categories, the makers of one category, and variants."""

import duckdb
import numpy as np
import pytest

import relmine

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def journey(data):
    folder = data / "completejourney"
    return duckdb.sql(f"""
        SELECT basket_id, household_id AS customer_id, store_id, transaction_timestamp AS bought_at,
               product_category AS item, manufacturer_id
        FROM '{folder}/transactions.parquet' JOIN '{folder}/products.parquet' USING (product_id)
        WHERE quantity > 0 AND item IS NOT NULL ORDER BY basket_id, product_id""").df()


def with_twins(lines, shape, unit, seed):
    """Rename some lines of ten of the hundred commonest categories, by a chance that each customer has."""
    random = np.random.default_rng(seed)
    lines = lines.drop(columns="manufacturer_id")
    chosen = random.choice(lines.item.value_counts().index[:100], 10, replace=False)
    twins = {category: f"twin {number}" for number, category in enumerate(chosen)}
    for category, twin in twins.items():
        own = lines[lines.item == category]
        chance = random.beta(shape, shape, lines.customer_id.max() + 1)[own.customer_id]
        draw = np.arange(len(own)) if unit == "line" else own.basket_id.factorize()[0]
        lines.loc[own.index[random.random(len(own))[draw] < chance], "item"] = twin
    return lines, twins


@pytest.mark.parametrize("unit", ["line", "basket"])
@pytest.mark.parametrize("shape", [1, 0.3], ids=["uniform", "U-shaped"])
def test_the_twin_of_a_split_category_is_its_first_substitute(journey, shape, unit):
    lines, twins = with_twins(journey, shape, unit, seed=0)
    first = {}
    for row in relmine.connect(lines, item="item").substitutes(top=0):
        first.setdefault(row["item"], row["substitute"])
    assert sum(first.get(category) == twin for category, twin in twins.items()) >= 9


def test_the_makers_of_pasta_sauce_replace_each_other(journey):
    sauces = journey[journey.item == "PASTA SAUCE"]
    largest, second = sauces.groupby("manufacturer_id").basket_id.nunique().nlargest(2).index
    shop = relmine.connect(journey, item="manufacturer_id", where="item = 'PASTA SAUCE'")
    best = shop.substitutes(about=str(largest))[0]
    assert str(best["substitute_key"]) == str(second)
    makers = sauces.groupby("customer_id").manufacturer_id.transform("nunique")
    own = sauces[sauces.manufacturer_id == largest].drop_duplicates("basket_id")
    assert best["at_risk"] == pytest.approx((makers[own.index] == 1).mean())


def test_pasta_is_no_variant_of_its_sauce(journey):
    findings = relmine.connect(journey.drop(columns="manufacturer_id"), item="item").discover(top=0)
    pair = {"DRY NOODLES/PASTA", "PASTA SAUCE"}
    assert "products" in [
        row["section"] for row in findings if {*row["antecedent"], *row["consequent"]} == pair
    ]


def test_the_colours_of_a_lunch_bag_are_variants(data):
    findings = relmine.connect(data / "online_retail" / "online_retail.csv.gz").discover(top=0)
    colours = {f"LUNCH BAG {name}" for name in ("RED RETROSPOT", "PINK POLKADOT", "CARS BLUE", "WOODLAND")}
    assert [row["section"] for row in findings if colours <= set(row["family"])] == ["sets"]


def test_a_shop_with_only_look_alikes_is_told_that_no_substitute_was_found(data):
    found = relmine.connect(data / "online_retail" / "online_retail.csv.gz").substitutes()
    assert {row["evidence"] for row in found} == {"alike"}
    assert any(note.startswith("No substitutes were found") for note in found.info.notes)
    assert "The ranges" not in " ".join(found.lines())
