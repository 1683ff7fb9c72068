"""The store keeps each rule with an id that is the same in every run and on every machine."""

import hashlib
import json
from typing import Any

import pyarrow as pa

from relmine.output.formats import python_values
from relmine.output.result import Result
from relmine.output.terminal import rule_text

SIDES = ("segment", "antecedent", "consequent")
_NAMES = pa.list_(pa.string())
SCHEMA = pa.schema(
    {"rule_id": pa.string(), "rule": pa.string()}
    | dict.fromkeys((*SIDES, "left_keys", "right_keys"), _NAMES)
    | {"count": pa.int64()}
)


def has_rules(result: Result) -> bool:
    return set(SIDES) <= set(result.to_arrow().column_names)


def tracked(result: Result) -> pa.Table:
    table = result.to_arrow()
    rows: list[dict[str, Any]] = []
    for *sides, count in zip(*(python_values(table[name]) for name in (*SIDES, "count")), strict=True):
        row = dict(zip(SIDES, sides, strict=True))
        left = sorted(map(result.identity, row["segment"] + row["antecedent"]))
        right = sorted(map(result.identity, row["consequent"]))
        rule_id = hashlib.sha256(json.dumps([left, right]).encode()).hexdigest()[:16]
        rows.append(
            row
            | {
                "rule_id": rule_id,
                "rule": rule_text(row),
                "left_keys": left,
                "right_keys": right,
                "count": count,
            }
        )
    return pa.Table.from_pylist(rows, SCHEMA)
