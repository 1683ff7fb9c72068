"""This SQL finds an itemset's baskets in words of bits, so that one joined row stands for many baskets.

The baskets that hold an itemset's rarest item are numbered, and each of its other items has a bit for each of them.
"""

import numpy as np
import sqlalchemy as sa

from relmine.arrays import Ints, distinct
from relmine.sources import functions as fn
from relmine.sources.database import Database

# The sign bit stays clear, since databases disagree about it.
_BITS = 63


class Words:
    def __init__(self, database: Database, held: sa.FromClause, code: Ints) -> None:
        self._database = database
        self._held = held
        self._code = code
        self._items = self._pairs = np.empty(0, np.int64)

    def rows(self, items: Ints) -> sa.FromClause:
        """Return a table of (basket, item) rows that covers at least these distinct items."""
        if not _covers(self._items, items):
            wanted = self._database.relation("wanted_items", {"code": self._code[items], "item": items})
            query = sa.select(self._held.c.basket, wanted.c.item).join_from(
                self._held, wanted, wanted.c.code == self._held.c.item
            )
            self._rows = self._database.keep(query, "wanted_rows", "Keep the items that matter", ["basket"])
            self._items = items
        return self._rows

    def prepare(self, itemsets: Ints) -> None:
        """Build the words for these rows of rising items, unless those of an earlier level already cover them."""
        pairs = distinct(_pair_keys(itemsets))
        if _covers(self._pairs, pairs):
            return
        database = self._database
        first, second = np.divmod(pairs, 1 << 32)
        rows = self.rows(distinct(np.concatenate([first, second])))
        # A step that is worked out again for each statement must number the baskets alike each time.
        place = sa.func.row_number().over(
            partition_by=rows.c.item, order_by=None if database.keeps_tables else rows.c.basket
        )
        firsts = database.relation("first_of_pairs", {"item": distinct(first)})
        numbered = (
            sa.select(rows, place.label("place"))
            .join_from(rows, firsts, firsts.c.item == rows.c.item)
            .subquery("numbered")
        )
        word = fn.as_code(fn.quotient(numbered.c.place, _BITS))
        flag = fn.bit(fn.as_code(numbered.c.place - word * _BITS))
        query = sa.select(numbered.c.basket, numbered.c.item, word.label("word"), flag.label("flag"))
        places = database.keep(query, "places", "Give each item's baskets a bit each", ["item", "word"])
        wanted = database.relation(
            "pairs", {"first_item": first, "second_item": second, "pair": np.arange(len(pairs))}
        )
        together = places.join(
            rows, sa.and_(rows.c.basket == places.c.basket, rows.c.item > places.c.item)
        ).join(wanted, sa.and_(wanted.c.first_item == places.c.item, wanted.c.second_item == rows.c.item))
        packed = sa.select(wanted.c.pair, places.c.word, fn.all_bits(places.c.flag).label("bits"))
        packed = (
            packed.select_from(together)
            .where(rows.c.item >= int(second.min()))
            .group_by(wanted.c.pair, places.c.word)
        )
        self._words = database.keep(
            packed, "pair_words", "Pack each pair's baskets into words", ["pair", "word"]
        )
        self._places = places
        self._pairs = pairs

    def of(self, itemsets: Ints, numbers: Ints) -> sa.CTE:
        """Select (itemset, word, bits) for prepared itemsets, joining one item at a time so that prefixes are shared."""
        database = self._database
        pairs = np.searchsorted(self._pairs, _pair_keys(itemsets))
        prefix = np.zeros(len(pairs), np.int64)
        found: sa.CTE | None = None
        for length, pair in enumerate(pairs.T, start=2):
            shorter = prefix
            chosen = np.arange(len(pairs))
            own = numbers
            if length < itemsets.shape[1]:
                _, chosen, prefix = np.unique(prefix << 32 | pair, return_index=True, return_inverse=True)
                own = prefix[chosen]
            columns: dict[str, Ints] = {} if found is None else {"prefix": shorter[chosen]}
            steps = database.relation(
                f"candidates_{length}", columns | {"pair": pair[chosen], "itemset": own}
            )
            words = self._words.alias(f"item_{length}")
            if found is None:
                query = sa.select(steps.c.itemset, words.c.word, words.c.bits)
                query = query.join_from(steps, words, words.c.pair == steps.c.pair)
            else:
                # No planner moves an outer join, so none pairs up words before it has looked at the candidates.
                source = found.join(steps, steps.c.prefix == found.c.itemset).outerjoin(
                    words, sa.and_(words.c.pair == steps.c.pair, words.c.word == found.c.word)
                )
                bits = found.c.bits.bitwise_and(sa.func.coalesce(words.c.bits, 0))
                query = sa.select(steps.c.itemset, found.c.word, bits.label("bits"))
                query = query.select_from(source).where(found.c.bits != 0)
            found = database.step(query, f"holders_{length}")
        assert found is not None
        return found

    def holders(self, itemsets: Ints, numbers: Ints) -> sa.CTE:
        """Select a (basket, itemset) row for each basket that holds each prepared itemset."""
        words = self.of(itemsets, numbers)
        places = self._places
        firsts = self._database.relation("first_items", {"itemset": numbers, "item": itemsets[:, 0]})
        source = words.join(firsts, firsts.c.itemset == words.c.itemset).outerjoin(
            places, sa.and_(places.c.item == firsts.c.item, places.c.word == words.c.word)
        )
        is_set = words.c.bits.bitwise_and(sa.func.coalesce(places.c.flag, 0)) != 0
        query = sa.select(places.c.basket, words.c.itemset).select_from(source)
        return self._database.step(query.where(words.c.bits != 0, is_set), "holders")


def _pair_keys(itemsets: Ints) -> Ints:
    return itemsets[:, :1].astype(np.int64) << 32 | itemsets[:, 1:]


def _covers(known: Ints, wanted: Ints) -> bool:
    return bool(np.isin(wanted, known).all())
