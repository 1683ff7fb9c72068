"""Apriori's join and prune steps serve the counters that must be told which candidates to count."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Ints, concatenated_ranges
from relmine.mining.counter import Counter, Extension, TooMany
from relmine.mining.lattice import PAD, Lattice, Nodes
from relmine.mining.threads import weighted_ranges

_BATCH = 1_000_000


class Candidates(NamedTuple):
    parent: Ints
    item: Ints
    lacking: Ints
    """Dropping the item at this position leaves an infrequent subset. It is PAD if every subset is frequent."""

    @property
    def survive(self) -> Flags:
        survive: Flags = self.lacking == PAD
        return survive

    def itemsets(self, lattice: Lattice) -> Ints:
        return np.column_stack([lattice.itemsets(self.parent), self.item])


def candidates(lattice: Lattice) -> Iterator[Candidates]:
    """Yield, in batches, the joins of each top-level itemset with each of its later siblings."""
    top = lattice.level(lattice.depth)
    nodes = np.arange(top.start, top.stop, dtype=np.int32)
    later = lattice.first_child[lattice.parent[top] + 1] - nodes - 1
    for start, stop in weighted_ranges(later, 1 + lattice.joins // _BATCH):
        parent = np.repeat(nodes[start:stop], later[start:stop])
        item = lattice.item[concatenated_ranges(nodes[start:stop] + 1, later[start:stop])]
        lacking = np.full(len(parent), PAD)
        for position, subsets in enumerate(lattice.links(lattice.depth).T[:-1]):
            lacking[lattice.child(subsets[parent - top.start], item) == PAD] = position
        yield Candidates(parent, item, lacking)


def extend_by_counting(counter: Counter, lattice: Lattice, min_count: int, room: int) -> Extension:
    """Find the next level as the textbook does: join, prune, and count the candidates that are left."""
    frequent = []
    pruned = 0
    for batch in candidates(lattice):
        kept = Candidates(*(column[batch.survive] for column in batch))
        counts = counter.count(kept.itemsets(lattice)).totals()
        frequent.append(Nodes(kept.parent, kept.item, counts).where(counts >= min_count))
        pruned += len(batch.parent) - len(kept.parent)
        if sum(len(part.parent) for part in frequent) > room:
            raise TooMany
    return Extension(frequent, pruned)
