"""Products are counted under keys that are integers or text, and a result gives each key its own type back."""

from contextlib import suppress

import pyarrow as pa

from relmine.infer.fields import Field
from relmine.sources.catalog import Kind

_MOST_DIGITS = 38
_TYPES = {
    Kind.INTEGER: pa.int64(),
    Kind.FLOAT: pa.float64(),
    Kind.BOOLEAN: pa.bool_(),
    Kind.DATE: pa.date32(),
    Kind.TIMESTAMP: pa.timestamp("us"),
    Kind.ZONED: pa.timestamp("us", "UTC"),
}


def kind_in_source(key: Field) -> Kind:
    """Return what the key's column holds. An expression, or a key of several columns, is as it was read."""
    column = key.table and key.table.column(key.name)
    return column.kind if column else key.kind


def typed(keys: pa.Array, kind: Kind) -> pa.Array:
    """Read text keys as values of this kind. They stay text unless each is a value, and a different one."""
    if pa.types.is_integer(keys.type) or kind not in (*_TYPES, Kind.DECIMAL):
        return keys
    # SQLite lets any column hold any value.
    with suppress(pa.ArrowException, ValueError):
        values = keys.cast(_TYPES.get(kind) or _decimal_type(keys))
        if len(values.unique()) == len(keys.unique()):
            return values
    return keys


def _decimal_type(keys: pa.Array) -> pa.DataType:
    places = (len(str(key).partition(".")[2]) for key in keys.to_pylist())
    return pa.decimal128(_MOST_DIGITS, max(places, default=0))
