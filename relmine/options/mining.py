"""Options of `itemsets` and `rules`."""

from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, Self

from relmine.options import checks
from relmine.options.declare import Options, option

DEFAULT_SUPPORT = 0.01


@dataclass(frozen=True, kw_only=True)
class CommandOptions(Options):
    show_sql: bool = option(False, "", checks.switch, "Print the SQL that the database runs.")


@dataclass(frozen=True, kw_only=True)
class SearchOptions(CommandOptions):
    min_support: float | str | None = option(
        None, "SHARE", checks.support, "The least share of baskets: 0.01 or 1%. [default: 1%]"
    )
    min_count: int | None = option(None, "N", checks.whole(1), "The least number of baskets.")
    max_length: int | None = option(
        None, "N", checks.whole(1), "The most items in an itemset or a whole rule."
    )
    sort: str | None = option(
        None, "FIELD", checks.text, "Order by these fields, highest first: confidence,count or lift:asc."
    )
    top: int | None = option(None, "N", checks.whole(0), "Keep the first N rows; 0 keeps and shows all.")
    trace: bool = option(False, "", checks.switch, "Print each level's candidates, pruning and time.")

    def thresholds(self) -> dict[str, Any]:
        """The options that decide which rows there are, defaults included."""
        chosen = {
            name: value
            for name, value in vars(self).items()
            if value not in (None, ()) and value is not False
        }
        if not (self.min_support or self.min_count):
            chosen["min_support"] = DEFAULT_SUPPORT
        return {name: value for name, value in chosen.items() if name not in ("show_sql", "trace")}


@dataclass(frozen=True, kw_only=True)
class ItemsetOptions(SearchOptions):
    """Find every frequent itemset."""


@dataclass(frozen=True, kw_only=True)
class RuleOptions(SearchOptions):
    """Find every association rule that meets the thresholds."""

    min_confidence: float | str = option(
        0.5, "SHARE", checks.share, "The least share of the left side's baskets that hold the right side."
    )
    min_lift: float | None = option(None, "X", checks.between(0), "The least lift, such as 1.2.")
    min_correlation: float | None = option(
        None, "R", checks.between(-1, 1), "The least correlation between the two sides."
    )
    significant: bool = option(False, "", checks.switch, "Keep only the rules that pass discover's test.")

    def unmeasured(self) -> Self:
        """Without the filters on a rule's measures."""
        return replace(self, min_confidence=0, min_lift=None, min_correlation=None, trace=False)


@dataclass(frozen=True, kw_only=True)
class InspectOptions(CommandOptions):
    """Show the model, the data's problems and a sensible threshold."""

    save: str | PathLike[str] | None = option(
        None, "FILE", checks.path, "Write the model for --model to read."
    )
