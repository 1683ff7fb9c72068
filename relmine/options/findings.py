"""Options of `discover`, `explain` and `recommend`."""

from collections.abc import Sequence
from dataclasses import dataclass

from relmine.errors import InputError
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


@dataclass(frozen=True, kw_only=True)
class ReportOptions(FindingOptions):
    """Write one offline HTML page to send on."""


@dataclass(frozen=True, kw_only=True)
class ExplainOptions(CommandOptions):
    """Show one rule's counts, measures, verdict, breakdown and SQL."""

    if_: Sequence[str] = option(
        (), "ITEM", checks.name, "A product, or a value such as age=25-34.", flag="--if"
    )
    then: Sequence[str] = option((), "ITEM", checks.name, "The product that follows.")

    def check_together(self) -> None:
        if not (self.if_ and self.then):
            raise InputError("a rule needs --if and --then, as in --if pasta --then 'pasta sauce'.")


@dataclass(frozen=True, kw_only=True)
class RecommendOptions(CommandOptions):
    """Rank what to offer with a basket."""

    have: Sequence[str] = option(
        (), "ITEM", checks.name, "A product in the basket, or a value such as age=25-34."
    )
    segment: Sequence[str] = option(
        (), "VALUE", checks.pair("age=25-34"), "What is known, such as age=25-34."
    )
    for_customer: str | int | None = option(
        None, "KEY", checks.name, "Also use what this customer has bought."
    )
    top: int = option(10, "N", checks.whole(0), "How many items to give; 0 gives all.")
    evaluate: bool = option(
        False, "", checks.switch, "Measure the hit rate on the latest 20% of baskets instead."
    )
