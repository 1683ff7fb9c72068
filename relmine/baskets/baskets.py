"""What each basket holds, as SQL over integer codes, with the names of those codes."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from relmine.arrays import Ints, rows_taken, table_of, to_numpy
from relmine.baskets.identities import Identities
from relmine.baskets.lines import Lines
from relmine.baskets.segments import Segments
from relmine.baskets.vocabulary import Vocabulary
from relmine.infer import taxonomy
from relmine.infer.spelling import is_spelled_by_people
from relmine.sources import functions as fn
from relmine.sources.database import Query

NO_ITEM = -1


class Baskets:
    def __init__(self, lines: Lines) -> None:
        model = lines.model
        self.database = lines.database
        self.lines = lines
        self.lines.account()
        self.segments = Segments(self.lines) if model.attributes else None
        self.model = replace(model, attributes=self.segments.attributes) if self.segments else model
        values, names = self._number_values(), [attribute.name for attribute in model.attributes]
        catalogue, parents = (self._number_paths if model.levels else self._number_items)(len(values))
        self.vocabulary = Vocabulary(names, values, catalogue, not (model.label or model.levels), parents)

    @property
    def notes(self) -> list[str]:
        return [*self.model.notes, *self.lines.notes]

    @cached_property
    def most_held(self) -> int:
        """No fewer than the rows of `held`."""
        described = 2 * len(self.model.attributes) * self.segments.count if self.segments else 0
        return self.lines.count * max(1, len(self.model.levels)) + described

    @cached_property
    def identities(self) -> Identities:
        model = self.model
        is_folded = not (model.given.keep_case or model.label) and is_spelled_by_people(model.item)
        binned = frozenset(each.name for each in model.attributes if each.bins)
        return Identities(self.vocabulary, is_folded, binned)

    def held(self) -> Query:
        """(basket, item) for every line and attribute. An item can repeat; every basket appears."""
        lines = self.lines.step("lines", basket=self.model.basket, item=self.model.item)
        code: fn.Expression = sa.func.coalesce(self._items.c.code, NO_ITEM)
        bought = sa.select(lines.c.basket, code.label("item")).select_from(
            lines.outerjoin(self._items, self._items.c.item == lines.c.item)
        )
        if self.segments is None:
            return bought
        codes = self.attribute_codes
        is_known = fn.as_code(codes.c.attribute + self.vocabulary.known(0))
        described = self.database.stacked(codes.c.basket, "value_and_mark", item=[codes.c.code, is_known])
        return sa.union_all(bought, described)

    @cached_property
    def attribute_codes(self) -> sa.CTE:
        """(basket, attribute, code) for each value that is known."""
        assert self.segments is not None
        pairs, values = self.segments.pairs, self._values
        matched = pairs.join(
            values, sa.and_(values.c.attribute == pairs.c.attribute, values.c.value == pairs.c.value)
        )
        return self.database.step(
            sa.select(pairs.c.basket, values.c.attribute, values.c.code).select_from(matched), "coded"
        )

    def amounts(self) -> Query:
        """(basket, item, amount) for every line with an item and an amount."""
        model = self.model
        assert model.amount is not None
        lines = self.lines.step("priced_lines", basket=model.basket, item=model.item, amount=model.amount)
        priced = lines.join(self._items, self._items.c.item == lines.c.item)
        query = sa.select(lines.c.basket, self._items.c.code.label("item"), lines.c.amount).select_from(
            priced
        )
        return query.where(lines.c.amount.is_not(None))

    def _number_items(self, first_code: int) -> tuple[pa.Table, Ints | None]:
        named = self.lines.named_items(self.model.item, self.model.label).subquery("named")
        code = fn.numbered(
            named.c.name, *[fn.as_text(named.c.item)] * bool(self.model.label), first=first_code
        )
        query = sa.select(named.c.item, named.c.name, code.label("code"))
        self._items = self.database.keep(query, "items", "Number the items", index=["item"])
        found = self.database.fetch(sa.select(self._items), "List the items")
        codes = to_numpy(found["code"])
        return found if (codes[1:] > codes[:-1]).all() else rows_taken(found, np.argsort(codes)), None

    def _number_paths(self, first_code: int) -> tuple[pa.Table, Ints | None]:
        """A line's item then has a row for itself and for each of its ancestors."""
        model, database = self.model, self.database
        levels = {f"level_{depth}": level for depth, level in enumerate(model.levels)}
        found = self.lines.select(item=model.item, **levels).distinct().subquery("found")
        named = self.lines.named_items(model.item, model.label).subquery("named")
        label = sa.func.nullif(named.c.name, named.c.item).label("label")
        query = sa.select(fn.numbered(found.c.item).label("leaf"), label, found).join_from(
            found, named, named.c.item == found.c.item
        )
        leaves = database.keep(query, "leaves", "Number the paths", index=["item"])
        listing = sa.select(leaves.c.label, *(leaves.c[name] for name in levels)).order_by(leaves.c.leaf)
        tree = taxonomy.tree_of(database.rows(listing, "List the paths"))
        leaf, number = np.array(tree.held_with, int).reshape(-1, 2).T
        held = database.relation("ancestors", {"leaf": leaf, "code": first_code + number})
        coded = sa.select(leaves.c.item, held.c.code).join_from(leaves, held, held.c.leaf == leaves.c.leaf)
        self._items = database.keep(coded, "items", "Number the items", index=["item"])
        return table_of({"item": tree.keys, "name": tree.names}), np.array(tree.parents, int)

    def _number_values(self) -> list[tuple[int, str]]:
        if self.segments is None:
            return []
        pairs = self.segments.pairs
        found = (
            sa.select(pairs.c.attribute, pairs.c.value)
            .where(pairs.c.value.is_not(None))
            .distinct()
            .subquery("found")
        )
        code = fn.numbered(found.c.attribute, found.c.value)
        query = sa.select(found.c.attribute, found.c.value, code.label("code"))
        self._values = self.database.keep(query, "attribute_values", "Number the attribute values")
        listing = sa.select(self._values.c.attribute, self._values.c.value).order_by(self._values.c.code)
        return self.database.rows(listing, "List the attribute values")
