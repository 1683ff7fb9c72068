"""The trace gives an account of each level and, on a small input, of each candidate, as a textbook gives it."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from relmine.arrays import Flags
from relmine.mining.counter import Counter
from relmine.mining.lattice import Lattice
from relmine.observer import Observer
from relmine.wording import counted

_MOST_LISTED = 50
Codes = tuple[int, ...]


class Trace:
    def __init__(
        self, counter: Counter, label: Callable[[int], str], min_count: int, observer: Observer, shown: bool
    ) -> None:
        self.levels: list[dict[str, int]] = []
        self.listing: dict[Codes, Codes | None] = {}
        """On a small input, this maps each of the level's candidates to an infrequent subset, if it has one."""
        self._counter = counter
        self._label = label
        self._min_count = min_count
        self._observer = observer
        self._shown = shown

    def begin(self, lattice: Lattice, wanted: Flags, candidates: int) -> None:
        self._observer.stage(f"Level {lattice.depth + 1}: {counted(candidates, 'candidate')}")
        is_small = max(candidates, lattice.width(lattice.depth)) <= _MOST_LISTED
        self.listing = dict(self._join_by_name(lattice, wanted)) if self._shown and is_small else {}

    def end(self, candidates: int, pruned: int, frequent: int, seconds: float) -> None:
        if self.listing:
            candidates = len(self.listing)
            pruned = sum(map(bool, self.listing.values()))
        if not candidates:
            return
        level = len(self.levels) + 1
        self.levels.append({"level": level, "candidates": candidates, "pruned": pruned, "frequent": frequent})
        if self._shown:
            figures = f"{counted(candidates, 'candidate')}, {pruned:,} pruned, {frequent:,} frequent, {seconds:.3f} s"
            self._observer.trace([f"Level {level}: {figures}", *self._fates()])

    def _join_by_name(self, lattice: Lattice, wanted: Flags) -> Iterator[tuple[Codes, Codes | None]]:
        """Textbooks join in the order of the names. The candidates that survive pruning are the same in any order."""
        code = self._counter.census.code
        if lattice.depth == 0:
            yield from (((single,), None) for single in sorted(code[wanted].tolist()))
            return
        top = lattice.level(lattice.depth)
        frequent = sorted(
            map(tuple, np.sort(code[lattice.itemsets(np.arange(top.start, top.stop))]).tolist())
        )
        for first, second in combinations(frequent, 2):
            if first[:-1] == second[:-1]:
                joined = (*first, second[-1])
                yield (
                    joined,
                    next((s for s in combinations(joined, lattice.depth) if s not in frequent), None),
                )

    def _fates(self) -> Iterator[str]:
        survivors = [codes for codes, lacking in self.listing.items() if not lacking]
        counts = {}
        if survivors:
            with self._observer.aside():
                tally = self._counter.count(self._counter.census.rank[np.array(survivors)])
            counts = dict(zip(survivors, tally.totals(), strict=True))
        width = max(map(len, map(self._name, self.listing)), default=0)
        for codes, lacking in self.listing.items():
            if lacking:
                fate = f"pruned: {self._name(lacking)} is infrequent"
            else:
                fate = f"count {counts[codes]}: {'frequent' if counts[codes] >= self._min_count else 'infrequent'}"
            yield f"  {self._name(codes):<{width}}  {fate}"

    def _name(self, codes: Codes) -> str:
        rank = self._counter.census.rank
        return "{" + ", ".join(self._label(rank[code]) for code in codes) + "}"
