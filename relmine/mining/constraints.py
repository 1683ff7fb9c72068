"""Constraints say which itemsets are wanted, and allow the smallest search that finds them all."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relmine.arrays import Flags, Ints
from relmine.mining.condensed import closures, is_generator
from relmine.mining.lattice import PAD, Lattice
from relmine.mining.search import Search

# A search for each of this many items is still quicker than the full one.
_FEW_ITEMS = 20


@dataclass(frozen=True)
class Constraints:
    """An itemset needs one of the `included` items, if any are marked. `condensed` is closed, maximal or generators."""

    min_count: int
    max_count: int | None = None
    min_length: int | None = None
    max_length: int | None = None
    included: Flags | None = None
    condensed: str | None = None
    show_trace: bool = False

    def nodes_that_meet(self, lattice: Lattice) -> Flags | None:
        """Mark the nodes that meet the constraints, or return None where all of them do."""
        if self.included is None and self.min_length is None and self.max_count is None:
            return None
        meets = self.within_limits(lattice.lengths(np.arange(len(lattice))), lattice.count)
        return meets if self.included is None else meets & (lattice.sums(self.included) > 0)

    def within_limits(self, lengths: Ints, counts: Ints) -> Flags:
        most = math.inf if self.max_count is None else self.max_count
        return (
            (lengths >= (self.min_length or 1))
            & (lengths <= (self.max_length or math.inf))
            & (counts <= most)
        )


def searched(
    search: Search, wanted: Constraints, demands: Sequence[Flags | None] = (), for_rules: bool = False
) -> Lattice:
    """Return a lattice with every frequent itemset that has an item of each demand, and all their subsets."""
    census = search.counter.census
    is_frequent = census.counts >= wanted.min_count
    choices = [np.flatnonzero(each & is_frequent) for each in (*demands, wanted.included) if each is not None]
    anchors = min(choices, key=lambda items: census.counts[items].sum(), default=None)
    is_narrow = anchors is not None and (
        len(anchors) <= _FEW_ITEMS or census.counts[anchors].sum() <= census.total
    )
    if anchors is not None and is_narrow and wanted.max_length != 1:
        return _around(search, wanted, anchors, for_rules)
    return search.lattice(
        wanted.min_count, wanted.max_length, for_rules=for_rules, show_trace=wanted.show_trace
    )


def condensed(search: Search, wanted: Constraints) -> tuple[Ints, Ints]:
    """Return the closed or maximal itemsets, or the generators, as padded rows with their counts."""
    generators = search.lattice(
        wanted.min_count, wanted.max_length, admits=is_generator, show_trace=wanted.show_trace
    )
    if wanted.condensed == "generators":
        rows = generators.itemsets(np.arange(1, len(generators)))
        counts = generators.count[1:]
    else:
        rows, counts = closures(search, generators, wanted.min_count, wanted.condensed == "maximal")
    meets = wanted.within_limits((rows != PAD).sum(axis=1), counts)
    if wanted.included is not None:
        meets &= np.append(wanted.included, False)[rows].any(axis=1)
    return rows[meets], counts[meets]


def _around(search: Search, wanted: Constraints, anchors: Ints, for_rules: bool) -> Lattice:
    """Search the baskets of each anchor in turn, leaving out the anchors that came before it."""
    others = search.wanted.copy()
    length = wanted.max_length and wanted.max_length - 1
    parts = []
    levels: dict[int, Counter[str]] = {}
    for item in anchors.tolist():
        own = search.lattice(wanted.min_count, length, wanted=others, given=item, for_rules=for_rules)
        others[item] = False
        company = own.itemsets(np.arange(len(own)))
        parts += [company, np.column_stack([company, np.full(len(company), item, np.int32)])]
        for level in search.levels:
            levels.setdefault(level["level"] + 1, Counter()).update(level)
    search.levels = [dict(figures, level=level) for level, figures in levels.items()]
    if wanted.show_trace:
        line = "Level {level}: {candidates:,} candidates with a wanted item, {pruned:,} pruned, {frequent:,} frequent"
        search.observer.trace([line.format_map(level) for level in search.levels])
    return search.lattice_of(parts)
