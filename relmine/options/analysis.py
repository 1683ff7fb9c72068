"""Options of `correlate`, `tree` and `cluster`."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from relmine.errors import InputError
from relmine.options import checks
from relmine.options.checks import one_of
from relmine.options.declare import option
from relmine.options.mining import CommandOptions
from relmine.options.output import PlotOptions


@dataclass(frozen=True, kw_only=True)
class FeatureOptions(CommandOptions, PlotOptions):
    per: str | None = option(
        None, "ROW", one_of("customer", "basket"), "Build a row for each customer or basket."
    )
    columns: Sequence[str] = option(
        (), "COL", checks.text, "Use this column. [default: all but identifiers]", flag="--column", short="-c"
    )

    @property
    def works_on_baskets(self) -> bool:
        return any(getattr(self, name, None) for name in ("per", "items", "target_item"))


@dataclass(frozen=True, kw_only=True)
class CorrelateOptions(FeatureOptions):
    """Find which columns, or which products, move together."""

    method: str = option("pearson", "METHOD", one_of("pearson", "spearman"), "pearson or spearman.")
    items: bool = option(False, "", checks.switch, "Correlate products, allowing for basket size.")
    drop_redundant: float | None = option(
        None, "R", checks.between(0, 1), "List the columns to keep, so that no two correlate this strongly."
    )
    top: int | None = option(
        None,
        "N",
        checks.whole(0),
        "Keep the N strongest pairs; 0 gives all. With --items, N of each sign. [default: 10]",
    )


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


@dataclass(frozen=True, kw_only=True)
class ClusterOptions(FeatureOptions):
    """Find kinds of customers, baskets or rows."""

    method: str = option(
        "kmeans",
        "METHOD",
        one_of("kmeans", "single", "complete", "average", "ward", "divisive"),
        "kmeans, single, complete, average, ward or divisive.",
    )
    k: int | None = option(
        None,
        "N",
        checks.whole(1, 1000),
        "How many clusters. [default: by silhouette]",
        flag="--clusters",
        short="-k",
    )
    height: float | None = option(None, "H", checks.between(0), "Cut a hierarchy at this height.")
    no_scale: bool = option(False, "", checks.switch, "Use the features as they are, not standardized.")
    sample: int | None = option(
        None, "N", checks.whole(2), "Cluster N rows, and assign the rest to the nearest."
    )
    seed: int = option(0, "S", checks.whole(0), "The same seed gives the same clusters.")

    def check_together(self) -> None:
        if self.height is not None and (self.k or self.method == "kmeans"):
            raise InputError(
                "--height cuts a hierarchy, in place of -k. Give a --method such as ward, and no -k."
            )
