"""A feature table has a row for each case, and is fetched once as columns of numbers and categories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from relmine.arrays import Floats, Ints, to_arrow, to_numpy
from relmine.caller import setting, settings
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.features.bought import PREFIX, Bought
from relmine.options.source import ModelOptions
from relmine.sources.catalog import Kind
from relmine.wording import counted, listed, suggestion

pc = deferred("pyarrow.compute")

MISSING = -1
_MOST_CATEGORIES = 200
_LARGEST = 1e140


@dataclass(frozen=True, eq=False)
class Feature:
    name: str
    values: pa.ChunkedArray
    """The values are either doubles or text."""
    shape: str = ""
    """A feature built from baskets may be a skewed `count`, a department's `share` or an `attribute`."""
    kind: Kind | None = None
    """This is the kind of the source's column, if the feature was read from one."""
    typed_by_people: bool = False

    @property
    def is_number(self) -> bool:
        return bool(pa.types.is_floating(self.values.type))

    @cached_property
    def numbers(self) -> Floats:
        """Return the values as an array, with NaN where one is missing or infinite."""
        numbers = to_numpy(self.values, np.float64)
        if self.values.null_count:
            numbers = np.where(to_numpy(self.values.is_null(), np.uint8), np.nan, numbers)
        if max(-numbers.min(initial=0), numbers.max(initial=0)) < _LARGEST:
            return numbers
        numbers = np.where(np.isfinite(numbers), numbers, np.nan)
        if (np.abs(numbers) >= _LARGEST).any():
            scaled = settings(columns=[f"{self.name} / 1e100"])
            raise InputError(
                f"{self.name} has numbers beyond {_LARGEST:g}, whose squares overflow. Scale it, as in {scaled}."
            )
        return numbers

    @cached_property
    def categories(self) -> tuple[Ints, list[str]]:
        """Return each row's position among the sorted distinct values (or MISSING), and those values."""
        encoded = pc.dictionary_encode(self.values, null_encoding="encode").combine_chunks()
        found = encoded.dictionary.to_pylist()
        values = sorted(value for value in found if value is not None)
        place = {value: index for index, value in enumerate(values)}
        places = np.array([place.get(value, MISSING) for value in found], np.int32)
        return places[to_numpy(encoded.indices, np.int32)], values

    def as_categories(self) -> "Feature":
        """Return the feature as text, with numbers spelled as a database would spell them."""
        return replace(self, values=self.values.cast(pa.string())) if self.is_number else self

    @property
    def is_missing(self) -> Ints:
        return np.isnan(self.numbers) if self.is_number else self.categories[0] == MISSING


@dataclass(frozen=True)
class FeatureTable:
    keys: pa.Table
    """These columns identify each row."""
    features: list[Feature]
    noun: str
    notes: list[str]
    sql: str | None = None
    """If the features were built from baskets, this is the query that built them."""
    model: ModelOptions | None = None
    bought: Bought | None = None
    """If it was asked for, this is what each row bought."""
    spend: Feature | None = None
    """This is each row's revenue, whether or not it is among the features."""

    def __len__(self) -> int:
        return int(self.keys.num_rows)

    def keyed(self, name: str, values: pa.Array) -> pa.Table:
        """Return the keys with one more column. A key that has the same name gets the prefix `source_`."""
        names = [f"source_{key}" if key.casefold() == name else key for key in self.keys.column_names]
        return self.keys.rename_columns(names).append_column(name, values)

    def find(self, name: str, needed_by: str) -> Feature:
        """Return the feature of this name, ignoring case if need be. An error names who needs it, as in "the tree"."""
        exact = [each for each in self.features if each.name == name]
        if alike := exact or [each for each in self.features if each.name.casefold() == name.casefold()]:
            return alike[0]
        known = [feature.name for feature in self.features]
        hint = suggestion(name, known) or f" There are {listed(known, most=30)}."
        raise InputError(f"there is no column {name!r}, which {needed_by} needs.{hint}")

    def products(self, numbers: Sequence[int]) -> list[Feature]:
        """Return a `bought_…` feature for each of these products."""
        assert self.bought is not None
        columns = self.bought.counts[:, list(numbers)].T.toarray()
        return [
            Feature(PREFIX + self.bought.names[n], pa.chunked_array([to_arrow(column)]), "count")
            for n, column in zip(numbers, columns, strict=True)
        ]

    def with_products(self, names: Sequence[str]) -> "FeatureTable":
        """Add the `bought_…` features among these names. A product that the data lacks was bought by nobody."""
        if self.bought is None:
            return self
        number = {PREFIX + name: n for n, name in enumerate(self.bought.names)}
        present = {feature.name for feature in self.features}
        wanted = [name for name in names if name.startswith(PREFIX) and name not in present]
        unsold = [name for name in wanted if name not in number]
        zeros = pa.chunked_array([to_arrow(np.zeros(len(self)))])
        added = self.products([number[name] for name in wanted if name in number])
        added += [Feature(name, zeros, "count") for name in unsold]
        notes = [f"No such product is in this data, so these are 0: {listed(unsold)}."] if unsold else []
        return replace(self, features=self.features + added, notes=self.notes + notes)

    def take(self, name: str, option: str) -> tuple[Feature, "FeatureTable"]:
        """Return the feature that an option such as "target" names, and the table without it."""
        found = self.find(name, setting(option))
        return found, replace(self, features=[each for each in self.features if each is not found])

    def where(self, chosen: Ints) -> "FeatureTable":
        mask = to_arrow(chosen)
        features = [replace(feature, values=feature.values.filter(mask)) for feature in self.features]
        return replace(self, keys=self.keys.filter(mask), features=features)

    def missing_note(self, features: Sequence[Feature], treatment: str) -> list[str]:
        counts = {feature.name: int(feature.is_missing.sum()) for feature in features}
        found = [f"{name} {count:,}" for name, count in counts.items() if count]
        if not found:
            return []
        return [
            f"Missing values among {counted(len(self), self.noun)}: {listed(found, most=12)}. {treatment}"
        ]


def names_its_rows(feature: Feature) -> bool:
    """Tell whether the feature is text with nearly as many values as rows, or with too many to be categories."""
    if feature.is_number:
        return False
    first = feature.values.slice(0, 20_000)
    values = pc.count_distinct(first).as_py()
    nearly_all_differ = len(first) >= 5 and values > max(0.9 * (len(first) - first.null_count), 4)
    return values > _MOST_CATEGORIES or nearly_all_differ


def feature_of(name: str, values: pa.ChunkedArray, is_number: bool, **about: Any) -> Feature:
    return Feature(name, values.cast(pa.float64() if is_number else pa.string(), safe=False), **about)
