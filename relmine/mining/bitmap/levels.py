"""These kernels find the next level of the lattice.

Each takes the nodes `start:stop`, writes their frequent children to `out`, and returns the first node
that it has not done, the number written and the number pruned. It stops early when `out` is nearly
full or it has worked for a while. Unsigned indexes spare Numba its test for negative ones.
"""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Ints
from relmine.mining.bitmap.bits import BLOCK, common_bits, intersect, popcount
from relmine.mining.bitmap.index import Index, first_from, look_ahead
from relmine.mining.bitmap.projection import Projections
from relmine.mining.jit import compiled, helper
from relmine.mining.lattice import Nodes

STEPS_PER_CALL = 200_000_000
# Looking up one subset costs about as much as counting this many words.
_WORDS_PER_LOOKUP = 96
Progress = tuple[int, int, int]


class Tree(NamedTuple):
    """These are the lattice's columns, in a form that a kernel can take."""

    parent: Ints
    item: Ints
    support: Ints
    first_child: Ints


def pairs(
    index: Index, tree: Tree, wanted: Flags, min_count: int, out: Nodes, start: int, stop: int
) -> Progress:
    """Find level 2 by walking each item's baskets and counting the later items. `wanted` has a flag for every item."""
    together = np.zeros(len(wanted), np.int32)
    reached = np.empty(len(wanted) + 1, np.int32)
    progress: Progress = _pairs(index, tree, wanted, min_count, together, reached, out, start, stop)
    return progress


@compiled
def _pairs(
    index: Index,
    tree: Tree,
    wanted: Flags,
    min_count: int,
    together: Ints,
    reached: Ints,
    out: Nodes,
    start: int,
    stop: int,
) -> Progress:
    _, ends, items, offsets, holders = index
    item_count = len(wanted)
    found = steps = 0
    for node in range(start, stop):
        first = tree.item[node]
        if found + item_count - first > len(out.item) or steps > STEPS_PER_CALL:
            return node, found, 0
        low = offsets[first]
        high = offsets[first + 1]
        walked = frequent = 0
        # Where the baskets are many, reading every later item's count costs less than noting those that are reached.
        reads_all = 4 * (high - low) > item_count - first
        for holder in range(low, high):
            look_ahead(holders, ends, items, holder)
            last = at = np.uint64(ends[np.uint32(holders[np.uint64(holder)])] - 1)
            while items[at] != first:
                other = np.uint32(items[at])
                together[other] += 1
                if not reads_all:
                    reached[np.uint32(frequent)] = other
                    frequent += together[other] == min_count
                at -= np.uint64(1)
            walked += int(last - at)
        if reads_all or 8 * frequent * frequent > item_count - first:
            frequent = 0
            for later in range(np.uint64(first + 1), np.uint64(item_count)):
                reached[np.uint32(frequent)] = later
                frequent += together[later] >= min_count
        else:
            for done in range(1, frequent):
                place = done
                moved = reached[done]
                while place and reached[place - 1] > moved:
                    reached[place] = reached[place - 1]
                    place -= 1
                reached[place] = moved
        for place in range(frequent):
            other = np.uint32(reached[place])
            out.parent[found] = node
            out.item[found] = other
            out.support[found] = together[other]
            found += wanted[other]
        if 32 * walked > item_count - first:
            for later in range(np.uint64(first), np.uint64(item_count)):
                together[later] = 0
        else:
            for holder in range(low, high):
                at = np.uint64(ends[holders[holder]] - 1)
                while items[at] != first:
                    together[items[at]] = 0
                    at -= np.uint64(1)
        steps += walked + high - low
    return stop, found, 0


def joins(
    projections: Projections,
    tree: Tree,
    depth: int,
    item_count: int,
    min_count: int,
    out: Nodes,
    start: int,
    stop: int,
) -> Progress:
    """Find a deeper level by intersecting each node's baskets with the row of each later sibling's item."""
    path = np.full(depth, -1, np.int32)
    stack = np.empty(depth * int(projections.widths.max(initial=0)), np.uint64)
    row_of = np.empty(item_count, np.uint64)
    lacks_subset = np.zeros(item_count, bool)
    progress: Progress = _joins(
        projections, tree, min_count, path, stack, row_of, lacks_subset, out, start, stop
    )
    return progress


