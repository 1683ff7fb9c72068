"""A claim is a rule that is put to the test."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from relmine.arrays import Ints
from relmine.mining.lattice import PAD

# A finding needs this many baskets, and this adjusted lift.
LEAST_BASKETS = 10
LEAST_LIFT = 1.2


class Claims(NamedTuple):
    """Each side is a matrix of padded rows of conditions, and `baskets` hold both sides."""

    left: Ints
    right: Ints
    baskets: Ints

    @classmethod
    def joined(cls, parts: Iterable["Claims"]) -> "Claims":
        lefts, rights, baskets = zip(*parts, strict=True)
        return cls(stacked(lefts), stacked(rights), np.concatenate(baskets).astype(np.int64))

    def where(self, chosen: Ints | slice) -> "Claims":
        return Claims(self.left[chosen], self.right[chosen], self.baskets[chosen])

    @property
    def items(self) -> Ints:
        return np.hstack([self.left, self.right])


def stacked(matrices: Iterable[Ints]) -> Ints:
    """Stack matrices of padded rows, padding the narrower ones on the left."""
    matrices = list(matrices)
    width = max(1, *(each.shape[1] for each in matrices))
    padded = [np.pad(each, ((0, 0), (width - each.shape[1], 0)), constant_values=PAD) for each in matrices]
    return np.vstack(padded).astype(np.int32)
