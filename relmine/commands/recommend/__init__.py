"""These are the options of `recommend`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from relmine.commands import Command, CommandOptions
from relmine.deferred import deferred
from relmine.options.declare import option
from relmine.options.types import CountOrZero, Name, Value

if TYPE_CHECKING:
    from relmine.commands.recommend import computation
else:
    computation = deferred("relmine.commands.recommend.computation")


@dataclass(frozen=True, kw_only=True)
class RecommendOptions(CommandOptions):
    """Rank what to offer with a basket."""

    have: Sequence[Name] = option((), "ITEM", "A product in the basket, or a value such as age=25-34.")
    segment: Sequence[Value] = option((), "VALUE", "What is known, such as age=25-34.")
    for_customer: Name | int | None = option(None, "KEY", "Also use what this customer has bought.")
    top: CountOrZero = option(10, "N", "How many items to give; 0 gives all.")
    evaluate: bool = option(False, "", "Measure the hit rate on the latest 20% of baskets instead.")


recommend = Command(RecommendOptions, lambda: computation.recommend)
