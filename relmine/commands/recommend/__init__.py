"""These are the options of `recommend`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from relmine.caller import setting
from relmine.commands import Command, CommandOptions
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.options.declare import option
from relmine.options.types import CountOrZero, Name, Value

if TYPE_CHECKING:
    from relmine.commands.recommend import computation
else:
    computation = deferred("relmine.commands.recommend.computation")


@dataclass(frozen=True, kw_only=True)
class RecommendOptions(CommandOptions):
    """Rank what to offer with a basket, on every product's page, or to every customer."""

    have: Sequence[Name] = option((), "ITEM", "A product in the basket, or a value such as age=25-34.")
    segment: Sequence[Value] = option((), "VALUE", "What is known, such as age=25-34.")
    for_customer: Name | int | None = option(None, "KEY", "Also use what this customer has bought.")
    each: Literal["product", "customer"] | None = option(
        None, "WHAT", "Give the offers for every product's page, or for every customer."
    )
    top: CountOrZero = option(10, "N", "How many items to give, for each; 0 gives all.")
    evaluate: bool = option(False, "", "Measure the hit rate on the latest 20% of baskets instead.")

    @property
    def most_rows(self) -> int | None:
        return None if self.each else self.top

    def check_together(self) -> None:
        super().check_together()
        if self.each and (
            clashing := [name for name in ("have", "segment", "for_customer") if name in self.given()]
        ):
            raise InputError(
                f"{setting(clashing[0])} is about one basket, so it cannot go with {setting('each')}."
            )


recommend = Command(RecommendOptions, lambda: computation.recommend)
