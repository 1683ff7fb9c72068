"""Trees and clusters use what people buy. The shops here are simulated, so the right answers are known."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, roc_auc_score

import relmine
from relmine.commands.tree.ranking import ranking_scores
from tests.support import table


def lines_of(baskets):
    """Turn (customer, products) pairs into order lines, each of which costs 1."""
    rows = [(n, who, item, 1.0) for n, (who, items) in enumerate(baskets) for item in items]
    return pd.DataFrame(rows, columns=["order_id", "customer_id", "item", "amount"])


def pet_shop(seed, customers=1000):
    """A fifth of the customers buy cat food, and 70% of those buy litter, as do 2% of the others."""
    chance = np.random.default_rng(seed)
    baskets = []
    for who in range(customers):
        has_cat = chance.random() < 0.2
        first, second = (
            [f"p{n}" for n in chance.choice(30, chance.integers(2, 6), replace=False)] for _ in "ab"
        )
        buys_litter = chance.random() < (0.7 if has_cat else 0.02)
        baskets += [(who, first + ["cat's food"] * has_cat), (who, second + ["litter"] * buys_litter)]
    return lines_of(baskets)


def shop_of_kinds(kinds, seed, customers=600):
    """Kind n buys each of its own five products, `kn_…`, six times as readily as any other."""
    chance = np.random.default_rng(seed)
    names = np.array([f"k{n // 5}_{n % 5}" for n in range(60)])
    truth = chance.integers(0, kinds, customers)
    baskets = []
    for who, kind in enumerate(truth):
        liking = np.where(np.arange(60) // 5 == kind, 6.0, 1.0)
        for _ in range(chance.integers(4, 25)):
            baskets.append((who, chance.choice(names, 5, replace=False, p=liking / liking.sum())))
    return lines_of(baskets), truth


@pytest.fixture(scope="module")
def litter():
    return relmine.connect(pet_shop(0)).tree(target_item="litter")


def test_a_tree_learns_which_other_product_tells_who_buys(litter):
    found = {tuple(row["conditions"]): row["probability"] for row in litter}
    assert found == pytest.approx({("bought cat's food",): 0.7, ("did not buy cat's food",): 0.02}, abs=0.07)
    # Of all customers, 15.6% buy litter. The best tenth all have cats, and 0.7 / 0.156 is 4.5.
    assert litter.info.top_tenth_lift == pytest.approx(4.5, abs=0.7)
    assert litter.info.auc == pytest.approx(0.91, abs=0.04)
    assert "AUC by 5-fold" in repr(litter)


def test_a_saved_tree_predict_and_the_sql_give_the_same_probabilities(litter, tmp_path):
    later = pet_shop(1, 200)
    with_cat = set(later.customer_id[later.item == "cat's food"])
    low, high = sorted(row["probability"] for row in litter)
    expected = [high if who in with_cat else low for who in range(200)]
    litter.save(tmp_path / "tree.json")
    applied = relmine.connect(later).tree(per="customer", apply=tmp_path / "tree.json")
    assert [row["probability"] for row in applied] == expected
    saved = relmine.load_tree(tmp_path / "tree.json")
    assert saved.predict(later, per="customer", probability=True) == expected
    assert saved.predict(pd.DataFrame({"bought_cat's food": [0, 3]}), probability=True) == [low, high]
    with pytest.raises(relmine.InputError, match="none of the tree's products"):
        saved.predict(later.assign(item=later.item + "!"), per="customer")
    with pytest.raises(relmine.InputError, match="grown on customers"):
        saved.predict(later, per="basket")


def test_the_trees_sql_scores_the_query_of_its_features(databases):
    lines = pet_shop(2, 300)
    source = databases.holding({"sales": table(" ".join(lines), *lines.itertuples(index=False))})
    tree = relmine.connect(source).tree(target_item="litter")
    query = (
        f"SELECT {tree.info.probability_sql} AS p FROM ({tree.info.features_sql}) AS f ORDER BY customer_id"
    )
    scored = [float(row["p"]) for row in databases.query(source, query)]
    assert len(set(scored)) > 1
    assert scored == pytest.approx(tree.predict(source, per="customer", probability=True))


def test_a_tree_is_tested_on_another_shop():
    tree = relmine.connect(pet_shop(0, 400)).tree(target_item="litter", test=pet_shop(1, 400))
    assert tree.info.auc == pytest.approx(0.91, abs=0.05)


def test_neither_the_targets_category_nor_the_choice_of_products_leaks():
    chance = np.random.default_rng(0)
    baskets = [(who, [f"p{n}" for n in chance.choice(2000, 20, replace=False)]) for who in range(400)]
    lines = lines_of([(who, items + ["caviar"] * (who % 2)) for who, items in baskets])
    category = [f"c{int(item[1:]) // 8}" if item != "caviar" else "c0" for item in lines.item]
    tree = relmine.connect(lines.assign(category=category)).tree(
        target_item="caviar", prune="none", max_depth=4
    )
    assert tree.tree.level == "category"
    assert "bought_c0" not in tree.info.gains
    assert tree.info.auc == pytest.approx(0.5, abs=0.08)


def test_the_targets_lines_do_not_feed_the_rows_that_a_saved_tree_scores(tmp_path):
    baskets = [
        (who, [f"p{n}" for n in range(2 + 2 * (who % 2))] + ["caviar"] * (who % 2)) for who in range(200)
    ]
    tree = relmine.connect(lines_of(baskets)).tree(target_item="caviar", columns=["spend"])
    later = lines_of([(0, ["p0", "p1", "caviar"]), (1, ["p0", "p1", "p2", "p3"]), (2, ["p0", "p1"])])
    later.loc[later.item == "caviar", "amount"] = 500.0
    assert tree.predict(later, per="customer", customer="customer_id") == ["no", "yes", "no"]


def test_auc_and_lift_allow_for_ties():
    chance = np.random.default_rng(0)
    scores = chance.integers(0, 5, 300) / 4
    happened = chance.random(300) < scores / 2
    found = ranking_scores([(scores, happened)])
    assert found["auc"] == pytest.approx(roc_auc_score(happened, scores))
    # More than a tenth of the rows share the best score.
    assert found["top_tenth_lift"] == pytest.approx(happened[scores == 1].mean() / happened.mean())


def test_a_tree_of_format_1_still_predicts(tmp_path):
    leaf = {"count": 5, "confidence": 1.0, "values": [], "feature": None, "threshold": None, "fallback": 0}
    children = [leaf | {"prediction": answer, "children": []} for answer in ("no", "yes")]
    root = leaf | {"prediction": "no", "feature": "spend", "threshold": 2.5, "children": children}
    path = tmp_path / "tree.json"
    path.write_text(json.dumps({"format": 1, "target": "buys tea", "root": root}))
    assert relmine.load_tree(path).predict(table("spend", (1.0,), (9.0,))) == ["no", "yes"]
    shop = relmine.connect(lines_of([(1, "ab"), (2, "abc"), (2, "a"), (3, "bc")]))
    assert [row["prediction"] for row in shop.tree(per="customer", apply=path)] == ["no", "yes", "no"]
    with pytest.raises(relmine.InputError, match="has probabilities"):
        relmine.load_tree(path).predict(table("spend", (1.0,)), probability=True)


@pytest.mark.slow
def test_cat_litter_goes_with_cat_food(data):
    tree = relmine.connect(data / "completejourney").tree(target_item="cat litter")
    assert tree.tree.root.feature == "bought_CAT FOOD"
    assert tree.info.accuracy > tree.info.baseline


@pytest.mark.parametrize("kinds", [2, 4, 6])
def test_planted_kinds_of_customer_are_found_and_named(kinds):
    lines, truth = shop_of_kinds(kinds, seed=kinds)
    found = relmine.connect(lines).cluster(per="customer")
    labels = np.array([row["cluster"] for row in found])
    assert (found.info.k, found.info.are_real) == (kinds, True)
    assert adjusted_rand_score(truth, labels) > 0.9
    for cluster in found.info.clusters:
        members = np.flatnonzero(labels == cluster["cluster"])
        assert [each["item"][:2] for each in cluster["buys_more"]] == [
            f"k{np.bincount(truth[members]).argmax()}"
        ] * 3
        own = lines[lines.customer_id.isin(members)]
        first = cluster["buys_more"][0]
        assert first["lift"] == pytest.approx(
            (own.item == first["item"]).mean() / (lines.item == first["item"]).mean()
        )
        assert (cluster["share"], cluster["revenue_share"]) == pytest.approx(
            (len(members) / 600, len(own) / len(lines))
        )


def test_customers_of_one_kind_have_no_real_clusters():
    found = relmine.connect(shop_of_kinds(1, seed=0)[0]).cluster(per="customer")
    assert found.info.are_real is False
    assert "No real clusters" in repr(found)


def test_tastes_that_shade_into_one_another_are_no_real_clusters():
    chance = np.random.default_rng(0)
    baskets = []
    for who in range(500):
        liking = np.exp(chance.normal() * np.linspace(-1, 1, 30))
        baskets += [(who, chance.choice(30, 4, replace=False, p=liking / liking.sum())) for _ in range(10)]
    found = relmine.connect(lines_of(baskets).astype({"item": str})).cluster(per="customer")
    assert (found.info.are_real, found.info.stabilities[2] > 0.8, found.info.k > 2) == (False, True, True)


def test_a_cluster_is_not_described_by_three_people():
    lines, truth = shop_of_kinds(3, seed=0, customers=300)
    three = np.flatnonzero(truth == 0)[:3]
    lines["region"] = np.select(
        [lines.customer_id.isin(three), truth[lines.customer_id] > 0], ["Isles", "North"], None
    )
    lines.loc[lines.customer_id.isin(three) & (lines.item == "k0_0"), "item"] = "yacht"
    text = repr(relmine.connect(lines, attributes=["region"]).cluster(per="customer"))
    assert "Isles" not in text
    assert "yacht" not in text


def test_a_cluster_is_not_named_by_postage():
    lines, truth = shop_of_kinds(3, seed=0, customers=150)
    posted = lines[truth[lines.customer_id] == 0].drop_duplicates("order_id").assign(item="POSTAGE")
    assert "POSTAGE" not in repr(relmine.connect(pd.concat([lines, posted])).cluster(per="customer"))
