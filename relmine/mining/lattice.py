"""The lattice holds the frequent itemsets as a prefix tree, stored in columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relmine.arrays import Ints, allocate, offsets_of
from relmine.mining.jit import Loop
from relmine.mining.threads import even_ranges, in_parallel

ROOT = 0
PAD = -1
"""PAD fills the short rows of a matrix of itemsets, and is the node of any itemset that is not in the lattice."""


class Nodes(NamedTuple):
    """Each of these itemsets is a node of the lattice plus one later item. They are ordered by parent, then by item."""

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
        self.joins = 0
        """The top level has this many pairs of siblings."""
        self.widest_family = 0
        """No parent has more children than this on the top level."""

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
        top = self.level(self.depth)
        start = len(self)
        stop = start + sum(len(part.parent) for part in parts)
        if stop > self._columns.shape[1]:
            # Pages that are never written cost nothing, so the reserve is generous.
            grown = allocate(4 * max(8 * stop, 1 << 16) + 4 * 48, np.int32).reshape(4, -1)
            grown[:, :start] = self._columns[:, :start]
            self._columns = grown
        self.starts.append(stop)
        self.first_child[top.start : start + 1] = 0
        store = _store.sized(stop - start)
        places = offsets_of(np.array([len(part.parent) for part in parts], int)) + start

        def add(number: int) -> None:
            part = (np.require(column, np.int32, ["C", "W"]) for column in parts[number])
            store(*part, self._columns, int(places[number]))

        if stop - start > 1 << 16:
            in_parallel(add, range(len(parts)))
        else:
            for number in range(len(parts)):
                add(number)
        close_gaps = _close_gaps.sized(start - top.start)
        self.joins, self.widest_family = close_gaps(self.first_child, top.start, start)

    def sums(self, by_item: Ints) -> Ints:
        """Return, for each node, the sum of `by_item` over the node's items."""
        sums = np.zeros(len(self), np.int32)
        by_item = by_item.astype(np.int32)
        for level in map(self.level, range(1, self.depth + 1)):
            sums[level] = sums.take(self.parent[level]) + by_item.take(self.item[level])
        return sums

    def links(self, length: int) -> Ints:
        """Return, for each itemset of this length, the nodes of its subsets that lack its 1st, 2nd … item."""
        while len(self._links) <= length:
            self._links.append(self._link_level(len(self._links)))
        return self._links[length]

    def lengths(self, nodes: Ints) -> Ints:
        return np.searchsorted(self.starts, nodes, "right") - 1

    def itemsets(self, nodes: Ints) -> Ints:
        """Return a row of rising items for each node, padded on the left."""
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
        """Return the node of each padded row of items, which may come in any order."""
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
    """Copy nodes into the lattice's four `columns` from `start` on, and note in `first_child` where each family ends.

    No family of siblings may span two calls.
    """
    for index, values in enumerate((parent, item, support)):
        column = columns[index, start:]
        for node in range(len(values)):
            column[node] = values[node]
    ends = columns[3, 1:]
    for node in range(len(parent)):
        ends[np.uint32(parent[node])] = start + node + 1


@Loop
def _close_gaps(first_child: Ints, top_start: int, start: int) -> tuple[int, int]:
    """Fill in `first_child` for the childless nodes among `top_start:start`.

    Return the number of pairs of siblings among their children, and the size of the largest family.
    """
    first_child[top_start] = previous = start
    ends = first_child[top_start + 1 : start + 1]
    joins = 0
    widest = 0
    for node in range(len(ends)):
        size = max(int(ends[node]) - previous, 0)
        previous += size
        ends[node] = previous
        joins += size * (size - 1)
        widest = max(widest, size)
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
    """Write the subsets of the nodes `start:stop` to `links`, whose first row belongs to the node `level_start`.

    `above` holds the previous level's links, from the node `above_start` on. A node's subset is the child,
    by the node's last item, of the same subset of its parent.
    """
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
