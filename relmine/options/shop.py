"""These are the options of the commands that write a shop database."""

from dataclasses import dataclass

from relmine.options.declare import Options, option
from relmine.options.source import FileOptions
from relmine.options.types import Count, CountOrZero


@dataclass(frozen=True, kw_only=True)
class DemoOptions(Options):
    orders: Count = option(50_000, "N", "How many orders the shop has.")
    seed: CountOrZero = option(1, "S", "The same seed gives the same shop.")


@dataclass(frozen=True, kw_only=True)
class LoadOptions(FileOptions):
    replace: bool = option(False, "", "Replace tables that already hold rows.")
    append: bool = option(False, "", "Add to tables that already hold rows.")
