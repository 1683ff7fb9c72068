"""A key that is stored as bytes is spelled as text that a person can read and look up."""

from functools import reduce
from typing import Any

import sqlalchemy as sa

_UUID_BYTES = 16
_UUID_GROUPS = ((1, 8), (9, 4), (13, 4), (17, 4), (21, 12))
# This matches the hexadecimal digits of UTF-8 without control characters. Trying to decode each value is slow.
PRINTABLE = (
    "^([2-6].|7[0-9a-e]|(c2[ab].|c[3-9a-f][89ab].|d.[89ab].)"
    "|(e0[ab].|ed[89].|e[1-9a-cef][89ab].|f0[9ab].[89ab].)[89ab].)*$"
)


def spelled_bytes(digits: sa.ColumnElement[Any], text: sa.ColumnElement[Any]) -> sa.ColumnElement[Any]:
    """Return SQL that shows the bytes' `text` if they have one, 16 other bytes as a UUID, and the rest as `0x1f`."""
    groups: list[sa.ColumnElement[Any]] = [
        sa.func.substr(digits, start, length, type_=sa.String) for start, length in _UUID_GROUPS
    ]
    uuid = reduce(lambda left, right: left + "-" + right, groups)
    return sa.func.coalesce(
        text, sa.case((sa.func.length(digits) == 2 * _UUID_BYTES, uuid), else_="0x" + digits)
    )
