"""A tree is plain data, which predicts and can be saved."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np

from relmine.arrays import Flags, Ints
from relmine.caller import setting, settings
from relmine.commands.featured import FeatureOptions, feature_table
from relmine.errors import InputError
from relmine.features.bought import PREFIX
from relmine.features.built import Wanted
from relmine.features.features import Feature, FeatureTable, feature_of
from relmine.infer.bins import spelled
from relmine.infer.spelling import fold
from relmine.observer import Observer
from relmine.options.source import ConnectOptions
from relmine.options.types import user_path
from relmine.snapshot import Snapshot
from relmine.sources.catalog import Kind
from relmine.sources.locate import locate
from relmine.wording import listed

FORMAT = 2


@dataclass
class Node:
    prediction: str | float
    count: int
    confidence: float | None
    """This share of its training rows have the predicted class."""
    values: list[str | None] = field(default_factory=list)
    """These categories lead here from the parent. None stands for a missing value."""
    feature: str | None = None
    threshold: float | None = None
    """A number up to this goes to the first child, and a larger one to the second."""
    fallback: int = 0
    """A missing number goes to this child, as does a category that no child lists."""
    children: list["Node"] = field(default_factory=list)
    probability: float | None = None
    """This share of its training rows have the tree's `event`."""

    def condition(self, child: int, of_shop: bool) -> str:
        """Return in words the condition that leads to a child. In a shop's rows, `bought_…` counts purchases."""
        if self.threshold is not None and of_shop and str(self.feature).startswith(PREFIX):
            product = str(self.feature).removeprefix(PREFIX)
            if self.threshold < 1:
                return f"{'bought' if child else 'did not buy'} {product}"
            times = int(self.threshold) + 1
            return (
                f"bought {product} {f'{times:,} times or more' if child else f'fewer than {times:,} times'}"
            )
        if self.threshold is not None:
            missing = " or missing" if None in self.children[child].values else ""
            return f"{self.feature} {'>' if child else '≤'} {spelled(self.threshold)}{missing}"
        own = self.children[child].values
        others = [value for sibling in self.children for value in sibling.values if value not in own]
        is_the_rest = child == self.fallback and len(own) > max(len(others), 3)
        values = ("missing" if value is None else value for value in (others if is_the_rest else own))
        return f"{self.feature} {'is not' if is_the_rest else '='} {listed(values, 'or', most=10**6)}"

    def leaves(self) -> Iterator[tuple["Node", list[tuple["Node", int]]]]:
        """Yield each leaf with the (parent, child's position) steps that lead to it."""
        stack: list[tuple[Node, list[tuple[Node, int]]]] = [(self, [])]
        while stack:
            node, path = stack.pop()
            if not node.children:
                yield node, path
            stack += [(child, [*path, (node, n)]) for n, child in reversed(list(enumerate(node.children)))]


