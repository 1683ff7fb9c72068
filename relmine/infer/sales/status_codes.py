"""A status code such as `C` or `9` cannot be understood, so the user is told that its orders all count."""

from collections.abc import Sequence

from relmine.caller import settings
from relmine.infer.fields import Field
from relmine.infer.model import Model
from relmine.infer.sales import words
from relmine.sources.catalog import NUMBERS, Table
from relmine.wording import listed

_LONGEST_CODE = 3
_MOST_SHOWN = 5


def could_hold_codes(model: Model, table: Table, column: Field) -> bool:
    """Tell `order_status` from `marital_status`, from a key to the statuses' names, and from one that the user filters."""
    own = words.of_column(column.name)
    allowed = words.STATUS, words.SALE, words.LINE, words.CODE
    is_of_the_sale = all(len(word) <= _LONGEST_CODE or any(word in kind for kind in allowed) for word in own)
    if not (words.STATUS.among(own) and is_of_the_sale):
        return False
    if model.where and column.name.casefold() in model.where.text.casefold():
        return False
    return not any(column.name in link.columns for link in model.scope.links.of(table))


def code_notes(model: Model, column: Field, counts: dict[str | None, int]) -> list[str]:
    """Return a note if the column has codes. `counts` has the rows of each value, commonest first."""
    values = [value for value in counts if value and value.strip()]
    codes = [value for value in values if _is_code(value)]
    if len(values) < 2 or not codes or _are_regions(column, codes):
        return []
    total = sum(counts.values())
    shares = [f"{value!r} ({100 * counts[value] / total:.3g}%)" for value in values]
    example = _without(model, column, codes[:_MOST_SHOWN][-1], has_gaps=None in counts)
    return [
        f"{column.text} holds codes, which all count as sales. Its values are {listed(shares, most=_MOST_SHOWN)}. "
        f"If one means cancelled, leave it out, as in {settings(where=example)}."
    ]


def _is_code(value: str) -> bool:
    return all(
        len(word) <= _LONGEST_CODE and word not in words.SHORT_STATUSES for word in words.of_value(value)
    )


def _are_regions(column: Field, codes: Sequence[str]) -> bool:
    """A `state` of `CA` or `NSW` is part of an address."""
    own = words.of_column(column.name)
    is_abbreviated = any(code.isalpha() and len(code) > 1 for code in codes)
    return is_abbreviated and words.REGION.among(own) and not words.SALE.among(own)


def _without(model: Model, column: Field, code: str, has_gaps: bool) -> str:
    """Write the condition that leaves out one code, and keeps the rows that have no status."""
    quoted = model.scope.database.quoted
    name = column.text
    if not column.name.isidentifier():
        name = column.text.removesuffix(column.name) + quoted(column.name)
    literal = code if column.kind in NUMBERS else "'" + code.replace("'", "''") + "'"
    return f"{name} <> {literal}" + (f" OR {name} IS NULL" if has_gaps else "")
