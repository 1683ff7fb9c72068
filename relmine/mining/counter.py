"""What the Apriori driver asks of whoever counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
import sqlalchemy as sa

from relmine.arrays import Floats, Ints, offsets_of
from relmine.mining.lattice import Lattice, Nodes


@dataclass(frozen=True)
class Census:
    """Level 1. Everywhere else in mining, an item is its rank here: rarest first, ties by code."""

    by_code: Ints
    """The number of baskets that hold each code of the vocabulary."""
    sizes: Ints
    """The number of baskets with 0, 1, 2 … products."""
    ranked_by: Ints | None = None
    """Other counts that settle the ranks, where these are of only some baskets."""

    @classmethod
    def sum(cls, parts: Sequence["Census"]) -> "Census":
        sizes = np.zeros(max(len(part.sizes) for part in parts), np.int64)
        for part in parts:
            sizes[: len(part.sizes)] += part.sizes
        return cls(np.sum([part.by_code for part in parts], axis=0), sizes)

    @property
    def total(self) -> int:
        return int(self.sizes.sum())

    @cached_property
    def code(self) -> Ints:
        # Rarest first keeps each projection short.
        return np.argsort(self.by_code if self.ranked_by is None else self.ranked_by, kind="stable").astype(
            np.int32
        )

    @cached_property
    def rank(self) -> Ints:
        rank = np.empty_like(self.code)
        rank[self.code] = np.arange(len(rank))
        return rank

    @cached_property
    def counts(self) -> Ints:
        return self.by_code[self.code]


class Extension(NamedTuple):
    frequent: list[Nodes]
    pruned: int
    """Candidates that were not counted, because a subset is infrequent."""


@dataclass(frozen=True, eq=False)
class Groups:
    """Baskets in numbered groups. A basket that has no row here is not counted."""

    rows: sa.FromClause
    """With the columns `basket` and `number`."""
    size: int
    are_sizes: bool = False
    """Whether a basket's number is its number of products, which a counter may know without asking."""
    split: "Split | None" = None
    """How they follow from coarser groups, for a counter that holds the baskets."""

    @property
    def query(self) -> "sa.Select[Any, Any]":
        return sa.select(self.rows.c.basket, self.rows.c.number)


class Split(NamedTuple):
    """Each run of `run` groups, once for the baskets without one of the items and once for each item."""

    groups: Groups
    run: int
    items: Ints

    def number(self, coarse: Any, place: Any) -> Any:
        """In SQL or NumPy. `place` counts the items from 1, and is 0 for none."""
        within = coarse % self.run
        return (coarse - within) * (len(self.items) + 1) + place * self.run + within


class Tally(NamedTuple):
    """Itemset i has the entries `offsets[i]:offsets[i + 1]`: one for each group that holds it, in no order."""

    offsets: Ints
    group: Ints
    baskets: Ints
    amount: Floats | None = None

    @classmethod
    def of_entries(
        cls, size: int, itemset: Ints, group: Ints, baskets: Ints, amount: Floats | None
    ) -> "Tally":
        order = np.argsort(itemset, kind="stable")
        offsets = offsets_of(np.bincount(itemset, minlength=size))
        return cls(offsets, group[order], baskets[order], None if amount is None else amount[order])

    @classmethod
    def end_to_end(cls, parts: Sequence["Tally"]) -> "Tally":
        """Of different itemsets in the same baskets."""
        amounts = [part.amount for part in parts if part.amount is not None]
        return cls(
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.group for part in parts]),
            np.concatenate([part.baskets for part in parts]),
            np.concatenate(amounts) if amounts else None,
        )

    def plus(self, other: "Tally") -> "Tally":
        """Of the same itemsets in other baskets."""
        if self.amount is None and not (self.group.any() or other.group.any()):
            totals = self.totals() + other.totals()
            return Tally(
                offsets_of(totals > 0), np.zeros(np.count_nonzero(totals), np.int32), totals[totals > 0]
            )
        keys = np.concatenate([each.itemset << 32 | each.group for each in (self, other)])
        keys, place = np.unique(keys, return_inverse=True)
        baskets = np.bincount(place, np.concatenate([self.baskets, other.baskets]), len(keys)).astype(
            np.int64
        )
        amounts = [each.amount for each in (self, other) if each.amount is not None]
        amount = np.bincount(place, np.concatenate(amounts), len(keys)).astype(float) if amounts else None
        return Tally.of_entries(len(self.offsets) - 1, keys >> 32, keys & 0xFFFFFFFF, baskets, amount)

    @property
    def itemset(self) -> Ints:
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def totals(self) -> Ints:
        return np.diff(offsets_of(self.baskets)[self.offsets])

    def amounts(self) -> Floats:
        return np.bincount(self.itemset, self.amount, len(self.offsets) - 1).astype(np.float64)

    def dense(self, groups: int) -> Ints:
        table = np.zeros((len(self.offsets) - 1, groups), np.int64)
        table[self.itemset, self.group] = self.baskets
        return table


class TooMany(Exception):
    """A level has more frequent itemsets than there is room for."""


class Counter(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def census(self) -> Census: ...

    def extend(self, lattice: Lattice, min_count: int, room: int) -> Extension:
        """The frequent joins of two siblings on the top level. Raises TooMany beyond `room` of them."""

    def count(self, itemsets: Ints, by: Groups | None = None, weight: bool = False) -> Tally:
        """Count the padded rows, with no threshold; `weight` also sums their items' amounts in those baskets."""
