"""The target is the class or number that a tree predicts. It also says what a leaf costs."""

import math
from dataclasses import dataclass, replace

import numpy as np

from relmine.arrays import Floats
from relmine.commands.tree.nodes import Node
from relmine.errors import InputError
from relmine.features.features import Feature

_MOST_CLASSES = 200


@dataclass(frozen=True)
class Target:
    name: str
    values: Floats
    """Each row has its class's index here, or else its number less `centre`, in units of `scale`."""
    classes: list[str]
    """A numeric target has no classes."""
    weights: Floats
    """A class's weight is the cost of getting one of its rows wrong."""
    centre: float = 0.0
    scale: float = 1.0
    event: str | None = None
    """Of two classes, the leaves give the probability of this one."""
    ranks: bool = False
    """Such a target's tree is grown to tell the likelier rows from the rest, even where both get one prediction."""

    @classmethod
    def of(cls, feature: Feature, ranked_by: str | None = None) -> "Target":
        """Make a target of a feature. A number with only two values, such as 0 and 1, is treated as a class.

        `ranked_by` names a class whose probability matters more than the prediction.
        """
        if feature.is_number:
            numbers = feature.numbers
            if ((numbers != numbers.min()) & (numbers != numbers.max())).any():
                centre = float(numbers.mean())
                scale = float(numbers.std())
                return cls(feature.name, (numbers - centre) / scale, [], np.empty(0), centre, scale)
        codes, classes = feature.as_categories().categories
        if len(classes) > _MOST_CLASSES:
            raise InputError(
                f"{feature.name} has {len(classes):,} values; a tree predicts up to {_MOST_CLASSES} classes."
            )
        rarer = classes[int(2 * codes.sum() <= len(codes))] if len(classes) == 2 else None
        weights = np.ones(len(classes))
        return cls(
            feature.name,
            codes.astype(float),
            classes,
            weights,
            event=ranked_by or rarer,
            ranks=bool(ranked_by),
        )

    @property
    def width(self) -> int:
        return len(self.classes) or 3

    def balanced(self) -> "Target":
        """Return the target with weights by which every class counts equally, however rare it is."""
        return replace(
            self, weights=len(self.values) / (self.width * np.bincount(self.values.astype(int)).astype(float))
        )

    def size(self, cells: Floats) -> Floats:
        return cells.sum(axis=-1) if self.classes else cells[..., 0]

    def leaf(self, cell: Floats) -> Node:
        count = int(self.size(cell))
        if not self.classes:
            return Node(float(f"{self.centre + self.scale * cell[1] / count:.12g}"), count, None)
        best = int((cell * self.weights).argmax())
        shares = dict(zip(self.classes, (cell / count).tolist(), strict=True))
        probability = None if self.event is None else shares.get(self.event, 0.0)
        return Node(self.classes[best], count, shares[self.classes[best]], probability=probability)

    def leaf_price(self) -> float:
        """Return how much loss a leaf has to save."""
        rows = len(self.values)
        if self.ranks:
            return 0.004 * self.description_length(np.bincount(self.values.astype(int)).astype(float))
        return 0.03 * math.sqrt(rows) if self.classes else 0.002 * rows

    def loss(self, cell: Floats) -> float:
        """Return a leaf's weighted number of errors, its log loss if the tree ranks, or a number's squared error."""
        if self.ranks:
            return self.description_length(cell)
        if not self.classes:
            return max(float(cell[2] - cell[1] ** 2 / cell[0]), 0.0)
        weighted = (cell * self.weights).tolist()
        return float(sum(weighted) - max(weighted))

    def description_length(self, cell: Floats) -> float:
        """Return how many nats it takes to encode the targets of a leaf's rows."""
        if not self.classes:
            # The floor keeps a leaf of two equal numbers from looking infinitely good.
            return float(cell[0] / 2 * math.log((self.loss(cell) + 0.1) / cell[0] + 1e-4))
        counts = cell.tolist()
        total = sum(counts)
        return float(sum(count * math.log(total / count) for count in counts if count))
