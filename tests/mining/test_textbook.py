import pytest

import relmine
from tests.support import by_rule, counts, sets, table


def test_breakfast(fixtures, engine):
    shop = relmine.connect(fixtures / "breakfast.csv", engine=engine)
    assert counts(shop.itemsets(min_support="50%")) == sets(
        Bread=4, Milk=4, Butter=3, Juice=3, Bread_Butter=3, Bread_Milk=3, Milk_Juice=3
    )
    rules = by_rule(shop.rules(min_support=0.5, min_confidence="75%"))
    assert {rule: row["confidence"] for rule, row in rules.items()} == {
        "Juice -> Milk": 1,
        "Butter -> Bread": 1,
        "Bread -> Butter": 0.75,
        "Bread -> Milk": 0.75,
        "Milk -> Bread": 0.75,
        "Milk -> Juice": 0.75,
    }
    assert rules["Bread -> Milk"]["lift"] == 0.9375


def test_diapers(fixtures, engine):
    shop = relmine.connect(fixtures / "diapers.csv", engine=engine)
    assert counts(shop.itemsets(min_support=0.6)) == sets(
        Bread=4, Milk=4, Diaper=4, Beer=3, Bread_Milk=3, Bread_Diaper=3, Milk_Diaper=3, Diaper_Beer=3
    )
    assert list(by_rule(shop.rules(min_support=0.6, min_confidence=0.8))) == ["Beer -> Diaper"]


def test_a_group_that_explains_a_pair_has_a_segment_lift_of_one(engine):
    cells = {"young": {"AB": 64, "A": 16, "B": 16, "C": 4}, "older": {"AB": 4, "A": 16, "B": 16, "C": 64}}
    baskets = [(group, items) for group, held in cells.items() for items, n in held.items() for _ in range(n)]
    lines = table(
        "order group item", *((n, group, item) for n, (group, items) in enumerate(baskets) for item in items)
    )
    rules = by_rule(relmine.connect(lines, attributes=["group"], engine=engine).rules())
    assert rules["A -> B"]["lift"] == pytest.approx(1.36)
    young = rules["group=young, A -> B"]
    assert (young["segment"], young["antecedent"]) == (["group=young"], ["A"])
    assert (young["lift"], young["confidence"], young["baseline_confidence"]) == pytest.approx(
        (1.6, 0.8, 0.68)
    )
    assert (young["segment_lift"], young["others_confidence"]) == (1, 0.2)


def test_the_measures_of_a_known_table(engine):
    baskets = [["a", "b"]] * 20 + [["a"]] * 20 + [["b"]] * 10 + [[]] * 50
    rule = by_rule(relmine.connect(baskets, engine=engine).rules())["a -> b"]
    assert (rule["confidence"], rule["lift"], rule["correlation"]) == pytest.approx(
        (0.5, 1.6667, 0.3563), abs=1e-4
    )


def test_the_trace_lists_candidates_as_a_textbook_does(fixtures, engine, capsys):
    relmine.connect(fixtures / "breakfast.csv", engine=engine).itemsets(min_support=0.5, trace=True)
    lines = [" ".join(line.split()) for line in capsys.readouterr().err.splitlines()]
    assert [line.rpartition(",")[0] for line in lines if line.startswith("Level")] == [
        "Level 1: 6 candidates, 0 pruned, 4 frequent",
        "Level 2: 6 candidates, 0 pruned, 3 frequent",
        "Level 3: 1 candidate, 1 pruned, 0 frequent",
    ]
    assert "{Jam} count 1: infrequent" in lines
    assert "{Bread, Milk} count 3: frequent" in lines
    assert "{Bread, Butter, Milk} pruned: {Butter, Milk} is infrequent" in lines
