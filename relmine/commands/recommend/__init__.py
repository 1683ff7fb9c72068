"""The `recommend` command."""

from collections.abc import Sequence
from dataclasses import dataclass

from relmine.options import checks
from relmine.options.declare import option
from relmine.options.mining import CommandOptions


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
