import shlex

import pytest

import relmine
from relmine.caller import calling_from
from tests.support import by_rule, counts, sets


@pytest.mark.parametrize("support", [0.07, "0.07", "7%"])
def test_a_threshold_is_met_exactly(support, engine):
    shop = relmine.connect([["a", "b"]] * 7 + [["c"]] * 6 + [[]] * 87, engine=engine)
    assert counts(shop.itemsets(min_support=support)) == sets(a=7, b=7, a_b=7)
    assert len(shop.rules(min_support=support, min_confidence=1.0, min_correlation=1)) == 2


def test_fractions_and_lifts_are_met_exactly():
    shop = relmine.connect([["a", "b"]] * 5 + [["a"]] + [["c"]])
    assert "a -> b" in by_rule(shop.rules(min_confidence=5 / 6, min_lift=7 / 6))
    assert not shop.rules(min_lift=7 / 6 + 1e-8)


def test_lift_and_correlation_filter_only_when_asked(fixtures):
    shop = relmine.connect(fixtures / "breakfast.csv")
    assert len(shop.rules(min_support=0.5)) == 6
    assert "Bread -> Milk" not in by_rule(shop.rules(min_support=0.5, min_lift=1))
    assert len(shop.rules(min_support=0.5, min_correlation=0)) == 4


@pytest.mark.parametrize("support", [5, "5", 0, -1, "150%", "nan", "many", True])
def test_a_support_that_is_no_share_is_refused_with_the_accepted_forms(support):
    with pytest.raises(relmine.InputError, match=r"`min_support`.*0\.05 or 5%.*`min_count`"):
        relmine.connect([["a"]]).rules(min_support=support)


def test_a_mistyped_option_gets_a_suggestion():
    with pytest.raises(relmine.InputError, match="min_support"):
        relmine.connect([["a"]]).rules(min_suport=0.1)


def test_undefined_measures_are_null(engine):
    [first, _] = relmine.connect([["a", "b"]], engine=engine).rules()
    assert (first["count"], first["confidence"], first["lift"], first["correlation"]) == (1, 1, 1, None)


def test_rules_longer_than_ten_items_are_kept():
    rules = relmine.connect([range(12)] * 2).rules()
    assert len(rules) == 12 * 2**11 - 12
    assert max(len(rule["antecedent"]) for rule in rules) == 11


def test_a_hopeless_search_is_refused_with_remedies_that_fit(engine):
    block = [f"x{n}" for n in range(40)]
    shop = relmine.connect(
        [block, block] + [["a", "b"]] * 50, engine=engine, memory_limit="3MB" if engine == "sql" else None
    )
    with pytest.raises(
        relmine.BudgetError, match=r"min_support='0.05' \(3 baskets\) or max_length=\d+ would fit"
    ):
        shop.itemsets(min_count=2)
    assert counts(shop.itemsets(min_support=0.05)) == sets(a=50, b=50, a_b=50)


@pytest.mark.parametrize("command", ["itemsets", "rules"])
def test_each_remedy_of_a_refusal_fits(command):
    baskets = [[item for item in range(18) if (n * 7 + item * item) % 11 > 1 + item // 9] for n in range(300)]
    mine = getattr(relmine.connect(baskets, engine="bitmap", memory_limit="2MB"), command)
    with calling_from(shell=True), pytest.raises(relmine.BudgetError) as refusal:
        mine(min_count=2)
    words = shlex.split(str(refusal.value))
    assert mine(min_support=words[words.index("--min-support") + 1])
    assert mine(min_count=2, max_length=words[words.index("--max-length") + 1])
