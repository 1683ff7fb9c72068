"""Options of `correlate`, `tree` and `cluster`."""

from collections.abc import Sequence
from dataclasses import dataclass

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
