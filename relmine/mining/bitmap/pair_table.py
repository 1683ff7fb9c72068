"""Where the items are few, one pass through the baskets finds level 2 by filling a table of all their pairs."""

import threading
from collections import defaultdict

import numpy as np

from relmine.arrays import Ints
from relmine.mining.bitmap.index import Index
from relmine.mining.jit import compiled
from relmine.mining.lattice import Nodes
from relmine.mining.threads import even_ranges, in_parallel
from relmine.observer import Observer

# A wider table would not stay in the processor's cache.
_WIDEST = 1200


def table_pays(index: Index, items: Ints) -> bool:
    """Tell whether the table for these rising items is small, and has fewer cells than there is work to do."""
    if len(items) == 0:
        return False
    width = len(index.offsets) - 1 - int(items[0])
    entries = int(index.offsets[-1] - index.offsets[items[0]])
    return width <= _WIDEST and width**2 <= 4 * entries


def frequent_pairs(index: Index, items: Ints, min_count: int, observer: Observer) -> Nodes:
    """Return the frequent pairs of these rising items, where `items[n]` is the lattice's node n + 1."""
    lowest = int(items[0])
    width = len(index.offsets) - 1 - lowest
    tables: dict[int, Ints] = defaultdict(lambda: np.zeros(width * width, np.int32))
    baskets = len(index.ends)
    entries = int(index.offsets[-1])
    in_parallel(
        lambda piece: _add_pairs(index, lowest, width, tables[threading.get_ident()], *piece),
        even_ranges(0, baskets, entries * min(width, entries / baskets)),
        observer,
    )
    table, *others = tables.values()
    for other in others:
        table += other
    cells = np.flatnonzero(table >= min_count)
    node_of = np.zeros(width, np.int32)
    node_of[items - lowest] = np.arange(1, len(items) + 1)
    first, second = np.divmod(cells, width)
    wanted = (node_of[first] > 0) & (node_of[second] > 0)
    return Nodes(node_of[first[wanted]], (second[wanted] + lowest).astype(np.int32), table[cells[wanted]])


@compiled
def _add_pairs(index: Index, lowest: int, width: int, table: Ints, start: int, stop: int) -> None:
    """Count each pair a < b from `lowest` up, in the baskets `start:stop`, at `table[(a - lowest) * width + b - lowest]`."""
    starts, ends, items, _, _ = index
    one = np.uint64(1)
    for basket in range(start, stop):
        at = np.uint64(starts[basket])
        end = np.uint64(ends[basket])
        while at < end and items[at] < lowest:
            at += one
        # Two first items at a time halve the loops, whose ends the processor cannot foresee.
        while at + one < end:
            row = (items[at] - lowest) * width - lowest
            next_row = (items[at + one] - lowest) * width - lowest
            table[np.uint64(row + items[at + one])] += 1
            at += one + one
            for later in range(at, end):
                table[np.uint64(row + items[later])] += 1
                table[np.uint64(next_row + items[later])] += 1
