import math
from datetime import date

import pandas as pd
import pytest

import relmine
from tests.findings.worlds import WALK_IN, WORLDS, Rule, build, score

PLANTED = [
    Rule(("tea",), "honey"),
    Rule(("gin",), "tonic", "25-34"),
    Rule((), "prunes", "55-64"),
    Rule(("flour", "eggs"), "sugar"),
]


def finding(*products, segment=(), **fields):
    """Return a finding with the last product on its right."""
    return {"segment": [*segment], "antecedent": [*products[:-1]], "consequent": [products[-1]], **fields}


def conditions_and_consequent(lines, rule):
    """Return a column for each of the rule's conditions, and one for its consequent, with a row for each order."""
    orders = lines.drop_duplicates("order_id")

    def holds(product):
        return orders["order_id"].isin(lines.loc[lines["product"] == product, "order_id"])

    conditions = {product: holds(product) for product in rule.antecedent}
    if rule.age:
        conditions["age"] = orders["age_group"] == rule.age
    return pd.DataFrame(conditions), holds(rule.consequent)


@pytest.mark.parametrize("name", ["sizes", "sizes_first", "long_tail", "walk_ins", "cafe", "everything"])
def test_each_condition_of_a_planted_rule_shows_in_plain_counts(name):
    lines, planted = build(name, 0)
    for rule in planted:
        conditions, consequent = conditions_and_consequent(lines, rule)
        with_all = consequent[conditions.all(axis=1)]
        for condition in conditions:
            others_hold = conditions.drop(columns=condition).all(axis=1)
            expected = len(with_all) * consequent[others_hold & ~conditions[condition]].mean()
            assert with_all.sum() > max(1.4 * expected, expected + 5 * math.sqrt(expected)), rule


@pytest.mark.parametrize("name", WORLDS)
def test_every_world_has_each_kind_of_rule_and_shares_no_product_between_rules(name):
    lines, planted = build(name, 0, baskets=1000)
    kinds = {(len(rule.antecedent), rule.age is not None) for rule in planted}
    products = [product for rule in planted for product in rule.products]
    assert kinds == {(1, False), (1, True), (0, True), (2, False)}
    assert len(products) == len(set(products))
    assert set(products) <= set(lines["product"])
    assert not lines.duplicated(["order_id", "product"]).any()


def test_the_seed_settles_a_world():
    lines, planted = build("everything", 1, baskets=500)
    same_lines, same_planted = build("everything", 1, baskets=500)
    assert lines.equals(same_lines)
    assert planted == same_planted
    assert planted != build("everything", 2, baskets=500)[1]


def test_a_world_records_what_its_name_says():
    def orders(name):
        return build(name, 0, baskets=2000)[0].drop_duplicates("order_id")

    assert "customer_id" not in orders("no_customer")
    assert type(orders("no_clock")["order_date"].iloc[0]) is date
    assert set(orders("web_channel")["channel"]) == {"shop", "web"}
    assert orders("two_baskets_each")["customer_id"].value_counts().max() == 2
    assert (orders("walk_ins")["customer_id"] == WALK_IN).mean() > 0.5
    assert build("wholesale", 0, baskets=2000)[0]["order_id"].value_counts().max() >= 200


def test_a_planted_rule_is_found_once_whichever_way_it_points():
    findings = [
        finding("tea", "honey"),
        finding("honey", "tea"),
        finding("tonic", "gin", segment=["age_group=25-34"]),
        finding("prunes", segment=["age_group=45-64"]),
        finding("sugar", "eggs", "flour"),
    ]
    assert score(findings, PLANTED) == (4, 0)


@pytest.mark.parametrize(
    "made_up",
    [
        finding("tea", "gin"),
        finding("flour", "eggs"),
        finding("tea", "soap", "honey"),
        finding("tea", "honey", family=["tea", "honey", "soap"]),
        finding("tea", "soap", segment=["weekday=Sunday"]),
        finding("tea", "honey", segment=["age_group=25-34"]),
        finding("gin", "tonic", segment=["age_group=35-54"]),
        finding("gin", segment=["age_group=25-34"]),
        finding("prunes", segment=["age_group=18-24"]),
    ],
)
def test_a_link_that_follows_from_nothing_planted_is_false(made_up):
    assert score([made_up], PLANTED) == (0, 1)


@pytest.mark.parametrize(
    "harmless",
    [
        finding("gin", "tonic"),
        finding("tonic", segment=["age_group=25-34"]),
        finding("eggs", "sugar"),
        finding("tea", "honey", segment=["weekday=Sunday"]),
        finding("soap", segment=["weekday=Sunday"]),
        finding("soap", segment=["store_id=3"]),
        finding("soap", "gin", section="same_customers"),
        finding("tea", "honey", section="same_customers"),
    ],
)
def test_an_echo_a_context_or_a_shared_audience_is_neither_found_nor_false(harmless):
    assert score([harmless], PLANTED) == (0, 0)


@pytest.mark.slow
def test_discover_finds_what_is_planted_and_little_else():
    scores = pd.DataFrame(0, index=list(WORLDS), columns=["planted", "found", "false"])
    for name in WORLDS:
        lines, planted = build(name, 0)
        # The whole list is scored, since a short one could hide false findings.
        scores.loc[name] = [len(planted), *score(relmine.connect(lines).discover(top=0), planted)]
    planted, found, false = scores.sum()
    # Echoes and findings about the calendar are left out of the total, so that they cannot dilute the false ones.
    assert false <= 0.05 * (found + false), scores.to_string()
    assert found >= 0.85 * planted, scores.to_string()
