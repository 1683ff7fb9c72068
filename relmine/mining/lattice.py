"""Frequent itemsets as a prefix tree in columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relmine.arrays import Ints, allocate, offsets_of
from relmine.mining.jit import Loop
from relmine.mining.threads import even_ranges, in_parallel

ROOT = 0
PAD = -1
"""Fills the short rows of a matrix of itemsets; also the node of an itemset that is not in the lattice."""


class Nodes(NamedTuple):
    """Itemsets, each a node of the lattice plus one later item, ordered by parent and then by item."""

    parent: Ints
    item: Ints
    support: Ints

    def where(self, chosen: Ints) -> "Nodes":
        return Nodes(self.parent[chosen], self.item[chosen], self.support[chosen])


class Lattice:
    """Nodes are numbered level by level. Node 0 is the empty set, whose count is the number of baskets.

    The children of node n are `first_child[n]` up to `first_child[n + 1]`, for n below the top level.
    """

    def __init__(self, total: int, item_count: int) -> None:
        self.item_count = item_count
        self.starts = [0, 1]
        self._columns = np.array([[ROOT], [PAD], [total], [1]], np.int32)
        self._links = [np.empty((1, 0), np.int32)]
        self._keys = np.empty(0, np.int64)
        self.joins = self.widest_family = 0
        """How many pairs of siblings the top level has, and the most siblings."""

    def __len__(self) -> int:
        return self.starts[-1]

    @property
    def parent(self) -> Ints:
        return self._columns[0, : len(self)]

    @property
    def item(self) -> Ints:
        return self._columns[1, : len(self)]

    @property
    def count(self) -> Ints:
        return self._columns[2, : len(self)]

    @property
    def first_child(self) -> Ints:
        return self._columns[3, : len(self)]

    @property
    def total(self) -> int:
        return int(self.count[ROOT])

    @property
    def depth(self) -> int:
        return len(self.starts) - 2

    def level(self, length: int) -> slice:
        return slice(self.starts[length], self.starts[length + 1]) if length <= self.depth else slice(0, 0)

    def width(self, length: int) -> int:
        return self.level(length).stop - self.level(length).start

    def add_level(self, parts: Sequence[Nodes]) -> None:
        top, start = self.level(self.depth), len(self)
        stop = start + sum(len(part.parent) for part in parts)
        if stop > self._columns.shape[1]:
            # Pages that are never written cost nothing, so the reserve is generous.
            grown = allocate(4 * max(8 * stop, 1 << 16) + 4 * 48, np.int32).reshape(4, -1)
            grown[:, :start] = self._columns[:, :start]
            self._columns = grown
        self.starts.append(stop)
        self.first_child[top.start : start + 1] = 0
        store, places = (
            _store.sized(stop - start),
            offsets_of(np.array([len(part.parent) for part in parts], int)) + start,
        )

        def add(number: int) -> None:
            part = (np.require(column, np.int32, ["C", "W"]) for column in parts[number])
            store(*part, self._columns, int(places[number]))

        in_parallel(add, range(len(parts))) if stop - start > 1 << 16 else list(map(add, range(len(parts))))
        self.joins, self.widest_family = _close_gaps.sized(start - top.start)(
            self.first_child, top.start, start
        )

    def sums(self, by_item: Ints) -> Ints:
        """For each node, the sum over its items."""
        sums, by_item = np.zeros(len(self), np.int32), by_item.astype(np.int32)
        for level in map(self.level, range(1, self.depth + 1)):
            sums[level] = sums.take(self.parent[level]) + by_item.take(self.item[level])
        return sums

    def links(self, length: int) -> Ints:
        """For each itemset of this length, the nodes of its subsets that lack its 1st, 2nd … item."""
        while len(self._links) <= length:
            self._links.append(self._link_level(len(self._links)))
        return self._links[length]

    def lengths(self, nodes: Ints) -> Ints:
        return np.searchsorted(self.starts, nodes, "right") - 1

    def itemsets(self, nodes: Ints) -> Ints:
        """A row of rising items for each node, padded on the left."""
        width = int(self.lengths(nodes.max(initial=ROOT)))
        rows = np.empty((len(nodes), width), np.int32)
        for column in reversed(range(width)):
            rows[:, column] = self.item[nodes]
            nodes = self.parent[nodes]
        return rows

    def child(self, nodes: Ints, items: Ints) -> Ints:
        if len(self._keys) != len(self) - 1:
            self._keys = self.parent[1:].astype(np.int64) * self.item_count + self.item[1:]
        if len(self._keys) == 0:
            return np.full(len(nodes), PAD, np.int32)
        wanted = nodes.astype(np.int64) * self.item_count + items
        places = np.minimum(np.searchsorted(self._keys, wanted), len(self._keys) - 1)
        return np.where(self._keys[places] == wanted, places + 1, PAD).astype(np.int32)

    def find(self, itemsets: Ints) -> Ints:
        """The node of each padded row, whose items may come in any order."""
        nodes = np.full(len(itemsets), ROOT, np.int32)
        for items in np.sort(itemsets, axis=1).T:
            nodes = np.where(items == PAD, nodes, self.child(nodes, items))
        return nodes

    def _link_level(self, length: int) -> Ints:
        level = self.level(length)
        links = allocate(self.width(length) * length, np.int32).reshape(-1, length)
        link = _link.sized(3 * links.size)
        tree = self.parent, self.item, self.first_child
        above = self._links[length - 1], self.starts[length - 1]
        in_parallel(
            lambda piece: link(*tree, *above, links, level.start, *piece),
            even_ranges(level.start, level.stop, 3 * links.size),
        )
        return links


@Loop
def _store(parent: Ints, item: Ints, support: Ints, columns: Ints, start: int) -> None:
    """Copies nodes in, and notes in `first_child` where each family ends. No family spans two calls."""
    for index, values in enumerate((parent, item, support)):
        column = columns[index, start:]
        for node in range(len(values)):
            column[node] = values[node]
    ends = columns[3, 1:]
    for node in range(len(parent)):
        ends[np.uint32(parent[node])] = start + node + 1


@Loop
def _close_gaps(first_child: Ints, top_start: int, start: int) -> tuple[int, int]:
    """Gives the childless nodes their places. Returns the number of sibling pairs, and the largest family."""
    first_child[top_start] = previous = start
    ends, joins, widest = first_child[top_start + 1 : start + 1], 0, 0
    for node in range(len(ends)):
        size = max(int(ends[node]) - previous, 0)
        ends[node] = previous = previous + size
        joins, widest = joins + size * (size - 1), max(widest, size)
    return joins // 2, widest


@Loop
def _link(
    parent: Ints,
    item: Ints,
    first_child: Ints,
    above: Ints,
    above_start: int,
    links: Ints,
    level_start: int,
    start: int,
    stop: int,
) -> None:
    """A node's subset is the child, by the node's last item, of the same subset of its parent."""
    last = links.shape[1] - 1
    for node in range(start, stop):
        row = node - level_start
        follows_sibling = node > start and parent[node - 1] == parent[node]
        for position in range(last):
            subset = above[parent[node] - above_start, position]
            low = links[row - 1, position] + 1 if follows_sibling else first_child[subset]
            high = first_child[subset + 1]
            if item[low] != item[node]:
                while high - low > 1:
                    middle = low + ((high - low) >> 1)
                    if item[middle] <= item[node]:
                        low = middle
                    else:
                        high = middle
            links[row, position] = low
        links[row, last] = parent[node]
