"""The `correlate` command."""

from dataclasses import dataclass

from relmine.options import checks
from relmine.options.analysis import FeatureOptions
from relmine.options.checks import one_of
from relmine.options.declare import option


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
