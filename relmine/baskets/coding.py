"""The database gives each product and attribute value an integer code, so that counters see only integers."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from relmine.arrays import Ints, rows_taken, table_of, to_numpy
from relmine.baskets import products
from relmine.baskets.accounting import account_of
from relmine.baskets.lines import Lines
from relmine.baskets.merging import combinations
from relmine.baskets.segments import Segments
from relmine.infer import taxonomy
from relmine.mining.counter import NO_ITEM
from relmine.sources import functions as fn
from relmine.sources.database import Query


class Coding:
    """Codes run through the attribute values and then the products, each in the order that they are shown in.

    After them comes one code for each `marked` attribute, which some baskets lack. It is held by all the others.
    Only the counters and `Items` see codes; to everything else an item is its number in `Items`.
    """

    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.database = lines.database
        self.line_count = account_of(lines).lines
        model = lines.model
        self.segments = Segments.of(lines, model.attributes).settled() if model.attributes else None
        self.attributes = self.segments.attributes if self.segments else ()
        counted = self._code_values() if self.segments else []
        self.values = [(attribute, value) for attribute, value, _ in counted]
        self.value_counts = [baskets for _, _, baskets in counted]
        self.known_counts = [0] * len(self.attributes)
        """Each attribute is known for this many baskets."""
        for attribute, _, baskets in counted:
            self.known_counts[attribute] += baskets
        total = self.segments.count() if self.segments else 0
        self.marked = [attribute for attribute, known in enumerate(self.known_counts) if known < total]
        self.parents: Ints | None = None
        self.catalogue = self._code_paths() if model.levels else self._code_products()
        self.products = range(len(self.values), len(self.values) + self.catalogue.num_rows)
        self.code_count = self.products.stop + len(self.marked)

    @cached_property
    def most_held(self) -> int:
        """There are at most this many rows in `held`."""
        described = sum(self.known_counts) + sum(self.known_counts[attribute] for attribute in self.marked)
        return self.line_count * max(1, len(self.lines.model.levels)) + described

    def held(self) -> Query:
        """Select (basket, item) for every line and attribute. An item can repeat, and every basket appears."""
        model = self.lines.model
        lines = self.lines.step("lines", basket=model.basket, item=model.item)
        code: fn.Expression = sa.func.coalesce(self._items.c.code, NO_ITEM)
        coded = lines.outerjoin(self._items, self._items.c.item == lines.c.item)
        bought = sa.select(lines.c.basket, code.label("item")).select_from(coded)
        if self.segments is None:
            return bought
        codes = self.attribute_codes
        if not self.marked:
            return sa.union_all(bought, sa.select(codes.c.basket, codes.c.code))
        marks = {attribute: self.products.stop + place for place, attribute in enumerate(self.marked)}
        mark = fn.as_code(sa.case(marks, value=codes.c.attribute))
        both = self.database.stacked(codes.c.basket, "value_and_mark", item=[codes.c.code, mark]).subquery(
            "described"
        )
        return sa.union_all(bought, sa.select(both).where(both.c.item.is_not(None)))

    @cached_property
    def attribute_codes(self) -> sa.CTE:
        """This step has (basket, attribute, code) for each value that is known."""
        pairs = self._pairs
        matches = sa.and_(
            self._values.c.attribute == pairs.c.attribute, self._values.c.value == pairs.c.value
        )
        query = sa.select(pairs.c.basket, self._values.c.attribute, self._values.c.code)
        return self.database.step(query.join_from(pairs, self._values, matches), "coded")

    def amounts(self) -> Query:
        """Select (basket, item, amount) for every line with an item and an amount."""
        model = self.lines.model
        assert model.amount is not None
        lines = self.lines.step("priced_lines", basket=model.basket, item=model.item, amount=model.amount)
        query = sa.select(lines.c.basket, self._items.c.code.label("item"), lines.c.amount)
        return query.join_from(lines, self._items, self._items.c.item == lines.c.item).where(
            lines.c.amount.is_not(None)
        )

    def _code_values(self) -> list[tuple[int, str, int]]:
        """Return each value's attribute, its text and its number of baskets, in the order of their codes."""
        assert self.segments is not None
        self._pairs = pairs = self.segments.pairs()
        found = (
            sa.select(pairs.c.attribute, pairs.c.value, sa.func.count().label("baskets"))
            .where(pairs.c.value.is_not(None))
            .group_by(pairs.c.attribute, pairs.c.value)
            .subquery("found")
        )
        query = sa.select(found, fn.numbered(found.c.attribute, found.c.value).label("code"))
        self._values = self.database.keep(query, "attribute_values", "Number the attribute values")
        listing = sa.select(*self._values.c[:3]).order_by(self._values.c.code)
        return self.database.rows(listing, "List the attribute values")

    def _code_products(self) -> pa.Table:
        """Return each product's key and name, in the order of their codes."""
        model = self.lines.model
        named = products.with_names(self.lines, model.item, model.label).subquery("named")
        order = [named.c.name, fn.as_text(named.c.item)] if model.label else [named.c.name]
        query = sa.select(named, fn.numbered(*order, first=len(self.values)).label("code"))
        self._items = self.database.keep(query, "items", "Number the items", index=["item"])
        found = self.database.fetch(sa.select(self._items), "List the items")
        codes = to_numpy(found["code"])
        return found if (codes[1:] > codes[:-1]).all() else rows_taken(found, np.argsort(codes))

    def _code_paths(self) -> pa.Table:
        """Code a taxonomy, in which a line's item has a row for itself and for each of its ancestors."""
        model = self.lines.model
        database = self.database
        levels = {f"level_{depth}": level for depth, level in enumerate(model.levels)}
        found = combinations(self.lines, item=model.item, **levels).subquery("found")
        named = products.with_names(self.lines, model.item, model.label).subquery("named")
        label = sa.func.nullif(named.c.name, named.c.item).label("label")
        query = sa.select(fn.numbered(found.c.item).label("leaf"), label, found)
        query = query.join_from(found, named, named.c.item == found.c.item)
        leaves = database.keep(query, "leaves", "Number the paths", index=["item"])
        listing = sa.select(leaves.c.label, *(leaves.c[name] for name in levels)).order_by(leaves.c.leaf)
        tree = taxonomy.tree_of(database.rows(listing, "List the paths"))
        leaf, number = np.array(tree.held_with, int).reshape(-1, 2).T
        held = database.relation("ancestors", {"leaf": leaf, "code": len(self.values) + number})
        coded = sa.select(leaves.c.item, held.c.code).join_from(leaves, held, held.c.leaf == leaves.c.leaf)
        self._items = database.keep(coded, "items", "Number the items", index=["item"])
        self.parents = np.array(tree.parents, int)
        return table_of({"item": tree.keys, "name": tree.names})
