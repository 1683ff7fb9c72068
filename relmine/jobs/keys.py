"""A step's info keeps the keys of the products whose rules changed, since `diff` reads only the store."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from relmine.arrays import grouped_like
from relmine.baskets.items import Items
from relmine.baskets.keys import typed
from relmine.sources.catalog import Kind

_IDENTITIES = {"antecedent": "left_keys", "consequent": "right_keys"}


def keys_of_changes(compared: pa.Table, rules: pa.Table, periods: Sequence[Items]) -> dict[str, Any]:
    """Return the kind of the keys and, as text, those of each changed rule's two sides."""
    changed = {row["rule_id"] for row in compared.to_pylist() if row["change"]}
    found = {}
    for rule in rules.filter(
        pa.array([each in changed for each in rules["rule_id"].to_pylist()], pa.bool_())
    ).to_pylist():
        found[rule["rule_id"]] = {
            side: _keys(rule[side], rule[identities], periods) for side, identities in _IDENTITIES.items()
        }
    return {"kind": periods[-1].key_kind.name, "rules": found}


def with_keys(changes: pa.Table, kept: Mapping[tuple[int, str], Mapping[str, Any]]) -> pa.Table:
    """Add the keys that were kept for each run and step. Those of a run that kept none are null."""
    rows = changes.to_pylist()
    kinds = {keys["kind"] for keys in kept.values()}
    kind = Kind[kinds.pop()] if len(kinds) == 1 else Kind.TEXT
    found = [kept.get((row["run"], row["step"]), {}).get("rules", {}).get(row["rule_id"], {}) for row in rows]
    for side in _IDENTITIES:
        lists = [own.get(side, [None] * len(row[side])) for row, own in zip(rows, found, strict=True)]
        keys = typed(pa.array([key for keys in lists for key in keys], pa.string()), kind)
        changes = changes.append_column(f"{side}_keys", grouped_like(lists, keys))
    return changes


def _keys(labels: list[str], identities: list[str], periods: Sequence[Items]) -> list[str | None]:
    """Return the key of each label. The identities say which products they are, but not in which order."""
    key_of: dict[str, str] = {}
    for items in periods:
        numbers = np.array([items.by_identity[each] for each in identities if each in items.by_identity], int)
        texts = items.key_array(numbers).cast(pa.string()).to_pylist()
        key_of |= {
            items.labels[item]: key for item, key in zip(numbers, texts, strict=True) if key is not None
        }
    keys = [key_of.get(label) for label in labels]
    # A product may have been renamed since the earlier run.
    spare = set(key_of.values()).difference(keys)
    if keys.count(None) == len(spare) == 1:
        keys[keys.index(None)] = spare.pop()
    return keys
