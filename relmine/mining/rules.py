"""Rules, as three nodes of the lattice each."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Ints
from relmine.baskets.conditions import Conditions
from relmine.baskets.subrules import best_general_confidence
from relmine.commands.itemsets import constraints
from relmine.commands.rules import RuleOptions
from relmine.mining.budget import Budget, rule_bytes
from relmine.mining.lattice import PAD, ROOT, Lattice
from relmine.mining.measures import Contingency, at_least, evaluate, fraction
from relmine.mining.search import Search
from relmine.mining.threads import in_parallel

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
    on_right = constraints.named(search, options.consequent, "--consequent")
    on_left = [constraints.named(search, options.antecedent, "--antecedent")]
    on_left.append(search.is_named & ~search.is_product if options.segment_only else None)
    usual = search.is_named if search.baskets.model.given.layout == "table" else search.is_product
    may_follow = usual if on_right is None else on_right
    if options.is_condensed:
        lattice, rules = _of_condensed(search, options, may_follow)
        rules = _Filters(search, lattice, options, on_left).applied(rules)
    else:
        demands = [on_right, *on_left, constraints.named(search, options.include, "--include")]
        lattice = constraints.searched(search, options, demands, for_rules=True)
        rules = _derive(search, lattice, options, may_follow, _Filters(search, lattice, options, on_left))
    if options.non_redundant:
        sides = lattice.itemsets(rules.left), lattice.itemsets(rules.right)
        general = best_general_confidence(Conditions(search, lattice), *sides)
        rules = rules.where(evaluate("confidence", rules.contingency(lattice)) > general)
    return lattice, rules


class _Filters:
    def __init__(
        self, search: Search, lattice: Lattice, options: RuleOptions, on_left: list[Flags | None]
    ) -> None:
        self._lattice = lattice
        self._floors = {"lift": options.min_lift, "correlation": options.min_correlation}
        self._wholes = constraints.nodes_that_meet(search, options, lattice)
        self._lefts = [lattice.sums(items) > 0 for items in on_left if items is not None]

    def applied(self, rules: Rules) -> Rules:
        if self._wholes is not None:
            rules = rules.where(self._wholes[rules.both])
        for meets in self._lefts:
            rules = rules.where(meets[rules.left])
        for name, floor in self._floors.items():
            if floor is not None:
                rules = rules.where(at_least(name, rules.contingency(self._lattice), floor))
        return rules


def _derive(
    search: Search, lattice: Lattice, options: RuleOptions, may_follow: Flags, filters: _Filters
) -> Rules:
    """Items move from the left side to the right one at a time, for as long as the rule stays confident."""
    search.observer.stage("Derive the rules")
    confidence, singles = fraction(float(options.min_confidence)), lattice.level(1)
    follows = np.concatenate([[True], may_follow[lattice.item[singles]]])
    node_of = np.zeros(lattice.item_count, np.int32)
    node_of[lattice.item[singles]] = np.arange(singles.start, singles.stop)
    # What one node's sum has more than a subset's names the node of the extra item.
    sums = lattice.sums(node_of)
    budget, needed = Budget(search.memory, for_rules=True), [0]

    def moved(both: Ints, lefts: Ints, length: int) -> tuple[Ints, Ints, Ints]:
        """For each confident rule with one item less on the left: where it came from, its left side, that item."""
        most_left = (
            lattice.count[both].astype(np.int64) * confidence.denominator // max(confidence.numerator, 1)
        )
        most_left = np.minimum(most_left, lattice.total) if confidence else np.full(len(both), lattice.total)
        subsets = lattice.links(length).take(lefts - lattice.starts[length], axis=0)
        cells = np.flatnonzero(lattice.count.take(subsets) <= most_left.astype(np.int32)[:, None])
        source, left = cells // length, subsets.ravel().take(cells)
        single = sums.take(lefts.take(source)) - sums.take(left)
        allowed = slice(None) if follows.all() else follows[single]
        return source[allowed], left[allowed], single[allowed]

    def derive(piece: tuple[int, int, int]) -> Rules:
        length, start, stop = piece
        nodes = np.arange(start, stop, dtype=np.int32)
        source, left, right = moved(nodes, nodes, length)
        rules, found = Rules(nodes.take(source), left, right), []
        for left_length in reversed(range(max(1, length - options.max_consequent), length)):
            found.append(filters.applied(rules))
            needed.append(len(found[-1].both) * rule_bytes(length))
            budget.check_rules(lattice, sum(needed), search.min_count(options))
            if length - left_length < options.max_consequent and left_length > 1:
                source, left, single = moved(rules.both, rules.left, left_length)
                # Adding only later items reaches each right side once.
                right = lattice.child(rules.right[source], lattice.item[single])
                rules = Rules(rules.both[source], left, right).where(right != PAD)
        return _joined(found)

    lattice.links(lattice.depth)
    size = max(_PIECE_NODES >> 3 * (options.max_consequent - 1), 16)
    pieces = [
        (length, start, min(start + size, lattice.starts[length + 1]))
        for length in range(max(2, options.min_length or 2), lattice.depth + 1)
        for start in range(lattice.starts[length], lattice.starts[length + 1], size)
    ]
    return _joined(in_parallel(derive, pieces, search.observer))


def _of_condensed(search: Search, options: RuleOptions, may_follow: Flags) -> tuple[Lattice, Rules]:
    """The left sides are seldom among these itemsets, so they are counted."""
    rows, counts = constraints.condensed(search, options)
    rows = rows[constraints.rows_that_meet(search, options, rows, counts)]
    owner, column = np.nonzero(np.append(may_follow, False)[rows])
    Budget(search.memory, for_rules=True).check_size(len(owner) * rule_bytes(rows.shape[1]) * rows.shape[1])
    lefts = rows[owner]
    lefts[np.arange(len(owner)), column] = PAD
    sides = rows[owner], lefts, rows[owner, column][:, None]
    lattice = search.lattice_of(sides)
    rules = Rules(*map(lattice.find, sides))
    rules = rules.where(rules.left != ROOT)
    return lattice, rules.where(
        at_least("confidence", rules.contingency(lattice), float(options.min_confidence))
    )


def _joined(parts: list[Rules]) -> Rules:
    if len(parts) == 1:
        return parts[0]
    return Rules(*map(np.concatenate, zip(Rules(*np.empty((3, 0), np.int32)), *parts, strict=True)))
