"""These are the options of `next`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from relmine.commands import Command, CommandOptions
from relmine.deferred import deferred
from relmine.options.declare import option
from relmine.options.output import PlotOptions
from relmine.options.types import Count, CountOrZero, Name

if TYPE_CHECKING:
    from relmine.commands.next import computation
else:
    computation = deferred("relmine.commands.next.computation")

Topic = Literal["sequels", "repeats", "first-purchases"]


@dataclass(frozen=True, kw_only=True)
class NextOptions(CommandOptions, PlotOptions):
    """Find what customers buy after a product and when, what they buy again, and what brings them back."""

    about: Name | None = option(None, "ITEM", "Only what follows this product, and how it repeats.")
    within: Count | None = option(
        None, "DAYS", "How many days to look ahead. [default: from how often customers come]"
    )
    show: Topic = option("sequels", "ROWS", "What the rows are: sequels, repeats or first-purchases.")
    top: CountOrZero = option(25, "N", "The most rows to give; 0 gives all.")


next = Command(NextOptions, lambda: computation.what_follows)
