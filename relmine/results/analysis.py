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
from relmine.wording import listed


class Correlations(Result):
    noun = "pair"

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        if "keep" not in self.info:
            yield from super().lines(rows, width)
            return
        yield from wrapped(f"Keep {listed(self.info.keep, most=len(self.info.keep))}.", width)
        for row in self:
            yield from wrapped(f"Drop {row['b']}: {row['a']} covers it (r = {row['r']:.3f}).", width)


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


class Clusters(Prose):
    linkage: Floats | None = None
    """SciPy's matrix, for a hierarchy."""
    points: Floats
    """The rows as they were clustered."""

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return cluster_lines(self.info, width)