@dataclass
class Tree:
    """A fitted decision tree predicts `target` from the columns in `features`."""

    target: str
    root: Node
    event: str | None = None
    """A tree of two classes gives the probability of this one."""
    item: str | None = None
    """The tree predicts who buys this item, whose lines must feed no feature of the rows that it scores."""
    level: str | None = None
    """The products of its `bought_…` features are values of this column."""
    per: str | None = None
    """A tree that was grown on customers or baskets says which."""

    def __repr__(self) -> str:
        return f"<relmine tree for {self.target} with {sum(1 for _ in self.root.leaves())} leaves>"

    @property
    def features(self) -> list[str]:
        return list(
            dict.fromkeys(str(parent.feature) for _, path in self.root.leaves() for parent, _ in path)
        )

    def predict(
        self, source: Any, *, probability: bool = False, per: str | None = None, **options: Any
    ) -> list[str | float]:
        """Return a prediction for each row of a table or file, or with `probability` the chance of `event`.

        With `per`, the source is a shop, and the rows are its customers or baskets in the order of their keys. The
        other options are those of `connect`, such as `table`.
        """
        if probability and self.event is None:
            raise InputError(
                "only a tree of two classes has probabilities, and none that relmine 0.1.0 saved."
            )
        with Snapshot.opened(locate(source), ConnectOptions.of(options), Observer()) as snapshot:
            table = self.rows_of(snapshot, FeatureOptions.of({"per": per}))
            return list(self.apply(table, probability=probability).tolist())

    def rows_of(self, snapshot: Snapshot, options: FeatureOptions, item: str | None = None) -> FeatureTable:
        """Return the rows to score, with their features made as those of the training rows were."""
        if self.per and options.per and options.per != self.per:
            raise InputError(f"the tree was grown on {self.per}s, so it needs {settings(per=self.per)}.")
        wanted = Wanted(item or self.item, level=self.level, is_scored=not item)
        table = feature_table(snapshot, replace(options, columns=self.features), (), wanted)
        if table.bought and self.level and not table.bought.has_any(self.features):
            raise InputError(
                f"this data has none of the tree's products. They are values of {self.level}, which {setting('item')} can name."
            )
        return table

    def apply(self, table: FeatureTable, rows: Ints | None = None, probability: bool = False) -> Ints:
        """Return the predictions or the probabilities for these rows, or for all."""
        features = {name: table.find(name, "the tree") for name in self.features}
        rows = np.arange(len(table)) if rows is None else rows
        is_text = isinstance(self.root.prediction, str) and not probability
        predictions = np.empty(len(table), object if is_text else float)
        stack = [(self.root, rows)]
        while stack:
            node, own = stack.pop()
            if node.children:
                branch = _branches(node, features[str(node.feature)], own)
                stack += [(child, own[branch == n]) for n, child in enumerate(node.children)]
            else:
                predictions[own] = node.probability if probability else node.prediction
        return predictions[rows]

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    @classmethod
    def of(cls, saved: Mapping[str, Any]) -> "Tree":
        def node(own: Mapping[str, Any]) -> Node:
            made = Node(**{**own, "children": list(map(node, own["children"]))})
            is_split = made.threshold is None or (
                len(made.children) == 2 and float(made.threshold) == made.threshold
            )
            if made.children and not (
                is_split and made.fallback in range(len(made.children)) and made.feature
            ):
                raise ValueError
            return made

        return cls(saved["target"], node(saved["root"]), *map(saved.get, ("event", "item", "level", "per")))


def load_tree(path: str | PathLike[str]) -> Tree:
    """Read the tree that `tree` saved in this JSON file."""
    try:
        saved = json.loads(user_path(path).read_bytes())
        if saved["format"] <= FORMAT:
            return Tree.of(saved)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InputError(f"{path} is not a tree that relmine saved.") from None
    raise InputError(f"{path} was saved by a newer relmine. Upgrade to use it.")


def _branches(node: Node, feature: Feature, rows: Ints) -> Ints | Flags:
    if feature.values.null_count == len(feature.values):
        return np.full(
            len(rows),
            node.fallback if node.threshold is not None else _children_of(node).get(None, node.fallback),
        )
    if node.threshold is not None:
        if not (feature.is_number or feature.kind is Kind.BOOLEAN):
            raise InputError(f"the tree needs numbers in {feature.name}, which holds text.")
        # MySQL keeps true and false as 1 and 0.
        numbers = (
            feature if feature.is_number else feature_of("", feature.values.cast("bool"), True)
        ).numbers[rows]
        return ~(numbers <= node.threshold) if node.fallback else numbers > node.threshold
    codes, values = feature.as_categories().categories
    child_of = _children_of(node)
    folded = {
        fold(value): child
        for value, child in child_of.items()
        if value is not None and feature.typed_by_people
    }
    children = [child_of.get(value, folded.get(fold(value), node.fallback)) for value in values]
    return np.array([*children, child_of.get(None, node.fallback)], np.int16)[codes[rows]]


def _children_of(node: Node) -> dict[str | None, int]:
    return {value: n for n, child in enumerate(node.children) for value in child.values}
