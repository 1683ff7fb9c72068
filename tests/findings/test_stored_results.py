"""Results that 0.1.0 saved lack the fields that findings have gained, and still open whole."""

import relmine


def test_saved_findings_are_shown_and_drawn(fixtures):
    findings = relmine.load_result(fixtures / "stores/findings_0.1.0.parquet")
    [row] = findings.best(1)
    assert {*row["antecedent"], *row["consequent"]} == {"a", "b"}
    assert row["sentence"] in " ".join(repr(findings).split())
    assert f"{round(row['extra_baskets'])} extra." in repr(findings)
    assert findings.plot().to_dict()["concat"]


def test_a_saved_explanation_is_shown(fixtures):
    explanation = relmine.load_result(fixtures / "stores/explanation_0.1.0.parquet")
    assert explanation.info.verdict in " ".join(repr(explanation).split())
