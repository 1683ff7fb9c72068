"""The result of `tree`."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from relmine.commands.tree import TreeOptions
from relmine.commands.tree.nodes import Node, Tree
from relmine.commands.tree.text import tree_lines
from relmine.options.output import OutputOptions
from relmine.output.formats import info_json
from relmine.output.result import Prose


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
        from relmine.commands.tree import charts as analysis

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
