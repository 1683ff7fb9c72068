"""Options that say how to read a source and what its baskets are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from os import PathLike

from relmine.options import checks
from relmine.options.checks import one_of, pair, text
from relmine.options.declare import Options, option

SWITCHED_OFF = "none"


@dataclass(frozen=True, kw_only=True)
class FileOptions(Options):
    layout: str | None = option(
        None,
        "LAYOUT",
        one_of("lines", "baskets", "onehot", "table"),
        "What a row is: lines (one line), baskets (a list of items), onehot (item flags) "
        "or table (a record of column=value items).",
    )
    encoding: str | None = option(
        None, "NAME", checks.encoding, "The encoding of text files, such as windows-1252."
    )
    date_order: str | None = option(
        None, "ORDER", one_of("dmy", "mdy"), "How to read 01/02/2025 in a file: dmy or mdy."
    )
    decimal: str | None = option(
        None, "MARK", one_of("point", "comma"), "The decimal mark in a file's numbers: point or comma."
    )


@dataclass(frozen=True, kw_only=True)
class ModelOptions(FileOptions):
    table: str | None = option(None, "NAME", text, "The table to mine; normally the order lines.")
    query: str | None = option(None, "SQL", text, "A SELECT whose rows are mined, instead of a table.")
    basket: Sequence[str] = option(
        (), "COL", text, "What makes one basket: a column or an expression. Several form one key."
    )
    item: str | Sequence[str] | None = option(
        None,
        "COL",
        text,
        "What is bought, such as products.category. Several are levels of a taxonomy.",
        or_several=True,
    )
    label: str | None = option(None, "COL", text, "What to call an item, or none.")
    customer: str | None = option(None, "COL", text, "Who buys, or none.")
    time: str | None = option(None, "COL", text, "When a line was bought, or none.")
    quantity: str | None = option(
        None, "COL", text, "How many were bought, or none. Lines with zero or less are returns."
    )
    amount: str | None = option(None, "COL", text, "A line's total: a column, an expression or none.")
    attributes: Sequence[str] = option(
        (),
        "COL",
        text,
        "A property of the basket or its customer, or weekday, daypart, hour or month; or none.",
        flag="--attribute",
        short="-a",
    )
    bins: Sequence[str] | Mapping[str, str | Sequence[float]] = option(
        (),
        "COL=BINS",
        pair("age=18,25,35 or income=quantile:4 or income=width:5"),
        "Bins for a number: age=18,25,35 or income=quantile:4 or income=width:5.",
    )
    joins: Sequence[str] | Mapping[str, str] = option(
        (),
        "COL=KEY",
        pair("orders.buyer=customers.id"),
        "A link that cannot be inferred: orders.buyer=customers.id.",
        flag="--join",
    )
    where: str | None = option(None, "SQL", text, "Keep only the lines that meet this condition.")
    since: str | date | None = option(None, "DATE", checks.moment, "Keep lines from this date on.")
    until: str | date | None = option(None, "DATE", checks.moment, "Keep lines before this date.")
    exclude: Sequence[str] = option((), "ITEM", checks.name, "Leave out this item: a name, key or glob.")
    exclude_baskets_with: Sequence[str] = option(
        (), "ITEM", checks.name, "Leave out every basket that holds this item."
    )
    max_basket_size: int | None = option(
        None, "N", checks.whole(1), "Leave out baskets with more than N different items."
    )
    timezone: str | None = option(None, "ZONE", checks.zone, "The shop's time zone. [default: UTC]")
    stored_timezone: str | None = option(
        None, "ZONE", checks.zone, "The zone of timestamps that carry none. [default: the shop's]"
    )
    with_files: Sequence[str | PathLike[str]] = option(
        (), "FILE", checks.path, "An extra table, such as your own categories.", flag="--with"
    )
    keep_case: bool = option(
        False, "", checks.switch, "In text files, keep apart names that differ only in case or spacing."
    )

    @property
    def levels(self) -> list[str]:
        """The values of `item`."""
        return [self.item] if isinstance(self.item, str) else list(self.item or ())


@dataclass(frozen=True, kw_only=True)
class ConnectOptions(ModelOptions):
    model: str | PathLike[str] | None = option(
        None, "FILE", checks.path, "Model options from a TOML file, as `inspect --save` writes it."
    )
    engine: str = option(
        "auto", "ENGINE", one_of("auto", "sql", "bitmap"), "Who counts: auto, sql or bitmap."
    )
    memory_limit: int | str | None = option(
        None,
        "SIZE",
        checks.memory,
        "Refuse a search that needs more, such as 2GiB. [default: half of memory]",
    )
