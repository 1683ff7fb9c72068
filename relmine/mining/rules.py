"""A rule is three nodes of the lattice: the whole itemset, its left side and its right side."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Ints
from relmine.mining.budget import Budget, rule_bytes
from relmine.mining.constraints import Constraints, condensed, searched
from relmine.mining.lattice import PAD, ROOT, Lattice
from relmine.mining.measures import Contingency, at_least, fraction
from relmine.mining.search import Search
from relmine.mining.threads import in_parallel

# The arrays of a piece this long stay in the processor's cache.
_PIECE_NODES = 1 << 15


class RuleNodes(NamedTuple):
    both: Ints
    left: Ints
    right: Ints

    def where(self, chosen: Ints | slice) -> "RuleNodes":
        return RuleNodes(self.both[chosen], self.left[chosen], self.right[chosen])

    def contingency(self, lattice: Lattice) -> Contingency:
        both, left, right = (lattice.count.take(nodes).astype(np.float64) for nodes in self)
        return Contingency(both, left, right, float(lattice.total))


@dataclass(frozen=True)
class RuleConstraints:
    """These say which rules are wanted, beyond what `whole` demands of a rule's itemset."""

    whole: Constraints
    min_confidence: float
    floors: dict[str, float]
    """Each of these measures must reach its floor."""
    on_left: list[Flags]
    """The left side needs one of the marked items from each of these."""
    on_right: Flags
    """The right side holds only these items."""
    max_consequent: int


def mine_rules(search: Search, wanted: RuleConstraints, demands: list[Flags]) -> tuple[Lattice, RuleNodes]:
    """Return the wanted rules. Each has an item from each of the `demands`, which narrows the search."""
    if wanted.whole.condensed:
        lattice, rules = _of_condensed(search, wanted)
        return lattice, _Filters(lattice, wanted).applied(rules)
    lattice = searched(search, wanted.whole, demands, for_rules=True)
    return lattice, _derive(search, lattice, wanted)


class _Filters:
    def __init__(self, lattice: Lattice, wanted: RuleConstraints) -> None:
        self._lattice = lattice
        self._floors = wanted.floors
        self._wholes = wanted.whole.nodes_that_meet(lattice)
        self._lefts = [lattice.sums(items) > 0 for items in wanted.on_left]

    def applied(self, rules: RuleNodes) -> RuleNodes:
        if self._wholes is not None:
            rules = rules.where(self._wholes[rules.both])
        for meets in self._lefts:
            rules = rules.where(meets[rules.left])
        for name, floor in self._floors.items():
            rules = rules.where(at_least(name, rules.contingency(self._lattice), floor))
        return rules


def _derive(search: Search, lattice: Lattice, wanted: RuleConstraints) -> RuleNodes:
    """Items move from the left side to the right one at a time, for as long as the rule stays confident."""
    search.observer.stage("Derive the rules")
    filters = _Filters(lattice, wanted)
    confidence = fraction(wanted.min_confidence)
    singles = lattice.level(1)
    follows = np.concatenate([[True], wanted.on_right[lattice.item[singles]]])
    node_of = np.zeros(lattice.item_count, np.int32)
    node_of[lattice.item[singles]] = np.arange(singles.start, singles.stop)
    # What one node's sum has more than a subset's names the node of the extra item.
    sums = lattice.sums(node_of)
    budget = Budget(search.memory, for_rules=True)
    needed = [0]

    def moved(both: Ints, lefts: Ints, length: int) -> tuple[Ints, Ints, Ints]:
        """Move one item off each left side. Return each confident rule's origin, its left side and that item."""
        most_left = (
            lattice.count[both].astype(np.int64) * confidence.denominator // max(confidence.numerator, 1)
        )
        most_left = np.minimum(most_left, lattice.total) if confidence else np.full(len(both), lattice.total)
        subsets = lattice.links(length).take(lefts - lattice.starts[length], axis=0)
        cells = np.flatnonzero(lattice.count.take(subsets) <= most_left.astype(np.int32)[:, None])
        source = cells // length
        left = subsets.ravel().take(cells)
        single = sums.take(lefts.take(source)) - sums.take(left)
        allowed = slice(None) if follows.all() else follows[single]
        return source[allowed], left[allowed], single[allowed]

    def derive(piece: tuple[int, int, int]) -> RuleNodes:
        length, start, stop = piece
        nodes = np.arange(start, stop, dtype=np.int32)
        source, left, right = moved(nodes, nodes, length)
        rules = RuleNodes(nodes.take(source), left, right)
        found = []
        for left_length in reversed(range(max(1, length - wanted.max_consequent), length)):
            found.append(filters.applied(rules))
            needed.append(len(found[-1].both) * rule_bytes(length))
            budget.check_rules(lattice, sum(needed), wanted.whole.min_count)
            if length - left_length < wanted.max_consequent and left_length > 1:
                source, left, single = moved(rules.both, rules.left, left_length)
                # Adding only later items reaches each right side once.
                right = lattice.child(rules.right[source], lattice.item[single])
                rules = RuleNodes(rules.both[source], left, right).where(right != PAD)
        return _joined(found)

    lattice.links(lattice.depth)
    size = max(_PIECE_NODES >> 3 * (wanted.max_consequent - 1), 16)
    pieces = [
        (length, start, min(start + size, lattice.starts[length + 1]))
        for length in range(max(2, wanted.whole.min_length or 2), lattice.depth + 1)
        for start in range(lattice.starts[length], lattice.starts[length + 1], size)
    ]
    return _joined(in_parallel(derive, pieces, search.observer))


def _of_condensed(search: Search, wanted: RuleConstraints) -> tuple[Lattice, RuleNodes]:
    """The left sides are seldom among these itemsets, so they are counted."""
    rows, _ = condensed(search, wanted.whole)
    owner, column = np.nonzero(np.append(wanted.on_right, False)[rows])
    Budget(search.memory, for_rules=True).check_size(len(owner) * rule_bytes(rows.shape[1]) * rows.shape[1])
    lefts = rows[owner]
    lefts[np.arange(len(owner)), column] = PAD
    sides = rows[owner], lefts, rows[owner, column][:, None]
    lattice = search.lattice_of(sides)
    rules = RuleNodes(*map(lattice.find, sides))
    rules = rules.where(rules.left != ROOT)
    return lattice, rules.where(at_least("confidence", rules.contingency(lattice), wanted.min_confidence))


def _joined(parts: list[RuleNodes]) -> RuleNodes:
    if len(parts) == 1:
        return parts[0]
    return RuleNodes(*map(np.concatenate, zip(RuleNodes(*np.empty((3, 0), np.int32)), *parts, strict=True)))
