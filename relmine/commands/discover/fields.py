"""The lines of a discovery become rows, each with its figures and its sentence."""

from typing import Any

import numpy as np
import pyarrow as pa

from relmine.arrays import lists_to_arrow, table_of, text_to_arrow, to_arrow
from relmine.commands.discover.sections import SAME_CUSTOMERS, SECTIONS, Line
from relmine.mining.lattice import PAD
from relmine.significance import describing, sentences
from relmine.significance.verdict import Judge, Verdicts


def table_of_lines(judge: Judge, findings: Verdicts, lines: list[Line], kept: list[int]) -> pa.Table:
    """Of lines that come best first, describe those at the `kept` places, in the order of their sections."""
    conditions = judge.conditions
    judge.baskets.observer.stage("Describe the findings")
    order = sorted(kept, key=lambda place: SECTIONS.index(lines[place].section))
    lines = [lines[place] for place in order]
    shown = findings.where(np.array([line.finding for line in lines], int))
    groups = [
        line.family or sorted(set(row) - {PAD})
        for line, row in zip(lines, shown.claims.items.tolist(), strict=True)
    ]
    holders = np.zeros(len(lines), np.int64)
    is_set = ~shown.is_same_customers & np.array([bool(line.family) for line in lines], bool)
    for is_own, by_customer in ((is_set, False), (shown.is_same_customers, True)):
        places = np.flatnonzero(is_own)
        holders[places] = describing.holding_several(
            judge.baskets, [groups[place] for place in places], by_customer
        )
    columns = {
        **describing.rule_columns(conditions, shown.claims),
        **describing.verdict_columns(judge, shown),
        "other_trips_lift": np.where(shown.is_same_customers, shown.evidence.across_lift, np.nan),
        "rank": np.array(order, np.int64) + 1,
        "section": [line.section for line in lines],
        "family": lists_to_arrow([list(map(conditions.label, line.family)) for line in lines]),
        "likewise": lists_to_arrow([conditions.labels(line.likewise) for line in lines]),
        "family_count": to_arrow(holders, holders > 0),
    }
    table = table_of(columns)
    table = table.append_column("sentence", text_to_arrow(list(map(_sentence, table.to_pylist()))))
    return conditions.items.with_keys(table, "antecedent", "consequent", "family", "likewise")


def _sentence(row: dict[str, Any]) -> str:
    if row["section"] == SAME_CUSTOMERS:
        return sentences.same_customers_sentence(row, row["family"])
    return (
        sentences.family_sentence(row, row["family"]) if len(row["family"]) > 2 else sentences.sentence(row)
    )
