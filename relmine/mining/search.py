"""A search runs Apriori on a counter, for all items or within the baskets that hold a given one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from relmine.arrays import Flags, Ints, distinct
from relmine.mining.apriori import Admits, Limits, apriori
from relmine.mining.budget import Budget
from relmine.mining.conditional import ConditionalCounter
from relmine.mining.counter import Counter
from relmine.mining.hierarchy import Hierarchy
from relmine.mining.lattice import PAD, Lattice, Nodes
from relmine.mining.trace import Trace
from relmine.observer import Observer


@dataclass
class Search:
    """`wanted` marks the items to mine, and `levels` has the trace of the latest lattice."""

    counter: Counter
    memory: int
    observer: Observer
    wanted: Flags
    hierarchy: Hierarchy | None
    label: Callable[[int], str]
    levels: list[dict[str, int]] = field(default_factory=list)

    def lattice(
        self,
        min_count: int,
        max_length: int | None,
        *,
        wanted: Flags | None = None,
        given: int | None = None,
        admits: Admits | None = None,
        for_rules: bool = False,
        show_trace: bool = False,
    ) -> Lattice:
        """Return the frequent itemsets. With a `given` item, only the baskets that hold it are counted."""
        wanted = self.wanted if wanted is None else wanted
        counter = self.counter
        census = counter.census
        if self.hierarchy:
            admits = self.hierarchy.admits
        if given is not None:
            every = np.arange(len(wanted))
            wanted = wanted & (every != given)
            if self.hierarchy:
                wanted &= ~self.hierarchy.related(given, every)
            counter = ConditionalCounter(counter, given, wanted & (census.counts >= min_count))
        trace = Trace(counter, self.label, min_count, self.observer, show_trace)
        limits = Limits(min(min_count, census.total + 1), max_length, Budget(self.memory, for_rules), admits)
        self.levels = trace.levels
        return apriori(counter, wanted, limits, trace)

    def lattice_of(self, parts: Iterable[Ints]) -> Lattice:
        """Count these padded rows and their prefixes, and return them as a lattice."""
        lattice = Lattice(self.counter.census.total, len(self.wanted))
        # As an unsigned number, PAD sorts last.
        rows = [np.sort(part.astype(np.int32).view(np.uint32), axis=1).view(np.int32) for part in parts]
        growing = [(part, np.zeros(len(part), np.int64)) for part in rows]
        while growing := _longer_than(growing, lattice.depth):
            keys = [nodes * lattice.item_count + part[:, lattice.depth] for part, nodes in growing]
            found = distinct(np.concatenate(keys))
            growing = [
                (part, len(lattice) + np.searchsorted(found, own))
                for (part, _), own in zip(growing, keys, strict=True)
            ]
            parent, item = np.divmod(found, lattice.item_count)
            itemsets = np.column_stack([lattice.itemsets(parent), item]).astype(np.int32)
            lattice.add_level([Nodes(parent, item, self.counter.count(itemsets).totals())])
        return lattice


def _longer_than(growing: list[tuple[Ints, Ints]], length: int) -> list[tuple[Ints, Ints]]:
    """Keep the rows, and the nodes of their prefixes, that have more than this many items."""
    longer = []
    for part, nodes in growing:
        if part.shape[1] > length and (goes_on := part[:, length] != PAD).any():
            longer.append((part[goes_on], nodes[goes_on]))
    return longer
