import pytest

import relmine
from tests.findings import shops
from tests.support import run


def test_the_sql_gives_the_reported_counts_on_every_database(databases, small_shop):
    source = databases.holding(small_shop)
    shop = relmine.connect(source, exclude_baskets_with="salsa", max_basket_size=12, where="channel <> 'app'")
    found = shop.explain(if_=["age=25-54", "daypart=evening", "bananas"], then="milk")
    [row], info = found, found.info
    assert 0 < row["count"] < info.left_count < info.right_count
    reported = {
        "baskets": info.baskets,
        "left_count": info.left_count,
        "right_count": info.right_count,
        "count": row["count"],
    }
    assert databases.query(source, info.sql) == [reported]
    assert sum(part["count"] for part in info.breakdown["month"]) == row["count"]


@pytest.mark.parametrize(
    ("left", "right", "verdict"),
    [
        (["pasta"], "pasta sauce", "Real"),
        (["toothpaste"], "bananas", "Not a finding"),
        (["energy drinks"], "instant noodles", "Explained by age"),
        (["anchovies"], "marshmallows", "Could be chance"),
        (["tofu"], "dumplings", "Explained by the store"),
        (["watermelon"], "ice pops", "Explained by the calendar"),
        (
            ["gender=male", "pasta"],
            "pasta sauce",
            "Not a finding: among the baskets that meet the other conditions, gender=male",
        ),
    ],
)
def test_the_verdict(demo_shop, left, right, verdict):
    assert relmine.connect(demo_shop).explain(if_=left, then=right).info.verdict.startswith(verdict)


def test_explain_and_rules_give_the_verdict_of_discover(data):
    with relmine.connect(data / "groceries").snapshot() as shop:
        findings = [row for row in shop.discover(top=0) if len(row["antecedent"]) == 1]
        assert len(findings) > 10
        for finding in findings[::4]:
            explained = shop.explain(if_=finding["antecedent"], then=finding["consequent"])
            assert explained.info.finding
            assert explained[0]["q_value"] == pytest.approx(finding["q_value"], rel=1e-3)
        rules = shop.rules(min_count=10, min_confidence=0, max_length=2, significant=True)
        assert not shop.explain(if_="soda", then="whole milk").info.finding

    def pairs(rows):
        return {frozenset(row["antecedent"] + row["consequent"]) for row in rows}

    assert pairs(rules) == pairs(findings)


def test_the_steps_lead_from_the_plain_lift_to_the_adjusted_one(demo_shop):
    explained = relmine.connect(demo_shop).explain(if_="tofu", then="dumplings")
    lifts = {each["step"]: each["lift"] for each in explained.info.steps}
    assert list(lifts) == ["plain", "size", "calendar", "store", "customer", "adjusted", "habits"]
    assert (lifts["plain"], lifts["adjusted"]) == pytest.approx(
        (explained[0]["lift"], explained[0]["adjusted_lift"])
    )
    # A third of the stores carry both, which by itself would nearly treble the lift.
    assert 1.8 < lifts["calendar"] / lifts["store"] < 3


def test_the_terminal_shows_the_two_by_two_table(fixtures):
    shown = run("explain", fixtures / "diapers.csv", "--if", "diaper", "--then", "Beer").stdout
    assert [line.split()[-3:] for line in shown.splitlines()[5:8]] == [
        ["3", "1", "4"],
        ["0", "1", "1"],
        ["3", "2", "5"],
    ]


@pytest.mark.parametrize(
    ("name", "hint"), [("pasta suace", "Did you mean 'pasta sauce'"), ("age=30", "has the values 18-24")]
)
def test_a_mistyped_item_gets_suggestions(small_shop, name, hint):
    with pytest.raises(relmine.InputError, match=hint):
        relmine.connect(small_shop).explain(if_=name, then="pasta")


def test_a_rule_that_passes_only_as_a_single_test_says_so():
    baskets = shops.independent(0, items=40, size=4)
    for basket in [basket for basket in baskets if 0 in basket and 1 not in basket][:22]:
        basket.add(1)
    info = relmine.connect(baskets).explain(if_="0", then="1").info
    assert not info.finding
    assert info.verdict.startswith("Not a finding, but worth checking on new data")
    assert "would pass as a single test, but among the 780 rules" in info.verdict
