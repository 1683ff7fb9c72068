"""These are the options of `discover`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from relmine.commands import Command, CommandOptions
from relmine.deferred import deferred
from relmine.options.declare import option
from relmine.options.output import PlotOptions
from relmine.options.types import Count, CountOrZero, Name

if TYPE_CHECKING:
    from relmine.commands.discover import computation
else:
    computation = deferred("relmine.commands.discover.computation")


@dataclass(frozen=True, kw_only=True)
class FindingOptions(CommandOptions):
    about: Name | None = option(None, "ITEM", "Only what goes with this product.")
    top: CountOrZero = option(25, "N", "The most findings to give; 0 gives all.")
    min_count: Count | None = option(
        None, "N", "Examine every rule that this many baskets hold. [default: as low as is quick, from 10]"
    )


@dataclass(frozen=True, kw_only=True)
class DiscoverOptions(FindingOptions, PlotOptions):
    """Find a short list of patterns that survive testing. It needs no thresholds."""


discover = Command(DiscoverOptions, lambda: computation.discover)
