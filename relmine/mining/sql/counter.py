"""This counter uses GROUP BY in the source database. Only counts leave it."""

from functools import cached_property

import numpy as np
import sqlalchemy as sa

from relmine.arrays import Ints, to_numpy
from relmine.mining.candidates import extend_by_counting
from relmine.mining.counter import NO_ITEM, Census, CodedLines, Extension, Groups, Tally, TooMany
from relmine.mining.lattice import PAD, Lattice, Nodes
from relmine.mining.sql.words import Words
from relmine.sources import functions as fn

# Keeps a statement that carries its itemsets as text within every server's packet size.
_ITEMSETS_PER_STATEMENT = 100_000


class SqlCounter:
    name = "sql"

    def __init__(self, lines: CodedLines) -> None:
        self._lines = lines
        self._database = lines.database
        held = self._database.step(lines.held(), "held")
        self._held = self._database.keep(
            sa.select(held).distinct(),
            "basket_items",
            "List what each basket holds",
            index=["basket", "item"],
        )
        self.census = Census(self._count_items(), self._count_sizes())
        self._words = Words(self._database, self._held, self.census.code)

    def extend(self, lattice: Lattice, min_count: int, room: int) -> Extension:
        if lattice.depth > 1:
            return extend_by_counting(self, lattice, min_count, room)
        # Every pair of frequent items is a candidate, so the database finds the pairs itself.
        singles = lattice.item[lattice.level(1)]
        rows = self._words.rows(singles)
        a, b = rows.alias("a"), rows.alias("b")
        count = sa.func.count()
        query = (
            sa.select(a.c.item.label("first_item"), b.c.item.label("second_item"), count.label("baskets"))
            .join_from(a, b, sa.and_(a.c.basket == b.c.basket, a.c.item < b.c.item))
            .group_by(a.c.item, b.c.item)
            .having(count >= min_count)
        )
        found = self._database.fetch(query.limit(room + 1), "Level 2: count the pairs")
        if found.num_rows > room:
            raise TooMany
        first, second, counts = map(to_numpy, found.columns)
        # Items that an earlier search needed may be there too.
        order = np.lexsort([second, first])
        order = order[np.isin(first[order], singles) & np.isin(second[order], singles)]
        return Extension([Nodes(1 + np.searchsorted(singles, first), second, counts).where(order)], 0)

    def count(self, itemsets: Ints, by: Groups | None = None, weight: bool = False) -> Tally:
        itemsets = np.sort(itemsets, axis=1)
        lengths = (itemsets != PAD).sum(axis=1)
        entries: list[tuple[Ints, ...]] = [(np.empty(0, np.int64),) * 3 + (np.empty(0),)]
        for length in np.flatnonzero(np.bincount(lengths))[::-1]:
            numbers = np.flatnonzero(lengths == length)
            rows = itemsets[numbers, itemsets.shape[1] - length :]
            if length > 1:
                self._words.prepare(rows)
            for start in range(0, len(rows), _ITEMSETS_PER_STATEMENT):
                some = slice(start, start + _ITEMSETS_PER_STATEMENT)
                entries.append(self._count_equally_long(rows[some], numbers[some], by, weight))
        itemset, group, baskets, amount = map(np.concatenate, zip(*entries, strict=True))
        return Tally.of_entries(len(itemsets), itemset, group, baskets, amount if weight else None)

    def _count_items(self) -> Ints:
        item = self._held.c.item
        query = sa.select(item, sa.func.count().label("baskets")).where(item != NO_ITEM).group_by(item)
        return self._spread(query, "Level 1: count the items", self._lines.code_count)

    def _count_sizes(self) -> Ints:
        products = self._lines.products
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
        is_packed = rows.shape[1] > 1 and not (by or weight)
        holders = (self._words.of if is_packed else self._holders)(rows, numbers)
        source: sa.FromClause = holders
        keys = [holders.c.itemset]
        count = fn.as_integer(sa.func.sum(fn.bit_count(holders.c.bits))) if is_packed else sa.func.count()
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
        query = sa.select(*keys, *figures).select_from(source).group_by(*keys).having(count > 0)
        found = self._database.fetch(query, f"Level {rows.shape[1]}: count the candidates")
        nothing = np.zeros(found.num_rows, np.int64)
        return (
            to_numpy(found["itemset"]),
            to_numpy(found["number"]) if by else nothing,
            to_numpy(found["baskets"]),
            to_numpy(found["amount"], np.float64) if weight else nothing,
        )

    def _holders(self, rows: Ints, numbers: Ints) -> sa.CTE:
        """Return a step with a row (basket, itemset) wherever a basket holds an itemset."""
        if rows.shape[1] > 1:
            return self._words.holders(rows, numbers)
        held = self._held
        if rows.size:
            wanted = self._database.relation(
                "itemsets", {"item": self.census.code[rows[:, 0]], "itemset": numbers}
            )
            query = sa.select(held.c.basket, wanted.c.itemset).join_from(
                held, wanted, wanted.c.item == held.c.item
            )
        else:
            wanted = self._database.relation("itemsets", {"itemset": numbers})
            query = sa.select(held.c.basket, wanted.c.itemset).join_from(held, wanted, sa.true()).distinct()
        return self._database.step(query, "holders")

    @cached_property
    def _amounts(self) -> sa.FromClause:
        return self._database.keep(
            self._lines.amounts(), "amounts", "List the amounts", index=["basket", "item"]
        )
