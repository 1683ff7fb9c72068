"""Rules, as three nodes of the lattice each."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Ints
from relmine.mining.budget import Budget, rule_bytes
from relmine.mining.lattice import Lattice
from relmine.mining.measures import Contingency, at_least, fraction
from relmine.mining.search import Search
from relmine.mining.threads import in_parallel
from relmine.options.mining import RuleOptions

# The arrays of a piece this long stay in the processor's cache.
_PIECE_NODES = 1 << 15


class Rules(NamedTuple):
    both: Ints
    left: Ints
    right: Ints

    def where(self, chosen: Ints | slice) -> "Rules":
        return Rules(self.both[chosen], self.left[chosen], self.right[chosen])

    def contingency(self, lattice: Lattice) -> Contingency:
        both, left, right = (lattice.count.take(nodes).astype(np.float64) for nodes in self)
        return Contingency(both, left, right, float(lattice.total))


def mine_rules(search: Search, options: RuleOptions) -> tuple[Lattice, Rules]:
    lattice = search.lattice(
        search.min_count(options), options.max_length, for_rules=True, show_trace=options.trace
    )
    return lattice, derive_rules(search, lattice, options)


def derive_rules(search: Search, lattice: Lattice, options: RuleOptions) -> Rules:
    """Each itemset gives a rule for each of its items, if that may stand on the right and the thresholds are met."""
    search.observer.stage("Derive the rules")
    confidence = fraction(float(options.min_confidence))
    floors = {"lift": options.min_lift, "correlation": options.min_correlation}
    may_follow = _may_follow(search, lattice)
    single_sums = _single_sums(lattice)
    budget, needed = Budget(search.memory, for_rules=True), [0]

    def derive(piece: tuple[int, int, int]) -> Rules:
        length, start, stop = piece
        lefts = lattice.links(length)[start - lattice.starts[length] : stop - lattice.starts[length]]
        most_left = (
            lattice.count[start:stop].astype(np.int64)
            * confidence.denominator
            // max(confidence.numerator, 1)
        )
        if confidence == 0:
            most_left[:] = lattice.total
        most_left = np.minimum(most_left, lattice.total).astype(np.int32)
        cells = np.flatnonzero(lattice.count.take(lefts) <= most_left[:, None])
        both, left = (start + cells // length).astype(np.int32), lefts.ravel().take(cells)
        rules = Rules(both, left, single_sums.take(both) - single_sums.take(left))
        if not may_follow.all():
            rules = rules.where(may_follow[rules.right])
        for name, floor in floors.items():
            if floor is not None:
                rules = rules.where(at_least(name, rules.contingency(lattice), floor))
        needed.append(len(rules.both) * rule_bytes(length))
        budget.check_rules(lattice, sum(needed), search.min_count(options))
        return rules

    lattice.links(lattice.depth)
    pieces = [
        (length, start, min(start + _PIECE_NODES, lattice.starts[length + 1]))
        for length in range(2, lattice.depth + 1)
        for start in range(lattice.starts[length], lattice.starts[length + 1], _PIECE_NODES)
    ]
    nothing = Rules(*np.empty((3, 0), np.int32))
    return Rules(
        *map(np.concatenate, zip(nothing, *in_parallel(derive, pieces, search.observer), strict=True))
    )


def _may_follow(search: Search, lattice: Lattice) -> Flags:
    """For the root and each single item's node, whether it may stand on the right."""
    allowed = search.is_named if search.baskets.model.given.layout == "table" else search.is_product
    return np.concatenate([[True], allowed[lattice.item[lattice.level(1)]]])


def _single_sums(lattice: Lattice) -> Ints:
    """For each node, the sum of its items' own nodes: what one has more than another names the extra item."""
    singles = lattice.level(1)
    node_of = np.zeros(lattice.item_count, np.int32)
    node_of[lattice.item[singles]] = np.arange(singles.start, singles.stop)
    sums = np.zeros(len(lattice), np.int32)
    for level in map(lattice.level, range(1, lattice.depth + 1)):
        sums[level] = sums.take(lattice.parent[level]) + node_of.take(lattice.item[level])
    return sums
