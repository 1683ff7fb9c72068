"""These are the options of `correlate`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from annotated_types import Interval

from relmine.commands import Command
from relmine.commands.featured import FeatureOptions
from relmine.deferred import deferred
from relmine.options.declare import option
from relmine.options.types import CountOrZero

if TYPE_CHECKING:
    from relmine.commands.correlate import computation
else:
    computation = deferred("relmine.commands.correlate.computation")


@dataclass(frozen=True, kw_only=True)
class CorrelateOptions(FeatureOptions):
    """Find which columns, or which products, move together."""

    method: Literal["pearson", "spearman"] = option("pearson", "METHOD", "pearson or spearman.")
    items: bool = option(False, "", "Correlate products, allowing for basket size.")
    drop_redundant: Annotated[float, Interval(ge=0, le=1)] | None = option(
        None, "R", "List the columns to keep, so that no two correlate this strongly."
    )
    top: CountOrZero | None = option(
        None,
        "N",
        "Keep this many of the strongest pairs; 0 gives all. Of products, so many of each sign. [default: 10]",
    )

    @property
    def works_on_baskets(self) -> bool:
        return bool(self.per or self.items)


correlate = Command(CorrelateOptions, lambda: computation.correlate)
