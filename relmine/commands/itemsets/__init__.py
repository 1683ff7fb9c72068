"""These are the options of `itemsets`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from relmine.caller import setting
from relmine.commands import Command, CommandOptions
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.options.declare import option
from relmine.options.types import Count, CountOrZero, Name, Support, Text

if TYPE_CHECKING:
    from relmine.commands.itemsets import computation
else:
    computation = deferred("relmine.commands.itemsets.computation")

DEFAULT_SUPPORT = 0.01


@dataclass(frozen=True, kw_only=True)
class ItemsetOptions(CommandOptions):
    """Find every frequent itemset."""

    min_support: Support | None = option(
        None, "SHARE", "The least share of baskets: 0.01 or 1%. [default: 1%]"
    )
    min_count: Count | None = option(None, "N", "The least number of baskets.")
    max_length: Count | None = option(None, "N", "The most items in an itemset or a whole rule.")
    min_length: Count | None = option(None, "N", "The fewest items in an itemset or a whole rule.")
    max_support: Support | None = option(None, "SHARE", "The greatest share of baskets.")
    include: Sequence[Name] = option((), "ITEM", "Only what holds one of these names or globs.")
    closed: bool = option(False, "", "Only itemsets that no larger one matches in count.")
    maximal: bool = option(False, "", "Only itemsets with no frequent larger one.")
    generators: bool = option(False, "", "Only itemsets that no smaller one matches in count.")
    top_k: Count | None = option(
        None, "N", "Give this many of the most frequent rows, with no support threshold."
    )
    measures: Sequence[Text] = option((), "NAMES", "Add measures, such as conviction,revenue; or all.")
    having: Text | None = option(None, "SQL", 'Keep the rows that meet this, such as "conviction > 1.2".')
    top: CountOrZero | None = option(None, "N", "Keep only this many rows; 0 keeps and shows all.")
    trace: bool = option(False, "", "Print each level's candidates, pruning and time.")

    @property
    def condensed(self) -> str | None:
        """This is closed, maximal or generators, if one of them is asked for."""
        return next((name for name in ("closed", "maximal", "generators") if getattr(self, name)), None)

    def check_together(self) -> None:
        super().check_together()
        if self.closed + self.maximal + self.generators > 1:
            raise InputError(
                f"give only one of {setting('closed')}, {setting('maximal')} and {setting('generators')}."
            )
        if self.maximal and self.top_k:
            raise InputError(
                f"what is maximal depends on the support, so give {setting('min_support')} and not {setting('top_k')}."
            )
        if (self.min_length or 0) > (self.max_length or math.inf):
            raise InputError(f"{setting('min_length')} is greater than {setting('max_length')}.")
        if self.measures or self.having or self.sort:
            self._check_fields()

    def thresholds(self) -> dict[str, Any]:
        """Return the options that decide which rows there are, with the default support if that applies."""
        has_support = self.min_support or self.min_count or self.top_k
        return self.settings() if has_support else self.settings() | {"min_support": DEFAULT_SUPPORT}

    def _check_fields(self) -> None:
        computation.check_itemset_fields(self)


itemsets = Command(ItemsetOptions, lambda: computation.itemsets)
