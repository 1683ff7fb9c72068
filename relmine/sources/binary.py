"""A key that is stored as bytes is spelled as text that a person can read and look up."""

from typing import Any

import sqlalchemy as sa

_UUID_BYTES = 16
_UUID_GROUPS = ((1, 8), (9, 4), (13, 4), (17, 4), (21, 12))
# This matches the hexadecimal digits of UTF-8 without control characters. Trying to decode each value is slow.
_PRINTABLE = (
    "^([2-6].|7[0-9a-e]|(c2[ab].|c[3-9a-f][89ab].|d.[89ab].)"
    "|(e0[ab].|ed[89].|e[1-9a-cef][89ab].|f0[9ab].[89ab].)[89ab].)*$"
)


def spelled_bytes(value: sa.ColumnElement[Any]) -> sa.ColumnElement[Any]:
    """Return SQL, for DuckDB or Spark, that shows text as text, 16 other bytes as a UUID, and the rest as `0x1f`."""
    digits = sa.func.lower(sa.func.hex(value), type_=sa.String)
    groups = (sa.func.substr(digits, start, length) for start, length in _UUID_GROUPS)
    return sa.case(
        (sa.func.regexp_matches(digits, _PRINTABLE), sa.func.decode(value, type_=sa.String)),
        (sa.func.length(digits) == 2 * _UUID_BYTES, sa.func.concat_ws("-", *groups)),
        else_="0x" + digits,
    )
