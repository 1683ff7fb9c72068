"""The `rules` command."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from relmine.commands.itemsets import SearchOptions
from relmine.errors import InputError
from relmine.options import checks
from relmine.options.declare import option
from relmine.options.output import PlotOptions


@dataclass(frozen=True, kw_only=True)
class RuleOptions(SearchOptions, PlotOptions):
    """Find every association rule that meets the thresholds."""

    min_confidence: float | str = option(
        0.5, "SHARE", checks.share, "The least share of the left side's baskets that hold the right side."
    )
    min_lift: float | None = option(None, "X", checks.between(0), "The least lift, such as 1.2.")
    min_correlation: float | None = option(
        None, "R", checks.between(-1, 1), "The least correlation between the two sides."
    )
    antecedent: Sequence[str] = option(
        (), "ITEM", checks.name, "Only rules with one of these names or globs on the left."
    )
    consequent: Sequence[str] = option(
        (), "ITEM", checks.name, "Only rules with nothing but these on the right."
    )
    segment_only: bool = option(False, "", checks.switch, "Only rules with an attribute on the left.")
    max_consequent: int = option(1, "N", checks.whole(1), "The most items on the right.")
    non_redundant: bool = option(False, "", checks.switch, "Drop a rule if a shorter one is as confident.")
    significant: bool = option(False, "", checks.switch, "Keep only the rules that pass discover's test.")

    def check_together(self) -> None:
        super().check_together()
        if self.is_condensed and self.max_consequent > 1:
            raise InputError(
                "rules from closed or maximal sets or generators have one consequent. Drop --max-consequent."
            )

    def unmeasured(self) -> Self:
        """Without the filters on a rule's measures."""
        return replace(self, min_confidence=0, min_lift=None, min_correlation=None, trace=False)
