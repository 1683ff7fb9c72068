"""The `tree` command."""

from dataclasses import dataclass
from os import PathLike
from typing import Any

from relmine.errors import InputError
from relmine.options import checks
from relmine.options.analysis import FeatureOptions
from relmine.options.checks import one_of
from relmine.options.declare import option


@dataclass(frozen=True, kw_only=True)
class TreeOptions(FeatureOptions):
    """Grow a decision tree for a column, or for who buys a product."""

    target: str | None = option(None, "COL", checks.text, "The column to predict.")
    target_item: str | None = option(None, "ITEM", checks.name, "Predict who buys this product.")
    criterion: str = option(
        "entropy", "NAME", one_of("entropy", "gain_ratio", "gini"), "entropy, gain_ratio or gini."
    )
    prune: str = option("auto", "HOW", one_of("auto", "none"), "none shows the full tree.")
    max_depth: int | None = option(
        None, "N", checks.whole(1, 100), "The most conditions on the way to a leaf."
    )
    test: Any = option(
        None, "SOURCE", checks.source, "Measure accuracy on these rows, not by cross-validation."
    )
    seed: int = option(0, "S", checks.whole(0), "Settles the folds of the cross-validation.")
    save: str | PathLike[str] | None = option(None, "FILE", checks.path, "Write the tree as JSON.")
    apply: str | PathLike[str] | None = option(
        None, "FILE", checks.path, "Predict each row with a saved tree."
    )

    def check_together(self) -> None:
        if not self.apply and bool(self.target) == bool(self.target_item):
            raise InputError("say what to predict, with either --target COL or --target-item NAME.")
