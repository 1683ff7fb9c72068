"""These are the options of `cluster`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from annotated_types import Interval

from relmine.caller import setting, settings
from relmine.commands import Command
from relmine.commands.featured import FeatureOptions
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.options.declare import option
from relmine.options.types import CountOrZero, NotNegative

if TYPE_CHECKING:
    from relmine.commands.cluster import computation
else:
    computation = deferred("relmine.commands.cluster.computation")


@dataclass(frozen=True, kw_only=True)
class ClusterOptions(FeatureOptions):
    """Find kinds of customers, baskets or rows."""

    method: Literal["kmeans", "single", "complete", "average", "ward", "divisive"] = option(
        "kmeans", "METHOD", "kmeans, single, complete, average, ward or divisive."
    )
    k: Annotated[int, Interval(ge=1, le=1000)] | None = option(
        None, "N", "How many clusters. [default: by stability or silhouette]", short="-k"
    )
    height: NotNegative | None = option(None, "H", "Cut a hierarchy at this height.")
    no_scale: bool = option(False, "", "Use the features as they are, not standardized.")
    sample: Annotated[int, Interval(ge=2)] | None = option(
        None, "N", "Cluster this many rows, and assign the rest to the nearest."
    )
    seed: CountOrZero = option(0, "S", "The same seed gives the same clusters.")

    def check_together(self) -> None:
        super().check_together()
        if self.height is not None and (self.k or self.method == "kmeans"):
            raise InputError(
                f"{setting('height')} cuts a hierarchy, in place of {setting('k')}. "
                f"Give it alone, with {settings(method='ward')} or the like."
            )


cluster = Command(ClusterOptions, lambda: computation.cluster)
