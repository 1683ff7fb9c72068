"""The results of `correlate`, `tree` and `cluster`."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from relmine.analysis.tree.nodes import Node, Tree
from relmine.arrays import Floats
from relmine.options.analysis import TreeOptions
from relmine.options.output import OutputOptions
from relmine.output.analysis import cluster_lines, tree_lines
from relmine.output.findings import wrapped
from relmine.output.formats import info_json
from relmine.results.base import Prose, Result
from relmine.wording import counted, listed


class Correlations(Result):
    noun = "pair"

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        if "keep" not in self.info:
            yield from super().lines(rows, width)
            return
        yield from wrapped(f"Keep {listed(self.info.keep, most=len(self.info.keep))}.", width)
        for row in self:
            yield from wrapped(f"Drop {row['b']}: {row['a']} covers it (r = {row['r']:.3f}).", width)

    def _chart(self) -> tuple[Any, str, str]:
        from relmine.charts import analysis

        pairs = list(self)
        if "columns" not in self.info:
            shown = pairs if len(pairs) <= 40 else pairs[:20] + pairs[-20:]
            return (
                analysis.pair_bars(shown),
                "Products that attract and repel each other",
                f"In {counted(self.info.baskets, 'basket')}.",
            )
        cut = f" The {analysis.MOST_COLUMNS} most correlated columns." * (
            len(self.info.columns) > analysis.MOST_COLUMNS
        )
        return (
            analysis.matrix(pairs, self.info.columns),
            f"{self.info.method.title()} correlation",
            f"Over {counted(self.info.rows, 'row')}.{cut}",
        )


class FittedTree(Prose):
    noun = "rule"

    @property
    def tree(self) -> Tree:
        return Tree.of(self.info.tree)

    @property
    def outline(self) -> dict[str, Any]:
        """The nodes, each with the condition that leads to it in words."""

        def described(node: Node, condition: str) -> dict[str, Any]:
            children = [described(child, node.condition(n)) for n, child in enumerate(node.children)]
            return vars(node) | {"condition": condition, "children": children}

        return described(self.tree.root, "")

    def predict(self, source: Any, **options: Any) -> list[str | float]:
        """For each row of a table or file."""
        return self.tree.predict(source, **options)

    def save(self, path: str | PathLike[str]) -> None:
        """As JSON, for `relmine.load_tree` and `tree --apply`."""
        self.write_files(TreeOptions(save=path), OutputOptions())

    def _saved(self, path: Path) -> bytes:
        return info_json(self.info.tree).encode()

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return tree_lines(self.outline, list(self), self.info, width)

    def _chart(self) -> tuple[Any, str, str]:
        from relmine.charts import analysis

        meaning = (
            "its class, with the share of its rows that have it"
            if "classes" in self.info
            else "the mean of its rows"
        )
        return (
            analysis.tree(self.outline),
            f"What predicts {self.info.target}",
            f"Read from left to right. A leaf gives {meaning}.",
        )


class Clusters(Prose):
    linkage: Floats | None = None
    """SciPy's matrix, for a hierarchy."""
    points: Floats | None = None
    """The rows as they were clustered."""

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return cluster_lines(self.info, width)

    def _chart(self) -> tuple[Any, str, str]:
        from relmine.charts import analysis, style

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
