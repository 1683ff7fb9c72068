"""`explain` gathers everything about one rule."""

from typing import Any

import numpy as np

from relmine.arrays import table_of, text_to_arrow
from relmine.baskets.conditions import Conditions
from relmine.baskets.customers import guest_notes
from relmine.baskets.naming import condition_named, with_attributes_of
from relmine.baskets.proof import Proof, around_sides
from relmine.commands.discover.computation import at_chosen_level
from relmine.commands.explain import ExplainOptions
from relmine.commands.explain.breakdown import by_attribute, by_month
from relmine.commands.explain.reasoning import steps_of, verdict_text
from relmine.commands.explain.result import Explanation
from relmine.commands.itemsets.fields import measures_named
from relmine.commands.run import Run
from relmine.errors import InputError
from relmine.mining.lattice import PAD
from relmine.output.sql import pretty_sql
from relmine.significance import describing
from relmine.significance.claims import Claims
from relmine.significance.sentences import sentence
from relmine.significance.verdict import judge_of, p_values
from relmine.wording import listed


def explain(run: Run, options: ExplainOptions) -> Explanation:
    texts = [*options.if_, *options.then]
    product = next((text for text in reversed(texts) if "=" not in text), texts[-1])
    baskets = run.baskets(with_attributes_of(at_chosen_level(run, product, texts), texts))
    run.note(*guest_notes(baskets.lines))
    judge = judge_of(baskets)
    conditions = judge.conditions
    claim = _claim(conditions, options)
    verdict = judge.verdicts(claim)
    measures = (*measures_named(["all"]), *["revenue"] * bool(baskets.model.amount))
    columns = describing.rule_columns(conditions, claim, measures) | describing.verdict_columns(
        judge, verdict
    )
    table = table_of(columns | {"p_value": p_values(verdict.evidence.z)})
    [row] = table.to_pylist()
    breakdown = {
        each.name: by_attribute(conditions, claim, n) for n, each in enumerate(baskets.model.attributes)
    }
    breakdown["month"] = by_month(conditions, claim)
    steps = steps_of(judge, verdict)
    info = {
        "left_count": row["left_count"],
        "right_count": int(conditions.totals(claim.right)[0]),
        "finding": bool(verdict.is_finding[0]),
        "same_customers": bool(verdict.is_same_customers[0]),
        "verdict": verdict_text(judge, verdict, row, steps),
        "steps": steps,
        "period": describing.period_of(judge),
        "breakdown": {name: parts for name, parts in breakdown.items() if parts},
        **_proof(conditions, claim),
    }
    text = sentence(row) if row["confidence"] is not None else "No basket holds the left side."
    table = table.append_column("sentence", text_to_arrow([text]))
    return run.result(
        Explanation, baskets.items.with_keys(table, "antecedent", "consequent"), baskets, **info
    )


def _claim(conditions: Conditions, options: ExplainOptions) -> Claims:
    left, right = (
        list(dict.fromkeys(condition_named(conditions, text, flag) for text in texts))
        for texts, flag in ((options.if_, "if_"), (options.then, "then"))
    )
    if shared := set(left) & set(right):
        raise InputError(f"{listed(map(conditions.label, shared))} cannot be on both sides of a rule.")
    return Claims(
        np.array([left], np.int32), np.array([right], np.int32), conditions.totals(np.array([left + right]))
    )


def _proof(conditions: Conditions, claim: Claims) -> dict[str, Any]:
    """Return the SQL that counts the rule in the source, and its dialect."""
    proof = Proof(conditions.baskets, np.setdiff1d(conditions.attribute(claim.items), [PAD]).tolist())
    left, right = (
        " * ".join(proof.mark(conditions.members(n)) for n in side[0].tolist()) for side in claim[:2]
    )
    start, between, end = around_sides(proof.template)
    return {"sql": pretty_sql(start + left + between + right + end, proof.dialect), "dialect": proof.dialect}
