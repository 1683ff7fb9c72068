"""The `itemsets` command."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from relmine.errors import InputError
from relmine.options import checks
from relmine.options.declare import option
from relmine.options.mining import CommandOptions

DEFAULT_SUPPORT = 0.01


@dataclass(frozen=True, kw_only=True)
class SearchOptions(CommandOptions):
    min_support: float | str | None = option(
        None, "SHARE", checks.support, "The least share of baskets: 0.01 or 1%. [default: 1%]"
    )
    min_count: int | None = option(None, "N", checks.whole(1), "The least number of baskets.")
    max_length: int | None = option(
        None, "N", checks.whole(1), "The most items in an itemset or a whole rule."
    )
    min_length: int | None = option(
        None, "N", checks.whole(1), "The fewest items in an itemset or a whole rule."
    )
    max_support: float | str | None = option(None, "SHARE", checks.support, "The greatest share of baskets.")
    include: Sequence[str] = option((), "ITEM", checks.name, "Only what holds one of these names or globs.")
    closed: bool = option(False, "", checks.switch, "Only itemsets that no larger one matches in count.")
    maximal: bool = option(False, "", checks.switch, "Only itemsets with no frequent larger one.")
    generators: bool = option(False, "", checks.switch, "Only itemsets that no smaller one matches in count.")
    top_k: int | None = option(
        None, "N", checks.whole(1), "The N most frequent rows, with no support threshold."
    )
    measures: Sequence[str] = option(
        (), "NAMES", checks.text, "Add measures, such as conviction,revenue; or all."
    )
    having: str | None = option(
        None, "SQL", checks.text, 'Keep the rows that meet this, such as "conviction > 1.2".'
    )
    sort: str | None = option(
        None, "FIELD", checks.text, "Order by these fields, highest first: confidence,count or lift:asc."
    )
    top: int | None = option(None, "N", checks.whole(0), "Keep the first N rows; 0 keeps and shows all.")
    trace: bool = option(False, "", checks.switch, "Print each level's candidates, pruning and time.")

    @property
    def is_condensed(self) -> bool:
        return self.closed or self.maximal or self.generators

    def check_together(self) -> None:
        if self.closed + self.maximal + self.generators > 1:
            raise InputError("give only one of --closed, --maximal and --generators.")
        if self.maximal and self.top_k:
            raise InputError(
                "what is maximal depends on the support, so --maximal needs that rather than --top-k."
            )
        if (self.min_length or 0) > (self.max_length or math.inf):
            raise InputError("--min-length is greater than --max-length.")

    def thresholds(self) -> dict[str, Any]:
        """The options that decide which rows there are, defaults included."""
        chosen = {
            name: value
            for name, value in vars(self).items()
            if value not in (None, ()) and value is not False
        }
        if not (self.min_support or self.min_count or self.top_k):
            chosen["min_support"] = DEFAULT_SUPPORT
        return {name: value for name, value in chosen.items() if name not in ("show_sql", "trace", "plot")}


@dataclass(frozen=True, kw_only=True)
class ItemsetOptions(SearchOptions):
    """Find every frequent itemset."""
