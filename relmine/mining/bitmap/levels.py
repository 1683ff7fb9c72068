"""The kernels that find the next level.

Each takes the nodes `start:stop`, writes their frequent children to `out`, and returns the first node
that it has not done, the number written and the number pruned. It stops early when `out` is nearly
full or it has worked for a while. Unsigned indexes spare Numba its test for negative ones.
"""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Ints
from relmine.mining.bitmap.bits import popcount
from relmine.mining.bitmap.index import Index
from relmine.mining.bitmap.projection import Projections
from relmine.mining.jit import compiled
from relmine.mining.lattice import Nodes

STEPS_PER_CALL = 200_000_000
# Looking up one subset costs about as much as counting this many words.
_WORDS_PER_LOOKUP = 24


class Tree(NamedTuple):
    """The columns of a lattice."""

    parent: Ints
    item: Ints
    support: Ints
    first_child: Ints


@compiled
def pairs(
    index: Index, tree: Tree, wanted: Flags, min_count: int, out: Nodes, start: int, stop: int
) -> tuple[int, int, int]:
    """Level 2: walk an item's baskets and count, in one dense array, the wanted items after it."""
    _, ends, items, offsets, holders = index
    item_count = len(wanted)
    together = np.zeros(item_count, np.int32)
    reached = np.empty(item_count, np.int32)
    found = steps = 0
    for node in range(start, stop):
        first = tree.item[node]
        if found + item_count - first > len(out.item) or steps > STEPS_PER_CALL:
            return node, found, 0
        baskets = holders[offsets[first] : offsets[first + 1]]
        walked = frequent = 0
        for basket in baskets:
            at = np.uint64(ends[np.uint32(basket)] - 1)
            while items[at] != first:
                other = np.uint32(items[at])
                together[other] += 1
                if together[other] == min_count:
                    reached[frequent] = other
                    frequent += 1
                at -= np.uint64(1)
                walked += 1
        reached[:frequent].sort()
        for other in reached[:frequent]:
            if wanted[other]:
                out.parent[found], out.item[found], out.support[found] = node, other, together[other]
                found += 1
        if 16 * walked > item_count - first:
            together[first:] = 0
        else:
            for basket in baskets:
                at = np.uint64(ends[basket] - 1)
                while items[at] != first:
                    together[items[at]] = 0
                    at -= np.uint64(1)
        steps += walked + len(baskets)
    return stop, found, 0


@compiled
def joins(
    projections: Projections,
    tree: Tree,
    depth: int,
    item_count: int,
    min_count: int,
    out: Nodes,
    start: int,
    stop: int,
) -> tuple[int, int, int]:
    """Deeper levels: intersect a node's baskets with the row of each later sibling's item.

    Projection f belongs to node f + 1. `stack[d]` holds the baskets of `path[d]`, the node's ancestor of length d + 1.
    """
    parent, item, support, first_child = tree
    bits = projections.bits
    path = np.full(depth, -1, np.int32)
    row_of = np.empty(item_count, np.uint64)
    lacks_subset = np.zeros(item_count, np.bool_)
    stack = np.empty(0, np.uint64)
    width = np.uint64(0)
    found = pruned = steps = 0
    for node in range(start, stop):
        end = first_child[parent[node] + 1]
        later = end - node - 1
        if later == 0:
            continue
        if found + later > len(out.item) or steps > STEPS_PER_CALL:
            return node, found, pruned

        changed, ancestor = depth, node
        while changed > 0 and path[changed - 1] != ancestor:
            changed -= 1
            path[changed] = ancestor
            ancestor = parent[ancestor]
        if changed == 0:
            first = path[0]
            width = np.uint64(projections.widths[first - 1])
            for row in range(first_child[first + 1] - first_child[first]):
                row_of[item[first_child[first] + row]] = projections.starts[first - 1] + row * np.int64(width)
            if len(stack) < depth * np.int64(width):
                stack = np.empty(depth * np.int64(width), np.uint64)
            stack[:width] = ~np.uint64(0)
        for d in range(max(changed, 1), depth):
            own, row = np.uint64(d) * width, row_of[item[path[d]]]
            for word in range(width):
                stack[own + word] = stack[own - width + word] & bits[row + word]

        prunes = (
            width >= _WORDS_PER_LOOKUP * (depth - 1)
            and later * np.int64(width) >= 4 * _WORDS_PER_LOOKUP * depth**2
        )
        if prunes:
            pruned += _mark_lacking(tree, path, end, lacks_subset)
        own = np.uint64(depth - 1) * width
        whole = support[parent[node]]
        for sibling in range(np.uint64(node + 1), np.uint64(end)):
            other = np.uint32(item[sibling])
            if prunes and lacks_subset[other]:
                continue
            # An item that every basket of the prefix holds takes none away.
            if support[node] == whole or support[sibling] == whole:
                count = int(min(support[node], support[sibling]))
            else:
                count, row = 0, row_of[other]
                for word in range(width):
                    count += popcount(stack[own + word] & bits[row + word])
            slot = np.uint64(found)
            out.parent[slot], out.item[slot], out.support[slot] = node, other, count
            found += count >= min_count
        steps += int(later * (np.int64(width) + 8))
    return stop, found, pruned


@compiled
def _mark_lacking(tree: Tree, path: Ints, end: int, lacks_subset: Flags) -> int:
    """Marks the later siblings' items whose join with the path's last node has an infrequent subset."""
    item, first_child = tree.item, tree.first_child
    node, marked = path[-1], 0
    for sibling in range(node + 1, end):
        lacks_subset[item[sibling]] = False
    for dropped in range(len(path) - 1):
        subset = np.int64(path[dropped - 1] if dropped else 0)
        for d in range(dropped + 1, len(path)):
            subset = _first_from(
                item, np.int64(first_child[subset]), np.int64(first_child[subset + 1]), item[path[d]]
            )
        low, high = np.int64(first_child[subset]), np.int64(first_child[subset + 1])
        for sibling in range(node + 1, end):
            other = item[sibling]
            if not lacks_subset[other]:
                if low < high and item[low] < other:
                    low = _first_from(item, low + 1, high, other)
                if low == high or item[low] != other:
                    lacks_subset[other] = True
                    marked += 1
    return marked


@compiled
def _first_from(values: Ints, low: int, high: int, wanted: int) -> int:
    """The first place in `low:high` whose value is not below the wanted one."""
    if low < high and values[low] >= wanted:
        return low
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low
