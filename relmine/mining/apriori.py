"""The Apriori driver grows the levels, and owns the thresholds, the budget and the trace."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from relmine.arrays import Flags
from relmine.mining.budget import Budget
from relmine.mining.candidates import extend_by_counting
from relmine.mining.counter import Counter, Extension, TooMany
from relmine.mining.lattice import ROOT, Lattice, Nodes
from relmine.mining.trace import Trace

Admits = Callable[[Lattice, Nodes], Flags]


@dataclass(frozen=True)
class Limits:
    min_count: int
    max_length: int | None
    budget: Budget
    admits: Admits | None = None
    """A frequent itemset must also pass this test, which must fail every superset of an itemset that it fails."""


def apriori(counter: Counter, wanted: Flags, limits: Limits, trace: Trace) -> Lattice:
    """Grow frequent itemsets of the wanted items, one item at a time, until a level comes out empty."""
    lattice = Lattice(counter.census.total, len(wanted))
    while lattice.depth != limits.max_length:
        candidates = lattice.joins if lattice.depth else int(wanted.sum())
        trace.begin(lattice, wanted, candidates)
        started = time.perf_counter()
        found = _next_level(counter, lattice, wanted, limits, trace) if candidates else Extension([], 0)
        if limits.admits:
            admitted = [part.where(limits.admits(lattice, part)) for part in found.frequent]
            found = Extension(admitted, found.pruned)
        frequent = sum(len(part.parent) for part in found.frequent)
        trace.end(candidates, found.pruned, frequent, time.perf_counter() - started)
        if not frequent:
            break
        lattice.add_level(found.frequent)
    return lattice


def _next_level(counter: Counter, lattice: Lattice, wanted: Flags, limits: Limits, trace: Trace) -> Extension:
    if lattice.depth == 0:
        counts = counter.census.counts
        items = np.flatnonzero(wanted & (counts >= limits.min_count))
        return Extension([Nodes(np.full(len(items), ROOT), items, counts[items])], 0)
    budget = limits.budget
    try:
        if not limits.admits and budget.is_hopeless(lattice, limits.min_count, limits.max_length):
            raise TooMany
        if trace.listing and lattice.depth > 1:
            # What is listed as pruned must really go uncounted, also where counting would be quicker.
            return extend_by_counting(counter, lattice, limits.min_count, budget.room(lattice))
        return counter.extend(lattice, limits.min_count, budget.room(lattice))
    except TooMany:
        raise budget.refuse_itemsets(lattice, limits.min_count, limits.max_length) from None
