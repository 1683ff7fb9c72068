"""Closed and maximal itemsets follow from the generators, so the full lattice is never needed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Ints, concatenated_ranges, distinct_rows, offsets_of
from relmine.caller import setting
from relmine.errors import BudgetError
from relmine.mining.lattice import PAD, Lattice, Nodes
from relmine.mining.search import Search
from relmine.mining.threads import in_parallel, weighted_ranges

_CANDIDATES_PER_BATCH = 1_000_000


def is_generator(lattice: Lattice, nodes: Nodes) -> Flags:
    """Say whether each node has fewer baskets than every subset. A subset that is missing was no generator itself."""
    generates = nodes.support < lattice.count[nodes.parent]
    for subsets in lattice.links(lattice.depth).T:
        subset = lattice.child(subsets[nodes.parent - lattice.starts[lattice.depth]], nodes.item)
        generates &= (subset != PAD) & (nodes.support < lattice.count[subset])
    return generates


class _Extensions(NamedTuple):
    """These items extend the nodes of one level in enough baskets. They are ordered by node and then by item."""

    node: Ints
    item: Ints
    baskets: Ints

    def where(self, chosen: Ints) -> "_Extensions":
        return _Extensions(self.node[chosen], self.item[chosen], self.baskets[chosen])


def closures(search: Search, generators: Lattice, min_count: int, maximal: bool) -> tuple[Ints, Ints]:
    """Return the closed or maximal itemsets as padded rows, shortest first, and their counts."""
    search.observer.stage("Find the closures")
    counts = generators.count
    kept = np.ones(len(generators), bool)
    implied = []
    for found in _extensions(search, generators, min_count):
        is_implied = found.baskets == counts[found.node]
        implied.append(found.where(is_implied))
        kept[found.node[~is_implied]] = not maximal
    every = _joined(implied)
    node, item, _ = every.where(kept[every.node])
    nodes = np.flatnonzero(kept)
    added = np.bincount(node, minlength=len(generators))[nodes]
    if 16 * len(nodes) * (generators.depth + added.max(initial=0)) > search.memory:
        raise BudgetError(
            f"the closed itemsets would outgrow memory. Raise {setting('min_support')} or {setting('memory_limit')}."
        )
    more = np.full((len(nodes), added.max(initial=0)), PAD, np.int32)
    more[np.searchsorted(nodes, node), concatenated_ranges(np.zeros_like(added), added)] = item
    closed = np.sort(np.hstack([generators.itemsets(nodes), more]), axis=1)
    is_set = (closed != PAD).any(axis=1)
    distinct, place = distinct_rows(closed[is_set])
    own = np.empty(len(distinct), np.int64)
    own[place] = counts[nodes[is_set]]
    return distinct, own


def _extensions(search: Search, generators: Lattice, min_count: int) -> Iterator[_Extensions]:
    """Yield the extensions level by level. Those of the empty set and of single items are the frequent items and pairs."""
    pairs = replace(search).lattice(min_count, 2)
    singles = pairs.level(1)
    level = pairs.level(2)
    yield _Extensions(pairs.parent[singles], pairs.item[singles], pairs.count[singles])
    first = pairs.item[pairs.parent[level]]
    second = pairs.item[level]
    node = generators.find(np.concatenate([first, second])[:, None])
    found = _Extensions(node, np.concatenate([second, first]), np.tile(pairs.count[level], 2)).where(
        node != PAD
    )
    found = found.where(np.lexsort([found.item, found.node]))
    yield found
    for length in range(2, generators.depth + 1):
        found = _longer(search, generators, length, found, min_count)
        yield found


def _longer(
    search: Search, generators: Lattice, length: int, shorter: _Extensions, min_count: int
) -> _Extensions:
    """An item can extend a generator only if it extends each of its subsets."""
    start = generators.level(length).start
    subsets = generators.links(length)
    offsets = offsets_of(np.bincount(shorter.node, minlength=start))
    keys = np.append(
        shorter.node.astype(np.int64) * generators.item_count + shorter.item, np.iinfo(np.int64).max
    )
    fewest = subsets[np.arange(len(subsets)), np.diff(offsets)[subsets].argmin(axis=1)]
    lengths = np.diff(offsets)[fewest]
    parts = []

    def candidates(piece: tuple[int, int]) -> _Extensions:
        rows = slice(*piece)
        row = np.repeat(np.arange(*piece), lengths[rows])
        item = shorter.item[concatenated_ranges(offsets[fewest[rows]], lengths[rows])]
        is_implied = np.zeros(len(row), bool)
        for subset in subsets.T:
            wanted = subset[row].astype(np.int64) * generators.item_count + item
            place = np.searchsorted(keys, wanted)
            extends = keys[place] == wanted
            row, item, place, is_implied = (each[extends] for each in (row, item, place, is_implied))
            is_implied |= shorter.baskets[place] == generators.count[subset[row]]
        return _Extensions(start + row, item, generators.count[start + row] * is_implied)

    for found in in_parallel(
        candidates, weighted_ranges(20 * lengths + 1, 2 + int(lengths.sum()) // _CANDIDATES_PER_BATCH)
    ):
        unknown = np.flatnonzero(found.baskets == 0)
        itemsets = np.column_stack([generators.itemsets(found.node[unknown]), found.item[unknown]])
        found.baskets[unknown] = search.counter.count(itemsets).totals()
        parts.append(found.where(found.baskets >= min_count))
    return _joined(parts)


def _joined(parts: list[_Extensions]) -> _Extensions:
    return _Extensions(*map(np.concatenate, zip(*parts, strict=True)))
