import re
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import relmine
from relmine.baskets.context_measures import CONTEXT_MEASURES
from relmine.mining.measures import MEASURES
from tests.support import by_rule, table

HUNDRED = [["a", "b"]] * 20 + [["a"]] * 20 + [["b"]] * 10 + [[]] * 50


def test_the_contingency_table():
    row = by_rule(relmine.connect(HUNDRED).rules(measures="all"))["a -> b"]
    expected = {
        **{
            "confidence": 0.5,
            "lift": 1.6667,
            "leverage": 0.08,
            "conviction": 1.4,
            "zhangs_metric": 0.6667,
            "jaccard": 0.4,
        },
        **{
            "certainty": 0.2857,
            "kulczynski": 0.5833,
            "cosine": 0.5774,
            "correlation": 0.3563,
            "chi_square": 12.698,
        },
        **{
            "odds_ratio": 5,
            "kappa": 0.3478,
            "imbalance": 0.2,
            "added_value": 0.2,
            "all_confidence": 0.5,
            "improvement": 0.2,
        },
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected, rel=2e-4)
    assert row["fisher_p"] == pytest.approx(0.000431, abs=1e-6)
    assert (row["confidence_low"], row["confidence_high"]) == pytest.approx(
        stats.binomtest(20, 40).proportion_ci(method="wilson")
    )
    interval = stats.contingency.odds_ratio([[20, 20], [10, 50]], kind="sample").confidence_interval()
    assert (row["odds_ratio_low"], row["odds_ratio_high"]) == pytest.approx(interval)
    entropies = [stats.entropy(counts, base=2) for counts in ([40, 60], [30, 70], [20, 20, 10, 50])]
    assert row["mutual_information"] == pytest.approx(entropies[0] + entropies[1] - entropies[2])


def test_every_shared_measure_equals_mlxtends(data):
    from mlxtend.frequent_patterns import association_rules, fpgrowth

    lines = pd.read_csv(data / "groceries/basket_items.csv")
    frequent = fpgrowth(pd.crosstab(lines["basket_id"], lines["item"]) > 0, 0.002, use_colnames=True)
    shop = relmine.connect(lines)

    def indexed(frame):
        keys = [
            str((sorted(a), sorted(b)))
            for a, b in zip(frame.pop("antecedents"), frame.pop("consequents"), strict=True)
        ]
        return frame.set_axis(keys).sort_index()

    expected = association_rules(frequent, 9835, min_threshold=0.1 - 1e-12)
    assert expected["consequents"].map(len).max() > 2
    expected = indexed(expected)
    pd.testing.assert_frame_equal(
        indexed(shop.rules(min_support=0.002, min_confidence=0.1, max_consequent=9).to_mlxtend()), expected
    )
    assert len(
        association_rules(shop.itemsets(min_support=0.002).to_mlxtend(), 9835, min_threshold=0.1 - 1e-12)
    ) == len(expected)


def test_the_docs_give_every_measure():
    documented = set(re.findall(r"`(\w+)`", (Path(__file__).parents[2] / "docs/measures.md").read_text()))
    assert {*MEASURES, *CONTEXT_MEASURES} - documented == set()


def test_an_infinite_measure_is_null_but_counts_as_large(fixtures):
    found = relmine.connect(fixtures / "breakfast.csv").rules(
        min_support=0.5, having="conviction > 1.2", sort="conviction"
    )
    assert [row["conviction"] for row in found] == [None, None, 1.6, 1.6]


@pytest.mark.parametrize(
    "options", [{"having": "convictoin > 1"}, {"sort": "convictoin"}, {"measures": "convictoin"}]
)
def test_a_mistyped_measure_gets_a_suggestion(options):
    with pytest.raises(relmine.InputError, match="Did you mean 'conviction'"):
        relmine.connect(HUNDRED).rules(**options)


@pytest.mark.parametrize(
    "having", ["lift +", "lift", "sum(lift) > 1", "lift > 1; SELECT 1", "(FROM 'x.csv') > 1"]
)
def test_having_takes_only_a_test_of_each_row(having):
    with pytest.raises(relmine.InputError, match="cannot filter by"):
        relmine.connect(HUNDRED).rules(having=having)


def test_revenue_is_that_of_the_rules_items_in_its_baskets(engine):
    lines = table(
        "order_id item amount", (1, "a", 2.0), (1, "a", 3.0), (1, "b", 7.0), (1, "c", 100.0), (2, "a", 1000.0)
    )
    shop = relmine.connect(lines, engine=engine)
    assert by_rule(shop.rules(measures="revenue"))["a -> b"]["revenue"] == 12
    assert next(iter(shop.itemsets(sort="revenue"))) == {
        "item_keys": ["a"],
        "items": ["a"],
        "count": 2,
        "support": 1,
        "revenue": 1005,
    }


def test_a_result_filters_sorts_travels_and_loads_back(fixtures, tmp_path):
    rules = relmine.connect(fixtures / "breakfast.csv").rules(min_support=0.5)
    milk = (
        rules.filter("'Milk' IN consequent AND jaccard > 0.5").sort("kulczynski:asc").with_measures("jaccard")
    )
    assert [(row["antecedent"], row["jaccard"]) for row in milk] == [(["Bread"], 0.6), (["Juice"], 0.75)]
    assert duckdb.sql("SELECT count(*) FROM rules WHERE consequent[1] = 'Milk'").fetchall() == [(2,)]
    assert np.array_equal(pl.DataFrame(rules)["lift"], rules.to_pandas()["lift"])
    rules.write(tmp_path / "rules.parquet")
    loaded = relmine.load_result(tmp_path / "rules.parquet")
    assert (list(loaded), loaded.info, repr(loaded)) == (list(rules.sort()), rules.info, repr(rules))
    assert len(loaded.filter("conviction > 1.2")) == 4
