"""The store keeps each rule with an id that is the same in every run and on every machine."""

from typing import Any

import pyarrow as pa

from relmine.commands.compare.links import SIDES, identified
from relmine.output.formats import python_values
from relmine.output.result import Result

_NAMES = pa.list_(pa.string())
SCHEMA = pa.schema(
    {"rule_id": pa.string(), "rule": pa.string()}
    | dict.fromkeys((*SIDES, "left_keys", "right_keys"), _NAMES)
    | {"count": pa.int64()}
)


def has_rules(result: Result) -> bool:
    return {*SIDES, "count"} <= set(result.to_arrow().column_names)


def tracked(result: Result) -> pa.Table:
    table = result.to_arrow()
    rows: list[dict[str, Any]] = []
    for *sides, count in zip(*(python_values(table[name]) for name in (*SIDES, "count")), strict=True):
        rows.append(identified(dict(zip(SIDES, sides, strict=True), count=count), result.identity))
    return pa.Table.from_pylist(rows, SCHEMA)
