"""These are the options of `rules`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from annotated_types import Interval

from relmine.caller import setting
from relmine.commands import Command
from relmine.commands.itemsets import ItemsetOptions
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.options.declare import option
from relmine.options.output import PlotOptions
from relmine.options.types import Count, Name, NotNegative, Share

if TYPE_CHECKING:
    from relmine.commands.rules import computation
else:
    computation = deferred("relmine.commands.rules.computation")


@dataclass(frozen=True, kw_only=True)
class RuleOptions(ItemsetOptions, PlotOptions):
    """Find every association rule that meets the thresholds."""

    min_confidence: Share = option(
        0.5, "SHARE", "The least share of the left side's baskets that hold the right side."
    )
    min_lift: NotNegative | None = option(None, "X", "The least lift, such as 1.2.")
    min_correlation: Annotated[float, Interval(ge=-1, le=1)] | None = option(
        None, "R", "The least correlation between the two sides."
    )
    antecedent: Sequence[Name] = option(
        (), "ITEM", "Only rules with one of these names or globs on the left."
    )
    consequent: Sequence[Name] = option((), "ITEM", "Only rules with nothing but these on the right.")
    segment_only: bool = option(False, "", "Only rules with an attribute on the left.")
    max_consequent: Count = option(1, "N", "The most items on the right.")
    non_redundant: bool = option(False, "", "Drop a rule if a shorter one is as confident.")
    significant: bool = option(False, "", "Keep only the rules that pass discover's test.")

    def check_together(self) -> None:
        super().check_together()
        if self.condensed and self.max_consequent > 1:
            raise InputError(
                f"rules from closed or maximal sets or generators have one consequent. Drop {setting('max_consequent')}."
            )

    def thresholds(self) -> dict[str, Any]:
        return super().thresholds() | {
            "min_confidence": self.min_confidence,
            "max_consequent": self.max_consequent,
        }

    def _check_fields(self) -> None:
        computation.check_rule_fields(self)


rules = Command(RuleOptions, lambda: computation.rules)
