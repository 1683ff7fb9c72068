"""The codes of items, and what they are called."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from relmine.arrays import Ints, text_to_arrow
from relmine.baskets import products


@dataclass(frozen=True)
class Vocabulary:
    """Codes run through the attribute values, then the products, each in the order they are shown in.

    After them comes one code per attribute, held by the baskets in which that attribute is known.
    """

    attributes: list[str]
    values: list[tuple[int, str]]
    """Each attribute value, after the index of its attribute."""
    catalogue: pa.Table
    """Each product's key and name. They stay in Arrow until Python needs them, since they can be millions."""
    has_own_names: bool
    """Whether no two products can have the same name."""
    parents: Ints | None = None
    """In a taxonomy, each product's parent among the products, or -1."""

    @cached_property
    def attribute_of(self) -> Ints:
        return np.array([index for index, _ in self.values], np.int32)

    @property
    def attribute_count(self) -> int:
        return len(self.attributes)

    @property
    def products(self) -> range:
        return range(len(self.values), len(self.values) + self.catalogue.num_rows)

    @property
    def size(self) -> int:
        return self.products.stop + self.attribute_count

    def known(self, attribute: int) -> int:
        return self.products.stop + attribute

    @cached_property
    def keys(self) -> list[object]:
        """An attribute's value, or a product's key."""
        return [value for _, value in self.values] + self.catalogue[0].to_pylist()

    @cached_property
    def labels(self) -> list[str]:
        values = [f"{self.attributes[index]}={value}" for index, value in self.values]
        return values + products.unique_labels(
            self.keys[len(values) :], self.catalogue[1].to_pylist(), values
        )

    @cached_property
    def label_array(self) -> pa.Array:
        if self.has_own_names and self.catalogue.num_rows and not self.values:
            return self.catalogue[1].combine_chunks()
        return text_to_arrow(self.labels)

    @property
    def spellings(self) -> list[list[str]]:
        """What a user may call each code: its label, its name without the key, or a product's key."""
        values, keys = self.labels[: self.products.start], self.keys[self.products.start :]
        return [self.labels, values + self.catalogue[1].to_pylist(), values + list(map(str, keys))]
