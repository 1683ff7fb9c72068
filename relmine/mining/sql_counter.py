"""Counting with GROUP BY in the source database. Only counts leave it."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import sqlalchemy as sa

from relmine.arrays import Ints, to_numpy
from relmine.mining.candidates import extend_by_counting
from relmine.mining.counter import Census, Extension, Groups, Tally, TooMany
from relmine.mining.lattice import PAD, Lattice, Nodes
from relmine.model.baskets import NO_ITEM, Baskets
from relmine.sources import functions as fn

# Keeps a statement that carries its itemsets as text within every server's packet size.
_ITEMSETS_PER_STATEMENT = 100_000


class SqlCounter:
    name = "sql"

    def __init__(self, baskets: Baskets) -> None:
        self._baskets = baskets
        self._database = baskets.database
        held = self._database.step(baskets.held(), "held")
        self._held = self._database.keep(
            sa.select(held).distinct(),
            "basket_items",
            "List what each basket holds",
            index=["basket", "item"],
        )
        self.census = Census(self._count_items(), self._count_sizes())

    def extend(self, lattice: Lattice, min_count: int, room: int) -> Extension:
        if lattice.depth > 1:
            return extend_by_counting(self, lattice, min_count, room)
        # Every pair of frequent items is a candidate, so the database finds the pairs itself.
        singles = lattice.level(1)
        nodes = {
            "item": self.census.code[lattice.item[singles]],
            "node": np.arange(singles.start, singles.stop),
        }
        wanted = self._database.relation("frequent_items", nodes)
        rows = sa.select(self._held.c.basket, wanted.c.node).join_from(
            self._held, wanted, wanted.c.item == self._held.c.item
        )
        held = self._database.keep(rows, "frequent_held", "Keep the frequent items", index=["basket", "node"])
        a, b = held.alias("a"), held.alias("b")
        count = sa.func.count()
        query = (
            sa.select(a.c.node.label("first_item"), b.c.node.label("second_item"), count.label("baskets"))
            .join_from(a, b, sa.and_(a.c.basket == b.c.basket, a.c.node < b.c.node))
            .group_by(a.c.node, b.c.node)
            .having(count >= min_count)
        )
        found = self._database.fetch(query.limit(room + 1), "Level 2: count the pairs")
        if found.num_rows > room:
            raise TooMany
        first, second, counts = map(to_numpy, found.columns)
        return Extension([Nodes(first, lattice.item[second], counts).where(np.lexsort([second, first]))], 0)

    def count(self, itemsets: Ints, by: Groups | None = None, weight: bool = False) -> Tally:
        itemsets = np.sort(itemsets, axis=1)
        entries: list[tuple[Ints, ...]] = [(np.empty(0, np.int64),) * 3 + (np.empty(0),)]
        for chosen, length in _by_length(itemsets):
            rows = itemsets[chosen, itemsets.shape[1] - length :]
            entries.append(self._count_equally_long(rows, chosen, by, weight))
        itemset, group, baskets, amount = map(np.concatenate, zip(*entries, strict=True))
        return Tally.of_entries(len(itemsets), itemset, group, baskets, amount if weight else None)

    def _count_items(self) -> Ints:
        item = self._held.c.item
        query = sa.select(item, sa.func.count().label("baskets")).where(item != NO_ITEM).group_by(item)
        return self._spread(query, "Level 1: count the items", self._baskets.vocabulary.size)

    def _count_sizes(self) -> Ints:
        products = self._baskets.vocabulary.products
        size = fn.count_if(self._held.c.item.between(products.start, products.stop - 1))
        sizes = self._database.step(sa.select(size.label("size")).group_by(self._held.c.basket), "sizes")
        query = sa.select(sizes.c.size, sa.func.count().label("baskets")).group_by(sizes.c.size)
        return self._spread(query, "Count the baskets by size", 1)

    def _spread(self, query: "sa.Select[int, int]", purpose: str, length: int) -> Ints:
        index, counts = map(to_numpy, self._database.fetch(query, purpose).columns)
        return np.bincount(index, counts, length).astype(np.int64)

    def _count_equally_long(
        self, rows: Ints, numbers: Ints, by: Groups | None, weight: bool
    ) -> tuple[Ints, ...]:
        holders = self._holders(self.census.code[rows], numbers)
        source: sa.FromClause = holders
        keys = [holders.c.itemset]
        count: fn.Expression = sa.func.count()
        amount: sa.ColumnElement[float] = sa.literal(0.0)
        if by:
            source = source.join(by.rows, by.rows.c.basket == holders.c.basket)
            keys.append(by.rows.c.number)
        if weight and rows.size:
            columns = {"itemset": np.repeat(numbers, rows.shape[1]), "item": self.census.code[rows].ravel()}
            members, amounts = self._database.relation("members", columns), self._amounts
            source = source.join(members, members.c.itemset == holders.c.itemset).outerjoin(
                amounts, sa.and_(amounts.c.basket == holders.c.basket, amounts.c.item == members.c.item)
            )
            count, amount = (
                fn.count_distinct(holders.c.basket),
                sa.func.coalesce(sa.func.sum(amounts.c.amount), 0),
            )
        figures = [count.label("baskets"), *([fn.as_float(amount).label("amount")] if weight else [])]
        query = sa.select(*keys, *figures).select_from(source).group_by(*keys)
        found = self._database.fetch(query, f"Level {rows.shape[1]}: count the candidates")
        nothing = np.zeros(found.num_rows, np.int64)
        return (
            to_numpy(found["itemset"]),
            to_numpy(found["number"]) if by else nothing,
            to_numpy(found["baskets"]),
            to_numpy(found["amount"], np.float64) if weight else nothing,
        )

    def _holders(self, codes: Ints, numbers: Ints) -> sa.CTE:
        """(basket, itemset), found one item at a time so that itemsets share the work on their prefixes."""
        database, length = self._database, codes.shape[1]
        if length == 0:
            empty = database.relation("itemsets", {"itemset": numbers})
            every = sa.select(self._held.c.basket, empty.c.itemset).join_from(self._held, empty, sa.true())
            return database.step(every.distinct(), "holders")
        prefix = np.zeros(len(codes), np.int64)
        holders = None
        for depth, items in enumerate(codes.T, start=1):
            shorter, chosen, own = prefix, np.arange(len(codes)), numbers
            if depth < length:
                _, chosen, prefix = np.unique(prefix << 32 | items, return_index=True, return_inverse=True)
                own = prefix[chosen]
            columns = {"prefix": shorter[chosen]} if depth > 1 else {}
            steps = database.relation(
                f"candidates_{depth}", columns | {"item": items[chosen], "itemset": own}
            )
            held = self._held.alias(f"item_{depth}")
            query = sa.select(held.c.basket, steps.c.itemset)
            if holders is None:
                query = query.join_from(steps, held, held.c.item == steps.c.item)
            else:
                query = query.join_from(holders, steps, steps.c.prefix == holders.c.itemset)
                query = query.join(
                    held, sa.and_(held.c.basket == holders.c.basket, held.c.item == steps.c.item)
                )
            holders = database.step(query, f"holders_{depth}")
        assert holders is not None
        return holders

    @cached_property
    def _amounts(self) -> sa.FromClause:
        return self._database.keep(
            self._baskets.amounts(), "amounts", "List the amounts", index=["basket", "item"]
        )


def _by_length(itemsets: Ints) -> Iterator[tuple[Ints, int]]:
    lengths = (itemsets != PAD).sum(axis=1)
    for length in np.flatnonzero(np.bincount(lengths)):
        chosen = np.flatnonzero(lengths == length)
        for start in range(0, len(chosen), _ITEMSETS_PER_STATEMENT):
            yield chosen[start : start + _ITEMSETS_PER_STATEMENT], int(length)
