"""A tree grows depth first, and each subtree is pruned as soon as it is complete."""

import math
from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints, offsets_of
from relmine.commands.tree import TreeOptions, kernels
from relmine.commands.tree.binning import Binned
from relmine.commands.tree.nodes import Node
from relmine.commands.tree.target import Target

MOST_DEPTH = 100


class Grown(NamedTuple):
    node: Node
    cell: Floats
    cost: float
    """The cost is the leaves' loss plus a price for each leaf."""
    length: float
    """This is the description length of the targets and of the splits."""


class Grower:
    """A subtree stays if it pays for its leaves in errors, and for its splits in description length.

    The first keeps the tree of a million rows readable. The second keeps noise out, and is eased below a hundred
    rows, where a table is a set of examples rather than a sample.
    """

    def __init__(
        self, binned: Binned, target: Target, options: TreeOptions, allowed: Flags, offered: int
    ) -> None:
        """Only the `allowed` features are split on. They were picked from as many as `offered`."""
        self._allowed = allowed
        self._offered = offered
        self._binned = binned
        self._target = target
        self._options = options
        rows = len(target.values)
        self._prunes = options.prune != "none"
        self._leaf_price = target.leaf_price() if self._prunes else 0.0
        self._split_price = min(1.0, rows / 100) if self._prunes else 0.0
        self._least = 2 if self._prunes and (rows > 100 or not target.classes) else 1
        self._rare = max(1, min(30, rows // 100)) if self._prunes else 1
        if target.ranks:
            # A probability needs more rows than a prediction does.
            self._least = max(self._least, self._rare)
        self._is_ratio = options.criterion == "gain_ratio" and bool(target.classes)
        self._is_number = np.array([feature.is_number for feature in binned.features])
        by_classes = kernels.GINI if options.criterion == "gini" else kernels.ENTROPY
        self._criterion = by_classes if target.classes else kernels.VARIANCE
        counts = np.arange(rows + 1.0)
        self._x_log_x = counts * np.log(np.maximum(counts, 1))
        steps = 200 * binned.cells.size
        self._fill = kernels.fill.sized(steps)
        self._partition = kernels.partition.sized(steps)
        self._best_splits = kernels.best_splits.sized(steps)
        self.stopped = False

    def grow(self, rows: Ints) -> Node:
        return self._grow(rows, self._histogram(rows), self._options.max_depth or MOST_DEPTH).node

    def gains(self, rows: Ints) -> dict[str, float]:
        """Return the gain of each feature's best split of these rows, by the chosen criterion. Entropy is in bits."""
        splits = self._splits(self._histogram(rows))
        units = {kernels.ENTROPY: 1 / math.log(2), kernels.GINI: 1, kernels.VARIANCE: self._target.scale**2}
        gains = splits[:, kernels.GAIN] * units[self._criterion] / len(rows)
        if self._is_ratio:
            gains = self._paid_gains(splits) / np.maximum(splits[:, kernels.SPLIT_ENTROPY], 1e-9)
        return {
            self._binned.features[n].name: max(float(gains[n]), 0.0)
            for n in np.argsort(-gains, kind="stable")
            if self._allowed[n]
        }

    def _grow(self, rows: Ints, histogram: Floats, depth: int) -> Grown:
        binned = self._binned
        target = self._target
        leaf = self._leaf(histogram[: binned.starts[1]].sum(axis=0))
        if not self._may_split(leaf, depth):
            return leaf
        splits = self._splits(histogram)
        feature = self._choose(splits)
        if feature is None:
            return leaf
        own = histogram[binned.starts[feature] : binned.starts[feature + 1]]
        split = splits[feature]
        node, child_of, values = self._split(leaf.node, feature, split, target.size(own))
        cells = np.zeros((len(values), target.width))
        np.add.at(cells, child_of, own)
        children = self._children(rows, histogram, feature, child_of, cells, depth - 1)
        for child, leading in zip(children, values, strict=True):
            child.node.values = leading
        thresholds = max(split[kernels.CHOICES], 1) if self._is_number[feature] else 1
        ways = math.log(self._offered * thresholds)
        price = self._split_price * (ways + (len(children) - 1) * (target.width - 1))
        length = price + sum(child.length for child in children)
        children = children if target.ranks else self._merged(children)
        cost = sum(child.cost for child in children)
        if len(children) == 1 or (self._prunes and (cost >= leaf.cost or length >= leaf.length)):
            return leaf
        node.children = [child.node for child in children]
        if node.threshold is None:
            node.fallback = max(range(len(children)), key=lambda n: node.children[n].count)
        return Grown(node, leaf.cell, cost, length)

    def _leaf(self, cell: Floats) -> Grown:
        cost = self._target.loss(cell) + self._leaf_price
        return Grown(self._target.leaf(cell), cell, cost, self._target.description_length(cell))

    def _may_split(self, leaf: Grown, depth: int) -> bool:
        """Tell whether a split could pay for its extra leaf, given that it cannot save more errors than there are."""
        return depth > 0 and leaf.cost > 2 * self._leaf_price + 1e-9 and not self.stopped

    def _paid_gains(self, splits: Floats) -> Floats:
        """Return the gains, less what C4.5 charges a numeric threshold for being the best of many."""
        return splits[:, kernels.GAIN] - self._is_number * np.log(np.maximum(splits[:, kernels.CHOICES], 1))

    def _choose(self, splits: Floats) -> int | None:
        gains = splits[:, kernels.GAIN]
        if self._is_ratio:
            # Only a gain above the average counts, so that a tiny one cannot win by a tinier divisor.
            gains = self._paid_gains(splits)
            useful = gains > 1e-9
            if useful.any():
                ratios = gains / np.maximum(splits[:, kernels.SPLIT_ENTROPY], 1e-9)
                return int(np.where(gains >= gains[useful].mean() - 1e-9, ratios, 0).argmax())
            gains = splits[:, kernels.GAIN] if self._split_price < 1 else np.zeros(len(splits))
        best = int(gains.round(9).argmax())
        if gains[best] > 1e-9:
            return best
        # Two features can decide together what neither decides alone; pruning undoes it if they do not.
        divides = np.flatnonzero(~self._is_number & (splits[:, kernels.CHOICES] > 0))
        return int(divides[0]) if len(divides) and self._split_price < 1 else None

    def _split(
        self, leaf: Node, feature: int, split: Floats, sizes: Floats
    ) -> tuple[Node, Ints, list[list[str | None]]]:
        """Return the split node without its children, each bin's child, and the values that lead to each child."""
        source = self._binned.features[feature]
        node = Node(
            leaf.prediction, leaf.count, leaf.confidence, probability=leaf.probability, feature=source.name
        )
        if not source.is_number:
            names = [*source.categories[1], None]
            stands = sizes >= min(self._rare, sizes.max())
            child_of = np.cumsum(stands) - 1
            child_of[~stands] = child_of[sizes.argmax()]
            values: list[list[str | None]] = [[] for _ in range(stands.sum())]
            for n in np.flatnonzero(sizes):
                values[child_of[n]].append(names[n])
            return node, child_of, values
        last_left = int(split[kernels.LAST_LEFT])
        node.threshold = self._binned.threshold(feature, last_left, int(split[kernels.FIRST_RIGHT]))
        node.fallback = int(split[kernels.MISSING_GOES_RIGHT])
        child_of = (np.arange(len(sizes)) > last_left).astype(np.int64)
        child_of[-1] = node.fallback
        return node, child_of, [[None] if sizes[-1] and n == node.fallback else [] for n in range(2)]

    def _children(
        self, rows: Ints, histogram: Floats, feature: int, child_of: Ints, cells: Floats, depth: int
    ) -> list[Grown]:
        """Grow a split's children. The largest comes last, since its histogram is what the others leave of the parent's."""
        children = [self._leaf(cell) for cell in cells]
        growing = [self._may_split(child, depth) for child in children]
        if not any(growing):
            return children
        offsets = offsets_of(np.array([child.node.count for child in children]))
        sorted_rows = np.empty_like(rows)
        largest = int(np.diff(offsets).argmax())
        self._partition(self._binned.cells, feature, child_of, rows, offsets[:-1].copy(), sorted_rows)
        for n in sorted(range(len(children)), key=lambda n: n == largest):
            own_rows = sorted_rows[offsets[n] : offsets[n + 1]]
            own = histogram
            if n != largest and (growing[n] or growing[largest]):
                own = self._histogram(own_rows)
                histogram -= own
            if growing[n]:
                children[n] = self._grow(own_rows, own, depth)
        return children

    def _merged(self, children: list[Grown]) -> list[Grown]:
        """Merge the sibling leaves that make the same prediction."""
        merged: dict[object, Grown] = {}
        for position, child in enumerate(children):
            key = position if child.node.children else (child.node.prediction,)
            if key in merged:
                values = merged[key].node.values + child.node.values
                child = self._leaf(merged[key].cell + child.cell)
                child.node.values = values
            merged[key] = child
        return list(merged.values())

    def _histogram(self, rows: Ints) -> Floats:
        binned = self._binned
        target = self._target
        histogram = np.zeros((binned.starts[-1], target.width))
        self._fill(binned.cells, binned.starts, target.values, not target.classes, rows, histogram)
        return histogram

    def _splits(self, histogram: Floats) -> Floats:
        out = np.empty((len(self._is_number), 6))
        self._best_splits(
            histogram,
            self._binned.starts,
            self._is_number,
            self._criterion,
            self._least,
            self._rare,
            self._x_log_x,
            out,
        )
        out[~self._allowed] = 0
        return out
