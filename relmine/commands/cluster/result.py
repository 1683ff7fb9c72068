"""The result of `cluster`."""

from collections.abc import Iterator
from typing import Any

from relmine.arrays import Floats
from relmine.commands.cluster.text import cluster_lines
from relmine.output.result import Prose
from relmine.wording import counted


class Clusters(Prose):
    linkage: Floats | None = None
    """SciPy's matrix, for a hierarchy."""
    points: Floats | None = None
    """The rows as they were clustered."""

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return cluster_lines(self.info, width)

    def _chart(self) -> tuple[Any, str, str]:
        from relmine.commands.cluster import charts as analysis
        from relmine.output import style

        charts = (
            [analysis.dendrogram(self.info.dendrogram, self.info.cut)] if "dendrogram" in self.info else []
        )
        if self.points is not None and len(self.points) == len(self):
            scale = (
                "" if self.info.settings.get("no_scale") or len(self.info.columns) > 2 else ", standardized"
            )
            charts.append(
                analysis.cluster_scatter(
                    self.points,
                    self._table["cluster"].to_numpy(),
                    [name + scale for name in self.info.columns],
                )
            )
        return (
            style.stacked(charts),
            counted(self.info.k, "cluster"),
            f"Of {counted(self.info.rows, 'row')}, by {self.info.method}.",
        )
