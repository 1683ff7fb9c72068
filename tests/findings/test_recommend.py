import pickle

import pytest

import relmine

BASKETS = [["tea", "jam"]] * 30 + [["tea"]] * 10 + [["egg", "ham"]] * 2 + [["milk"]] * 38


def test_the_score_is_the_best_rules_confidence_with_some_doubt(engine):
    found = list(relmine.connect(BASKETS, engine=engine).recommend(have=["tea", "egg"]))
    assert [(row["item"], row["score"]) for row in found] == [
        ("jam", 30 / 60),
        ("milk", 38 / 100),
        ("ham", 2 / 22),
    ]
    assert found[0]["because"] == "tea → jam in 30 of 40 baskets"


def test_a_recommender_scores_many_baskets_without_the_source():
    recommender = pickle.loads(pickle.dumps(relmine.connect(BASKETS).recommender()))
    found = recommender.recommend([["tea"], [], ["jam", "caviar"]], top=1)
    assert [(row["basket"], row["item"]) for row in found] == [(0, "jam"), (1, "tea"), (2, "tea")]
    assert "'caviar'" in found.info.notes[-1]


def test_a_segment_and_a_customer_change_the_offer(demo_shop):
    shop = relmine.connect(demo_shop)
    [young] = shop.recommend(have="protein bars", segment="age=25-34", top=1)
    [old] = shop.recommend(have="protein bars", segment="age=65+", top=1)
    assert (young["item"], old["item"]) == ("bottled water", "milk")
    assert "anchovies" not in [row["item"] for row in shop.recommend(top=30)]
    assert "anchovies" in [row["item"] for row in shop.recommend(for_customer=1, top=30)]


@pytest.mark.parametrize(
    ("source", "options", "least"),
    [
        ("online_retail/online_retail.csv.gz", {}, 0.18),
        ("completejourney", {"item": "product_category"}, 0.22),
    ],
)
@pytest.mark.slow
def test_it_beats_best_sellers_and_own_favourites(data, source, options, least):
    rates = {
        row["method"]: row["hit_rate"]
        for row in relmine.connect(data / source, **options).recommend(evaluate=True)
    }
    assert rates["rules"] >= least > rates["best sellers"]
    assert rates["rules with the customer"] > rates["own favourites"]
