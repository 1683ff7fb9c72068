"""The `discover` command."""

from dataclasses import dataclass

from relmine.options import checks
from relmine.options.declare import option
from relmine.options.mining import CommandOptions
from relmine.options.output import PlotOptions


@dataclass(frozen=True, kw_only=True)
class FindingOptions(CommandOptions):
    about: str | None = option(None, "ITEM", checks.name, "Only what goes with this product.")
    top: int = option(25, "N", checks.whole(0), "How many findings to give; 0 gives all.")
    min_count: int | None = option(
        None,
        "N",
        checks.whole(1),
        "Examine every rule that N baskets hold. [default: as low as is quick, from 10]",
    )


@dataclass(frozen=True, kw_only=True)
class DiscoverOptions(FindingOptions, PlotOptions):
    """Find a short list of patterns that survive testing. It needs no thresholds."""
