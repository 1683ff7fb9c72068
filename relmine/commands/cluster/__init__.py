"""The `cluster` command."""

from dataclasses import dataclass

from relmine.errors import InputError
from relmine.options import checks
from relmine.options.analysis import FeatureOptions
from relmine.options.checks import one_of
from relmine.options.declare import option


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