@compiled
def _joins(
    projections: Projections,
    tree: Tree,
    min_count: int,
    path: Ints,
    stack: Ints,
    row_of: Ints,
    lacks_subset: Flags,
    out: Nodes,
    start: int,
    stop: int,
) -> Progress:
    """Projection f belongs to node f + 1. `stack[d]` holds the baskets of `path[d]`, the node's ancestor of length d + 1."""
    parent, item, support, first_child = tree
    bits = projections.bits
    depth = len(path)
    width = np.uint64(0)
    found = pruned = steps = 0
    for node in range(start, stop):
        above = np.uint32(parent[np.uint32(node)])
        end = first_child[above + np.uint32(1)]
        later = end - node - 1
        if later == 0:
            continue
        if found + later > len(out.item) or steps > STEPS_PER_CALL:
            return node, found, pruned

        changed = depth
        ancestor = node
        while changed > 0 and path[changed - 1] != ancestor:
            changed -= 1
            path[changed] = ancestor
            ancestor = parent[np.uint32(ancestor)]
        if changed == 0:
            first = path[0]
            width = np.uint64(projections.widths[first - 1])
            for row in range(first_child[first + 1] - first_child[first]):
                row_of[item[first_child[first] + row]] = projections.starts[first - 1] + row * np.int64(width)
            for word in range(width):
                stack[word] = ~np.uint64(0)
        for d in range(max(changed, 1), depth):
            own = np.uint64(d) * width
            row = row_of[np.uint32(item[np.uint32(path[d])])]
            if width >= BLOCK:
                intersect(stack, own, stack, own - width, bits, row, width)
            else:
                for word in range(width):
                    stack[own + word] = stack[own - width + word] & bits[row + word]

        prunes = (
            width >= _WORDS_PER_LOOKUP * (depth - 1)
            and later * np.int64(width) >= 4 * _WORDS_PER_LOOKUP * depth * depth
        )
        if prunes:
            pruned += _mark_lacking(tree, path, end, lacks_subset)
        own = np.uint64(depth - 1) * width
        whole = support[above]
        mine = support[np.uint32(node)]
        for sibling in range(np.uint64(node + 1), np.uint64(end)):
            other = np.uint32(item[sibling])
            if prunes and lacks_subset[other]:
                continue
            # An item that every basket of the prefix holds takes none away.
            if mine == whole or support[sibling] == whole:
                count = int(min(mine, support[sibling]))
            elif width >= BLOCK:
                count = common_bits(stack, own, bits, row_of[other], width)
            else:
                count = 0
                row = row_of[other]
                for word in range(width):
                    count += popcount(stack[own + word] & bits[row + word])
            slot = np.uint64(found)
            out.parent[slot] = node
            out.item[slot] = other
            out.support[slot] = count
            found += count >= min_count
        steps += int(later * (np.int64(width) + 8))
    return stop, found, pruned


@helper
def _mark_lacking(tree: Tree, path: Ints, end: int, lacks_subset: Flags) -> int:
    """Flag the items whose join with the node `path[-1]` has an infrequent subset, and return how many there are.

    `path` lists the node's ancestors and the node. Its later siblings stop at `end`. `lacks_subset` is indexed by item.
    """
    item = tree.item
    first_child = tree.first_child
    node = path[-1]
    marked = 0
    for sibling in range(node + 1, end):
        lacks_subset[item[sibling]] = False
    for dropped in range(len(path) - 1):
        subset = np.int64(path[dropped - 1] if dropped else 0)
        for d in range(dropped + 1, len(path)):
            subset = first_from(
                item, np.int64(first_child[subset]), np.int64(first_child[subset + 1]), item[path[d]]
            )
        low = np.int64(first_child[subset])
        high = np.int64(first_child[subset + 1])
        for sibling in range(node + 1, end):
            other = item[sibling]
            if not lacks_subset[other]:
                if low < high and item[low] < other:
                    low = first_from(item, low + 1, high, other)
                if low == high or item[low] != other:
                    lacks_subset[other] = True
                    marked += 1
    return marked
