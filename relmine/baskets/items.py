"""An item is a product or an attribute value. Each has one number, and the rarest has the lowest."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from relmine.arrays import Flags, Ints, grouped_like, text_to_arrow, values_taken
from relmine.baskets import products
from relmine.baskets.coding import Coding
from relmine.baskets.keys import kind_in_source, typed
from relmine.infer.bins import spelled
from relmine.infer.ranges import parse_range
from relmine.infer.spelling import fold, is_spelled_by_people
from relmine.mining.counter import Census
from relmine.mining.hierarchy import Hierarchy
from relmine.mining.lattice import PAD

NO_ATTRIBUTE = -1


class Items:
    """Every array and list here is indexed by an item's number. It holds no connection.

    Beside the items that people see, an attribute that some baskets lack has a mark, which all the others hold.
    `known` has each attribute's mark, or PAD if it needs none.
    """

    def __init__(self, coding: Coding, census: Census) -> None:
        model = coding.lines.model
        self.attributes = [attribute.name for attribute in coding.attributes]
        self.counts = census.counts
        self.place = census.code
        """People read items in this order: attribute values first, and then products by name."""
        self.known = np.full(len(self.attributes), PAD, np.int32)
        self.known[coding.marked] = census.rank[coding.products.stop :]
        self.is_named: Flags = self.place < coding.products.stop
        self.is_product: Flags = self.is_named & (self.place >= coding.products.start)
        self.attribute_of = np.full(len(self), NO_ATTRIBUTE, np.int32)
        self.attribute_of[census.rank[: len(coding.values)]] = [attribute for attribute, _ in coding.values]
        self.in_order: Ints = census.rank[: coding.products.stop]
        self.products: Ints = self.in_order[len(coding.values) :]
        self.key_kind = kind_in_source(model.item)
        self._is_of_records = model.given.layout == "table"
        self._values = coding.values
        # The keys and names stay in Arrow until Python needs them, since they can be millions.
        self._catalogue = coding.catalogue
        self._parents = coding.parents
        self._has_own_names = not (model.label or model.levels)
        self._is_folded = not (model.given.keep_case or model.label) and is_spelled_by_people(model.item)
        self._binned = {attribute.name for attribute in coding.attributes if attribute.bins}

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def keys(self) -> list[Any]:
        """An item's key is a product's own, or an attribute's value."""
        return self._by_number([value for _, value in self._values] + self._catalogue[0].to_pylist())

    @cached_property
    def labels(self) -> list[str]:
        """A result shows an item by its label, which is its name with its key added where two would clash."""
        return self._by_number(self._labels_in_order)

    @cached_property
    def names(self) -> list[str]:
        return self._by_number(self._value_labels + self._catalogue[1].to_pylist())

    @cached_property
    def identities(self) -> list[str]:
        """An item's identity stays the same from run to run: a product is its key, and a bin is its edges."""
        keys = map(str, self._catalogue[0].to_pylist())
        of_products = [f"item:{fold(key) if self._is_folded else key}" for key in keys]
        return self._by_number([*map(self._value_identity, self._value_labels), *of_products])

    @cached_property
    def by_identity(self) -> dict[str, int]:
        return {self.identities[item]: item for item in self.in_order.tolist()}

    @cached_property
    def hierarchy(self) -> Hierarchy | None:
        """In a taxonomy, this knows each item's ancestors."""
        if self._parents is None:
            return None
        numbers = self.products
        parent = np.full(len(self), PAD)
        parent[numbers] = np.where(self._parents >= 0, numbers[self._parents], PAD)
        return Hierarchy(parent)

    def identity(self, label: str) -> str:
        """Return the identity of the item with this label, which may also be a span of bins such as `age=25-44`."""
        return self._identity_by_label.get(label) or self._value_identity(label)

    def values_of(self, attribute: int) -> Ints:
        """Return the items that are an attribute's values, in the order of their text."""
        return self.in_order[self.attribute_of[self.in_order] == attribute]

    def label_array(self, chosen: Ints) -> pa.Array:
        """Return the labels of these items as an Arrow array."""
        return values_taken(self._label_array, self.place[chosen])

    def key_array(self, chosen: Ints) -> pa.Array:
        """Return the keys of these items, with the type that they have in the source. An attribute value's is null."""
        return values_taken(self._key_array, self.place[chosen])

    def with_keys(self, table: pa.Table, *fields: str) -> pa.Table:
        """Add the keys of fields that hold lists of labels: `antecedent_keys` for `antecedent`, and so on."""
        for name in fields:
            table = table.append_column(f"{name}_keys", self._key_lists(table[name].to_pylist()))
        return table

    def _key_lists(self, lists: Sequence[Sequence[str]]) -> pa.Array:
        # A span of bins is no item, and gets the null that follows the products.
        places = [self._place_by_label.get(label, len(self.in_order)) for labels in lists for label in labels]
        return grouped_like(lists, values_taken(self._key_array, np.array(places, np.int64)))

    def find(self, pattern: str, products_only: bool = False) -> list[int]:
        """Return the items that a name, key or glob means, in the order that people read them in."""
        numbers = (self.products if products_only else self.in_order).tolist()
        spellings = [[own[item] for item in numbers] for own in self.spellings]
        return [numbers[place] for place in products.find(pattern, spellings)]

    @cached_property
    def spellings(self) -> list[list[str]]:
        """A user may call an item by its label, by its name, or by its key if it is a product."""
        keys = [str(key) for key in self._catalogue[0].to_pylist()]
        return [self.labels, self.names, self._by_number(self._value_labels + keys)]

    @cached_property
    def _value_labels(self) -> list[str]:
        return [f"{self.attributes[attribute]}={value}" for attribute, value in self._values]

    @cached_property
    def _labels_in_order(self) -> list[str]:
        keys, names = (column.to_pylist() for column in self._catalogue.columns[:2])
        return self._value_labels + products.unique_labels(keys, names, self._value_labels)

    @cached_property
    def _label_array(self) -> pa.Array:
        if self._has_own_names and self._catalogue.num_rows and not self._values:
            return self._catalogue[1].combine_chunks()
        return text_to_arrow(self._labels_in_order)

    @cached_property
    def _key_array(self) -> pa.Array:
        if self._is_of_records:
            # Each item of a record is a column's value, which has no key.
            return pa.nulls(len(self) + 1, pa.string())
        column = self._catalogue[0]
        keys = typed(pa.concat_arrays([pa.nulls(0, column.type), *column.chunks]), self.key_kind)
        return pa.concat_arrays([pa.nulls(len(self._values), keys.type), keys, pa.nulls(1, keys.type)])

    @cached_property
    def _place_by_label(self) -> dict[str, int]:
        return {label: place for place, label in enumerate(self._labels_in_order)}

    @cached_property
    def _identity_by_label(self) -> dict[str, str]:
        return dict(zip(self.labels, self.identities, strict=True))

    def _value_identity(self, label: str) -> str:
        """`25-34` becomes `25-<35` once a fraction turns up in the data, so both are given as the latter."""
        name, _, value = label.partition("=")
        span = parse_range(value) if name in self._binned and value[0] != "<" and value[-1] != "+" else None
        return f"value:{name}={spelled(span.low)} to <{spelled(span.high)}" if span else f"value:{label}"

    def _by_number(self, in_order: Sequence[Any]) -> list[Any]:
        padded = [*in_order, *("" for _ in self.attributes)]
        return [padded[place] for place in self.place.tolist()]
