"""The Apriori driver asks two things of a counter: to extend a level, and to count named itemsets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
import sqlalchemy as sa

from relmine.arrays import Floats, Ints, offsets_of
from relmine.mining.lattice import Lattice, Nodes
from relmine.sources.database import Database, Query

NO_ITEM = -1


class CodedLines(Protocol):
    """A counter is made from these lines, whose items are codes below `code_count`, or NO_ITEM."""

    database: Database
    code_count: int
    products: range

    @property
    def most_held(self) -> int: ...

    def held(self) -> Query: ...

    def amounts(self) -> Query: ...


@dataclass(frozen=True)
class Census:
    """The census is level 1. It gives each code its number as an item, by rank: rarest first, and ties by code."""

    by_code: Ints
    """This many baskets hold each code."""
    sizes: Ints
    """This many baskets hold 0, 1, 2 … products."""
    ranked_by: Ints | None = None
    """A census of only some baskets ranks the codes by these counts of all of them."""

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
    """This many candidates were not counted, because a subset is infrequent."""


@dataclass(frozen=True, eq=False)
class Groups:
    """`rows` puts each `basket` into the group with its `number`. A basket without a row is not counted."""

    rows: sa.FromClause
    size: int
    are_sizes: bool = False
    """If a basket's number is its number of products, a counter may know it without asking."""

    @property
    def query(self) -> "sa.Select[Any, Any]":
        return sa.select(self.rows.c.basket, self.rows.c.number)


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
        """Join the tallies of different itemsets in the same baskets."""
        amounts = [part.amount for part in parts if part.amount is not None]
        return cls(
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.group for part in parts]),
            np.concatenate([part.baskets for part in parts]),
            np.concatenate(amounts) if amounts else None,
        )

    def plus(self, other: "Tally") -> "Tally":
        """Add the tally of the same itemsets in other baskets."""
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
        """Return the frequent joins of two siblings on the top level, or raise TooMany beyond `room` of them."""

    def count(self, itemsets: Ints, by: Groups | None = None, weight: bool = False) -> Tally:
        """Count the padded rows, with no threshold; `weight` also sums their items' amounts in those baskets."""
