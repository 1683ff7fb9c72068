"""The budget says how many itemsets and rules fit in memory, and which limits would make a search fit."""

import math
import os
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from relmine.arrays import Ints
from relmine.caller import setting, settings
from relmine.deferred import deferred
from relmine.errors import BudgetError
from relmine.mining.jit import Loop
from relmine.mining.lattice import Lattice
from relmine.wording import byte_size, counted, listed, share_at_least

# Windows lacks this module.
resource = deferred("resource")

_MOST_NODES = 2**31 - 2**24
_LONGEST = 64
_CGROUPS = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")


def default_memory() -> int:
    """Return half of the memory that the machine or the container allows, in bytes."""
    limits = []
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for file in _limit_files():
        with suppress(ValueError, OSError):
            limits.append(int(file.read_text()))
    with suppress(ImportError):
        limits += [limit for limit in resource.getrlimit(resource.RLIMIT_AS)[:1] if limit > 0]
    return min(limits, default=8 * 2**30) // 2


def _limit_files() -> Iterator[Path]:
    """Yield the files that may limit the memory of this process's cgroup or of one above it, in v2 or v1."""
    groups = [Path()]
    with suppress(OSError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or "memory" in controllers.split(","):
                own = Path(group.lstrip("/"))
                groups += [own, *own.parents]
    for folder in groups:
        yield _CGROUPS / folder / "memory.max"
        yield _CGROUPS / "memory" / folder / "memory.limit_in_bytes"


def itemset_bytes(length: int) -> int:
    """Estimate an itemset's memory: its node, its links, its result row, and a copy of that row for sorting."""
    return 96 + 16 * length


def rule_bytes(length: int) -> int:
    return 200 + 12 * length


@dataclass(frozen=True)
class Budget:
    memory: int
    for_rules: bool = False

    def room(self, lattice: Lattice) -> int:
        """Return how many itemsets the next level may have."""
        fitting = self._free(lattice) // itemset_bytes(lattice.depth + 1)
        return max(0, min(fitting, _MOST_NODES - len(lattice)))

    def is_hopeless(self, lattice: Lattice, min_count: int, max_length: int | None) -> bool:
        """Tell whether the top level already proves that the deeper ones cannot fit.

        Siblings that each miss very few of their parent's baskets are frequent in every combination.
        """
        room = self.room(lattice)
        needed = room.bit_length()
        if lattice.widest_family < needed:
            return False
        widest = _most_nearly_whole.sized(lattice.width(lattice.depth))(
            lattice.first_child, lattice.count, *lattice.starts[-3:-1], min_count, needed
        )
        longest = min(needed, (max_length or _LONGEST) - lattice.depth + 1)
        return sum(math.comb(widest, chosen) for chosen in range(2, longest + 1)) > room

    def refuse_itemsets(self, lattice: Lattice, min_count: int, max_length: int | None) -> BudgetError:
        """Return the error for a search that is too large. Its remedies rest on upper bounds, so each does fit."""

        def fits(count: int, length: int) -> bool:
            return self._most_bytes(lattice, count, length) <= self.memory

        counts = range(min_count + 1, lattice.total + 1)
        count = counts.start + bisect_left(counts, True, key=lambda n: fits(n, max_length or _LONGEST))
        length = bisect_left(range(1, _LONGEST), True, key=lambda n: not fits(min_count, n))
        remedies = []
        if count <= lattice.total:
            share = share_at_least(count, lattice.total)
            remedies.append(f"{settings(min_support=share)} ({counted(count, 'basket')})")
        if length >= (2 if self.for_rules else 1):
            remedies.append(settings(max_length=length))
        what = "rules" if self.for_rules else "frequent itemsets"
        return self._refusal(f"at a minimum of {counted(min_count, 'basket')}, the {what}", remedies)

    def check_rules(self, lattice: Lattice, needed_bytes: int, min_count: int) -> None:
        if needed_bytes > self._free(lattice):
            raise self.refuse_itemsets(lattice, min_count, lattice.depth)

    def check_size(self, needed_bytes: int) -> None:
        if needed_bytes > self.memory:
            raise self._refusal("the rules", [])

    def _refusal(self, what: str, remedies: list[str]) -> BudgetError:
        in_general = f"A higher {setting('min_support')} or a lower {setting('max_length')} may fit"
        way_out = f"{listed(remedies, 'or')} would fit" if remedies else in_general
        return BudgetError(
            f"{what} would outgrow {byte_size(self.memory)} of memory.\n"
            f"{way_out}; {setting('memory_limit')} allows more."
        )

    def _free(self, lattice: Lattice) -> int:
        return self.memory - sum(lattice.width(n) * itemset_bytes(n) for n in range(1, lattice.depth + 1))

    def _most_bytes(self, lattice: Lattice, min_count: int, max_length: int) -> float:
        """Bound a search's memory by the known levels at this count, plus every combination of siblings beyond them."""

        def cost(length: int) -> int:
            rules = length if self.for_rules and length > 1 else 0
            return itemset_bytes(length) + rules * rule_bytes(length)

        known = range(1, min(lattice.depth, max_length) + 1)
        total = float(
            sum(np.count_nonzero(lattice.count[lattice.level(n)] >= min_count) * cost(n) for n in known)
        )
        top = lattice.level(lattice.depth)
        families: Ints = np.bincount(np.bincount(lattice.parent[top][lattice.count[top] >= min_count]))
        for size in np.flatnonzero(families).tolist():
            for chosen in range(2, min(size, max_length - lattice.depth + 1) + 1):
                combinations = min(math.comb(size, chosen), 2**70) * float(families[size])
                total += combinations * cost(lattice.depth - 1 + chosen)
        return total


@Loop
def _most_nearly_whole(
    first_child: Ints, count: Ints, start: int, stop: int, min_count: int, needed: int
) -> int:
    """Return the most siblings of which any `needed` together are sure to be frequent.

    The parents are the nodes `start:stop`, and `first_child` and `count` are the lattice's columns.
    """
    most = 0
    for parent in range(start, stop):
        if first_child[parent + 1] - first_child[parent] >= needed:
            least = count[parent] - (count[parent] - min_count) // needed
            own = 0
            for child in range(first_child[parent], first_child[parent + 1]):
                own += int(count[child] >= least)
            most = max(most, own)
    return most
