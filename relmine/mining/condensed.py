"""Generators, and the closed and maximal itemsets that follow from them without the full lattice."""

import numpy as np

from relmine.arrays import Flags, Ints, concatenated_ranges, distinct_rows, offsets_of
from relmine.errors import BudgetError
from relmine.mining.lattice import PAD, Lattice, Nodes
from relmine.mining.search import Search
from relmine.mining.threads import weighted_ranges

_CANDIDATES_PER_BATCH = 1_000_000


def is_generator(lattice: Lattice, nodes: Nodes) -> Flags:
    """Whether each has fewer baskets than every subset. A subset that is missing was no generator itself."""
    generates = nodes.support < lattice.count[nodes.parent]
    for subsets in lattice.links(lattice.depth).T:
        subset = lattice.child(subsets[nodes.parent - lattice.starts[lattice.depth]], nodes.item)
        generates &= (subset != PAD) & (nodes.support < lattice.count[subset])
    return generates


def closures(search: Search, generators: Lattice, min_count: int, maximal: bool) -> tuple[Ints, Ints]:
    """The closed or maximal itemsets as padded rows, shortest first, and their counts."""
    search.observer.stage("Find the closures")
    levels = search.levels
    pairs, search.levels = search.lattice(min_count, 2), levels
    nodes = np.arange(len(generators) if search.total >= min_count else 0)
    if maximal:
        subsets = [generators.links(length).ravel() for length in range(1, generators.depth + 1)]
        nodes = np.setdiff1d(nodes, np.concatenate([nodes[:0], *subsets]))
    rows, counts = generators.itemsets(nodes), generators.count[nodes]
    owner, item, together = _extensions(
        search, pairs, rows, np.full(len(rows), min_count) if maximal else counts
    )
    implied = together == counts[owner]
    added = np.bincount(owner[implied], minlength=len(rows))
    if 16 * len(rows) * (rows.shape[1] + added.max(initial=0)) > search.memory:
        raise BudgetError("the closed itemsets would outgrow memory. Raise --min-support or --memory-limit.")
    more = np.full((len(rows), added.max(initial=0)), PAD, np.int32)
    more[owner[implied], concatenated_ranges(np.zeros_like(added), added)] = item[implied]
    closed = np.sort(np.hstack([rows, more]), axis=1)
    kept = (closed != PAD).any(axis=1)
    kept[owner[~implied]] = False
    distinct, place = distinct_rows(closed[kept])
    own = np.empty(len(distinct), np.int64)
    own[place] = counts[kept]
    return distinct, own


def _extensions(search: Search, pairs: Lattice, rows: Ints, least: Ints) -> tuple[Ints, ...]:
    """(row, item, count) for each further item that at least `least` of a row's baskets hold, by row."""
    offsets, partners, counts = _partners(pairs)
    rarest = np.where(rows == PAD, pairs.item_count, rows).min(axis=1, initial=pairs.item_count)
    # Each item's partners are ordered by falling count, so those with enough baskets come first.
    keys = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets)) * (search.total + 1) - counts
    lengths = (
        np.searchsorted(keys, rarest.astype(np.int64) * (search.total + 1) - least, "right") - offsets[rarest]
    )
    found = [(np.empty(0, np.int64),) * 3]
    for start, stop in weighted_ranges(lengths + 1, 1 + int(lengths.sum()) // _CANDIDATES_PER_BATCH):
        owner = np.repeat(np.arange(start, stop), lengths[start:stop])
        item = partners[concatenated_ranges(offsets[rarest[start:stop]], lengths[start:stop])]
        for column in rows.T[::-1]:
            pair = pairs.find(np.column_stack([column[owner], item]))
            could = (pair != PAD) & (pairs.count[pair] >= least[owner])
            owner, item = owner[could], item[could]
        together = search.counter.count(np.column_stack([rows[owner], item])).totals()
        found.append(tuple(each[together >= least[owner]] for each in (owner, item, together)))
    return tuple(map(np.concatenate, zip(*found, strict=True)))


def _partners(pairs: Lattice) -> tuple[Ints, Ints, Ints]:
    """Each item's frequent partners with their counts; after the last item, those of the empty set."""
    singles, level = pairs.level(1), pairs.level(2)
    first, second = pairs.item[pairs.parent[level]], pairs.item[level]
    owner = np.concatenate([first, second, np.full(pairs.width(1), pairs.item_count)])
    partner = np.concatenate([second, first, pairs.item[singles]])
    counts = np.concatenate([pairs.count[level], pairs.count[level], pairs.count[singles]])
    order = np.lexsort([-counts, owner])
    return offsets_of(np.bincount(owner, minlength=pairs.item_count + 1)), partner[order], counts[order]
