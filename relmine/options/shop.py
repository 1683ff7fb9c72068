"""Options of the commands that write a shop database."""

from dataclasses import dataclass

from relmine.options import checks
from relmine.options.declare import Options, option
from relmine.options.source import FileOptions


@dataclass(frozen=True, kw_only=True)
class DemoOptions(Options):
    orders: int = option(50_000, "N", checks.whole(1), "How many orders the shop has.")
    seed: int = option(1, "S", checks.whole(0), "The same seed gives the same shop.")


@dataclass(frozen=True, kw_only=True)
class LoadOptions(FileOptions):
    replace: bool = option(False, "", checks.switch, "Replace tables that already hold rows.")
    append: bool = option(False, "", checks.switch, "Add to tables that already hold rows.")
