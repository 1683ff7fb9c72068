"""This is the result of `cluster`."""

from collections.abc import Iterator

import pyarrow as pa

from relmine.arrays import Floats
from relmine.commands.cluster.text import cluster_lines
from relmine.deferred import deferred
from relmine.output.result import Info, Prose, Titled
from relmine.wording import counted

charts = deferred("relmine.commands.cluster.charts")
style = deferred("relmine.output.style")


class Clusters(Prose):
    """Each row is a case with its `cluster`. `info.clusters` describes the clusters."""

    linkage: Floats | None = None
    """A hierarchy has SciPy's linkage matrix here."""
    points: Floats | None = None
    """These are the rows' coordinates as they were clustered."""

    def __init__(self, table: pa.Table, info: Info) -> None:
        super().__init__(table, info)
        # Sorting moves the rows but not their points.
        self._as_clustered = table

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return cluster_lines(self.info, width)

    def _chart(self) -> Titled:

        drawn = [charts.dendrogram(self.info.dendrogram, self.info.cut)] if "dendrogram" in self.info else []
        if self.points is not None and len(self.points) == len(self):
            scale = (
                "" if self.info.settings.get("no_scale") or len(self.info.columns) > 2 else ", standardized"
            )
            drawn.append(
                charts.cluster_scatter(
                    self.points,
                    self._as_clustered["cluster"].to_numpy(),
                    [name + scale for name in self.info.columns],
                )
            )
        return Titled(
            style.stacked(drawn),
            counted(self.info.k, "cluster"),
            f"Of {counted(self.info.rows, 'row')}, by {self.info.method}.",
        )
