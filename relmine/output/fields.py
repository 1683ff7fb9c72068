"""Some fields of a result belong to others: a product's key to its name, and a rule's text to its sides."""

from collections.abc import Collection

import pyarrow as pa

from relmine.arrays import text_to_arrow
from relmine.deferred import deferred
from relmine.output.text import name_list

compute = deferred("pyarrow.compute")

# An Arrow array holds at most 2 GiB of text.
_BATCH_ROWS = 1 << 17


def is_key(name: str, fields: Collection[str]) -> bool:
    """Tell whether a field has the keys of what another one names, as `item_keys` has for `items`."""
    named, _, ending = name.rpartition("_")
    return ending in ("key", "keys") and (named in fields or f"{named}s" in fields)


def with_rule(table: pa.Table, place: int, arrow: str) -> pa.Table:
    """Give a table of rules the column `rule` at this place, with each rule as plain text."""
    names = table.column_names
    if "rule" in names or not all(side in names for side in ("antecedent", "consequent")):
        return table
    sides = table.select([name for name in ("segment", "antecedent", "consequent") if name in names])
    if not all(pa.types.is_nested(type_) for type_ in sides.schema.types):
        return table
    batches = (sides.slice(start, _BATCH_ROWS) for start in range(0, len(table), _BATCH_ROWS))
    rules = pa.chunked_array([_rules(batch, arrow) for batch in batches], pa.string())
    return table.add_column(place, "rule", rules)


def _rules(sides: pa.Table, arrow: str) -> pa.Array:
    nothing, comma, between = text_to_arrow(["", ", ", f" {arrow} "])
    *segment, left, right = (_joined(side.combine_chunks(), comma) for side in sides.columns)
    for values in segment:
        has_both = compute.and_(compute.not_equal(values, nothing), compute.not_equal(left, nothing))
        left = compute.binary_join_element_wise(values, left, compute.if_else(has_both, comma, nothing))
    return compute.binary_join_element_wise(left, right, between)


def _joined(lists: pa.Array, comma: pa.Scalar) -> pa.Array:
    """Join each list as `name_list` does, which is called only once for each different name."""
    names = lists.values.dictionary_encode()
    shown = text_to_arrow([name_list([name]) for name in names.dictionary.to_pylist()])
    return compute.binary_join(type(lists).from_arrays(lists.offsets, shown.take(names.indices)), comma)
