"""These options say how to read a source and what its baskets are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from relmine.caller import setting, settings
from relmine.errors import InputError
from relmine.options.declare import Options, option
from relmine.options.types import BinSpec, Count, Encoding, File, Join, Memory, Moment, Name, Text, Zone

SWITCHED_OFF = "none"


@dataclass(frozen=True, kw_only=True)
class FileOptions(Options):
    layout: Literal["lines", "baskets", "onehot", "table"] | None = option(
        None,
        "LAYOUT",
        "What a row is: lines (one line), baskets (a list of items), onehot (item flags) "
        "or table (a record of column=value items).",
    )
    encoding: Encoding | None = option(None, "NAME", "The encoding of text files, such as windows-1252.")
    date_order: Literal["dmy", "mdy"] | None = option(
        None, "ORDER", "How to read 01/02/2025 in a file: dmy or mdy."
    )
    decimal: Literal["point", "comma"] | None = option(
        None, "MARK", "The decimal mark in a file's numbers: point or comma."
    )


@dataclass(frozen=True, kw_only=True)
class ModelOptions(FileOptions):
    table: Text | None = option(None, "NAME", "The table to mine; normally the order lines.")
    query: Text | None = option(None, "SQL", "A SELECT whose rows are mined, instead of a table.")
    basket: Sequence[Text] = option(
        (), "COL", "What makes one basket: a column or an expression. Several form one key."
    )
    item: Text | Sequence[Text] | None = option(
        None,
        "COL",
        "What is bought, such as products.category. Several are levels of a taxonomy.",
        or_several=True,
    )
    label: Text | None = option(None, "COL", "What to call an item, or none.")
    customer: Text | None = option(None, "COL", "Who buys, or none.")
    location: Text | None = option(None, "COL", "The store where a basket was bought, or none.")
    time: Text | None = option(None, "COL", "When a line was bought, or none.")
    quantity: Text | None = option(
        None, "COL", "How many were bought, or none. Lines with zero or less are returns."
    )
    amount: Text | None = option(None, "COL", "A line's total: a column, an expression or none.")
    discount: Text | None = option(None, "COL", "What to take off a line's amount, or none.")
    currency: Text | None = option(
        None, "COL", "The currency of the amounts, or none. Different ones are never added."
    )
    attributes: Sequence[Text] = option(
        (),
        "COL",
        "A property of the basket or its customer, or weekday, daypart, hour or month; or none.",
        short="-a",
    )
    bins: Sequence[BinSpec] | Mapping[str, str | Sequence[float]] = option(
        (), "COL=BINS", "Bins for a number: age=18,25,35 or income=quantile:4 or income=width:5."
    )
    joins: Sequence[Join] | Mapping[str, str] = option(
        (), "COL=KEY", "A link that cannot be inferred: orders.buyer=customers.id."
    )
    where: Text | None = option(None, "SQL", "Keep only the lines that meet this condition.")
    since: Moment | None = option(None, "DATE", "Keep lines from this date on.")
    until: Moment | None = option(None, "DATE", "Keep lines before this date.")
    exclude: Sequence[Name] = option((), "ITEM", "Leave out this item: a name, key or glob.")
    exclude_baskets_with: Sequence[Name] = option((), "ITEM", "Leave out every basket that holds this item.")
    only_baskets_with: Sequence[Name] = option(
        (), "ITEM", "Keep only the baskets that hold this item, or any one of several."
    )
    max_basket_size: Count | None = option(
        None, "N", "Leave out baskets with more different items than this."
    )
    timezone: Zone | None = option(None, "ZONE", "The shop's time zone. [default: UTC]")
    stored_timezone: Zone | None = option(
        None, "ZONE", "The zone of timestamps that carry none. [default: the shop's]"
    )
    with_files: Sequence[File] = option((), "FILE", "An extra table, such as your own categories.")
    keep_case: bool = option(
        False, "", "In text files, keep apart names and keys that differ only in case or spacing."
    )
    keep_all_lines: bool = option(
        False, "", "Also count cancelled and test orders, voided and repeated lines, placeholders and fees."
    )

    def check_together(self) -> None:
        super().check_together()
        if self.since and self.until and self.moment(str(self.since)) >= self.moment(str(self.until)):
            raise InputError(
                f"{settings(since=self.since)} is not before {settings(until=self.until)}, so no line is left. "
                f"{setting('until')} is the first moment that is left out; for one day, give the next day."
            )

    def moment(self, text: str) -> datetime:
        """Return a date or time as the shop's clocks show it."""
        moment = datetime.fromisoformat(text)
        if not moment.tzinfo:
            return moment
        try:
            return moment.astimezone(ZoneInfo(self.timezone or "UTC")).replace(tzinfo=None)
        except OverflowError:
            raise InputError(f"in the shop's time zone, {text} is outside the years 1 to 9999.") from None

    @property
    def levels(self) -> list[str]:
        """These are the values of `item`, always as a list."""
        return [self.item] if isinstance(self.item, str) else list(self.item or ())


@dataclass(frozen=True, kw_only=True)
class ConnectOptions(ModelOptions):
    model: File | None = option(None, "FILE", "Model options from a TOML file, as `inspect` saves it.")
    engine: Literal["auto", "sql", "bitmap"] = option("auto", "ENGINE", "Who counts: auto, sql or bitmap.")
    memory_limit: Memory | None = option(
        None, "SIZE", "Refuse a search that needs more, such as 2GiB. [default: half of memory]"
    )
