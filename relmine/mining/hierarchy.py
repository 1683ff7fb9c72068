"""An item and its own ancestor are kept out of one itemset, where they would only say that milk is dairy."""

import numpy as np

from relmine.arrays import Flags, Ints
from relmine.mining.lattice import PAD, Lattice, Nodes


class Hierarchy:
    def __init__(self, parent: Ints) -> None:
        """`parent` gives each item's parent, or PAD for an item that has none."""
        self._ancestors: list[Ints] = []
        above = parent
        while (above != PAD).any():
            self._ancestors.append(above)
            above = np.append(parent, PAD)[above]

    def related(self, first: Ints | int, second: Ints) -> Flags:
        related = np.zeros(len(second), bool)
        for ancestor in self._ancestors:
            related |= (ancestor[first] == second) | (ancestor[second] == first)
        return related

    def admits(self, lattice: Lattice, nodes: Nodes) -> Flags:
        """Flag the nodes whose last two items are unrelated. Their other pairs were tested on earlier levels."""
        if lattice.depth == 0:
            return np.ones(len(nodes.item), bool)
        return ~self.related(lattice.item[nodes.parent], nodes.item)
