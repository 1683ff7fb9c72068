"""A layout says how a system would store the shop."""

import re
import string
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from decimal import Decimal

from tests.layouts.shop import Shop


@dataclass(frozen=True)
class Table:
    """A table is a file, a sheet or a table of a database.

    `records` names the list of the shop that gives its rows. `columns` holds entries such as `Qty={qty}`, between bars
    or on lines of their own: a header, and a format for the record's fields. A header alone is an empty column.
    `key` and `links`, from a column to a table, are the constraints that a database declares.
    """

    name: str
    records: str
    columns: str
    key: str = ""
    links: Mapping[str, str] = field(default_factory=dict)

    @property
    def header(self):
        return [name for name, _ in self._entries()]

    def rows(self, shop, decimal_mark="."):
        cells = _Cells(decimal_mark)
        formats = [text for _, text in self._entries()]
        return [[cells.format(text, **record) for text in formats] for record in getattr(shop, self.records)]

    def _entries(self):
        entries = [entry.strip().partition("=") for entry in re.split(r"[|\n]", self.columns.strip())]
        # Quotes keep the spaces of a header, and allow an empty one.
        return [(name.strip("'"), text) for name, _, text in entries]


@dataclass(frozen=True)
class Layout:
    """A layout has tables, a way to write them, and what a reader can learn from them."""

    name: str
    write: Callable
    tables: list[Table]
    _: KW_ONLY
    cancellations: bool = False
    discounts: bool = False
    guests: bool = False
    customers: bool = True
    # These are the fields that may be taken for a line's revenue. With and without tax are both fair.
    revenue: tuple[str, ...] = ("net",)
    # A product may be shown by its name or by one of these keys.
    product_keys: tuple[str, ...] = ("{sku}", "{product_id}")

    def shop(self):
        return Shop(self.cancellations, self.discounts, self.guests)


class _Cells(string.Formatter):
    """This formats amounts with the layout's decimal mark."""

    def __init__(self, decimal_mark):
        self._decimal_mark = decimal_mark

    def format_field(self, value, format_spec):
        text = format(value, format_spec)
        return text.replace(".", self._decimal_mark) if isinstance(value, Decimal) else text
