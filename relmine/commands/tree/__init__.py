"""These are the options of `tree`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from annotated_types import Interval

from relmine.caller import settings
from relmine.commands import Command
from relmine.commands.featured import FeatureOptions
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.options.declare import option
from relmine.options.types import CountOrZero, File, Name, Text

if TYPE_CHECKING:
    from relmine.commands.tree import computation
else:
    computation = deferred("relmine.commands.tree.computation")


@dataclass(frozen=True, kw_only=True)
class TreeOptions(FeatureOptions):
    """Grow a decision tree for a column, or for who buys a product."""

    target: Text | None = option(None, "COL", "The column to predict.")
    target_item: Name | None = option(None, "ITEM", "Predict who buys this product.")
    criterion: Literal["entropy", "gain_ratio", "gini"] = option(
        "entropy", "NAME", "entropy, gain_ratio or gini."
    )
    prune: Literal["auto", "none"] = option("auto", "HOW", "none shows the full tree.")
    max_depth: Annotated[int, Interval(ge=1, le=100)] | None = option(
        None, "N", "The most conditions on the way to a leaf."
    )
    test: Any = option(
        None, "SOURCE", "Measure accuracy on the rows of this source, not by cross-validation."
    )
    seed: CountOrZero = option(0, "S", "The same seed gives the same folds of the cross-validation.")
    save: File | None = option(None, "FILE", "Write the tree as JSON.")
    apply: File | None = option(None, "FILE", "Predict each row with a saved tree.")

    @property
    def works_on_baskets(self) -> bool:
        return bool(self.per or self.target_item)

    def check_together(self) -> None:
        super().check_together()
        if not self.apply and bool(self.target) == bool(self.target_item):
            raise InputError(
                f"say what to predict, with either {settings(target='COLUMN')} or {settings(target_item='NAME')}."
            )


tree = Command(TreeOptions, lambda: computation.tree)
