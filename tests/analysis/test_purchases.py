"""Trees and clusters go by what people buy."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, roc_auc_score

import relmine
from relmine.commands.tree.ranking import ranking_scores

CUSTOMERS = 600


def shop_of(chances, seed=0):
    """Each customer has six baskets, and `chances[customer, product]` is the chance that one holds the product."""
    held = np.random.default_rng(seed).random((6, *chances.shape)) < chances
    visit, customer, product = np.nonzero(held)
    return pd.DataFrame(
        {
            "order_id": customer * 6 + visit,
            "customer_id": customer,
            "product": [f"p{n}" for n in product],
            "price": 1.0 + product,
        }
    )


@pytest.fixture(scope="module")
def pets():
    """A fifth of the customers buy p0, and only they buy the rarer p1."""
    chances = np.full((CUSTOMERS, 20), 0.2)
    chances[:, :2] = np.outer(np.arange(CUSTOMERS) % 5 == 0, [0.5, 0.1])
    return shop_of(chances)


@pytest.fixture(scope="module")
def tree(pets):
    return relmine.connect(pets).tree(target_item="p1")


def test_auc_and_the_best_tenth_are_those_of_the_definitions():
    scores = np.random.default_rng(0).integers(20, size=200) / 20
    happened = np.random.default_rng(1).random(200) < scores
    assert ranking_scores([(scores, happened)])["auc"] == pytest.approx(roc_auc_score(happened, scores))
    assert ranking_scores([(np.arange(20.0), np.arange(20) >= 16)])["top_tenth_lift"] == 5


def test_a_tree_learns_who_buys_a_rare_product_from_another(tree):
    assert tree.tree.root.feature == "bought_p0"
    assert tree.info.auc > 0.85
    assert tree.info.top_tenth_lift > 3


def test_the_target_does_not_leak_into_a_tree_about_a_product_that_nothing_foretells(pets):
    found = relmine.connect(shop_of(np.full((CUSTOMERS, 20), 0.1))).tree(target_item="p1")
    assert (found.info.auc or 0.5) < 0.6


def test_each_row_gets_one_probability_from_the_saved_tree_and_from_its_sql(pets, tree, tmp_path):
    tree.save(path := tmp_path / "tree.json")
    applied = relmine.connect(pets).tree(per="customer", apply=path).to_pandas()
    assert relmine.load_tree(path).predict(pets, per="customer", probability=True) == list(
        applied["probability"]
    )
    with duckdb.connect() as database:
        database.register("data", pets)
        scored = database.sql(
            f"SELECT avg({tree.info.probability_sql}) FROM ({tree.info.features_sql})"
        ).fetchall()[0]
    buyers = pets.query("product == 'p1'")["customer_id"].nunique()
    assert (
        float(scored[0]) == pytest.approx(applied["probability"].mean()) == pytest.approx(buyers / CUSTOMERS)
    )


def test_a_tree_that_0_1_0_saved_still_predicts(fixtures):
    saved = relmine.load_tree(fixtures / "stores/tree_1.json")
    assert saved.predict(pd.DataFrame({"age": [25, 55]})) == ["no", "yes"]


@pytest.mark.slow
def test_cat_litter_goes_with_cat_food(data):
    found = relmine.connect(data / "completejourney").tree(target_item="CAT LITTER")
    assert found.tree.root.feature == "bought_CAT FOOD"
    assert found.info.accuracy > found.info.baseline
    assert found.info.auc > 0.85


def test_planted_kinds_of_customers_are_found_named_and_measured():
    kind = np.arange(CUSTOMERS) % 4
    lines = shop_of(np.where(np.arange(24) // 3 == kind[:, None], 0.6, 0.08))
    found = relmine.connect(lines).cluster(per="customer")
    rows = found.to_pandas().sort_values("customer_id")
    assert (found.info.k, found.info.are_real) == (4, True)
    assert adjusted_rand_score(kind, rows["cluster"]) > 0.9
    names = {frozenset(each["item"] for each in cluster["buys_more"]) for cluster in found.info.clusters}
    assert names == {frozenset(f"p{3 * own + n}" for n in range(3)) for own in range(4)}
    revenue = lines.merge(rows).groupby("cluster")["price"].sum() / lines["price"].sum()
    assert [each["revenue_share"] for each in found.info.clusters] == pytest.approx(list(revenue))


def test_customers_who_are_all_alike_have_no_real_clusters():
    found = relmine.connect(shop_of(np.full((CUSTOMERS, 24), 0.15))).cluster(per="customer")
    assert "No real clusters" in repr(found)
