"""This is the result of `tree`."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from relmine.commands.tree import TreeOptions
from relmine.commands.tree.nodes import Node, Tree
from relmine.commands.tree.text import tree_lines
from relmine.deferred import deferred
from relmine.output.result import Prose, Titled
from relmine.output.text import info_json

charts = deferred("relmine.commands.tree.charts")


class FittedTree(Prose):
    """Each row is a leaf of a decision tree, with its `conditions` and its `prediction`."""

    noun = "rule"

    @property
    def tree(self) -> Tree:
        return Tree.of(self.info.tree)

    @property
    def outline(self) -> dict[str, Any]:
        """These are the nodes as nested dicts, each with the condition that leads to it in words."""
        tree = self.tree

        def described(node: Node, condition: str) -> dict[str, Any]:
            children = [
                described(child, node.condition(n, bool(tree.per))) for n, child in enumerate(node.children)
            ]
            return vars(node) | {"condition": condition, "children": children, "ranks": bool(tree.item)}

        return described(tree.root, "")

    def predict(self, source: Any, **options: Any) -> list[str | float]:
        """Return a prediction for each row of a table or file. The options are those of `Tree.predict`."""
        return self.tree.predict(source, **options)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the tree as JSON, for `relmine.load_tree` and the `apply` option."""
        self.write_files(TreeOptions(save=path))

    def _saved(self, path: Path) -> bytes:
        return info_json(self.info.tree).encode()

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return tree_lines(self.outline, list(self), self.info, width)

    def _chart(self) -> Titled:

        meaning = (
            "its class, with the share of its rows that have it"
            if "classes" in self.info
            else "the mean of its rows"
        )
        if self.tree.item:
            meaning = "the share of its rows that buy"
        return Titled(
            charts.tree(self.outline),
            f"What predicts {self.info.target}",
            f"Read from left to right. A leaf gives {meaning}.",
        )
