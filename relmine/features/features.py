"""The feature table: a row for each case, fetched once as columns of numbers and categories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from relmine.arrays import Floats, Ints, to_arrow, to_numpy
from relmine.errors import InputError
from relmine.options.source import ModelOptions
from relmine.sources.catalog import Kind
from relmine.wording import counted, listed, suggestion

MISSING = -1
_MOST_CATEGORIES = 200
_LARGEST = 1e140


@dataclass(frozen=True, eq=False)
class Feature:
    name: str
    values: pa.ChunkedArray
    """Doubles or text."""
    shape: str = ""
    """For those that we build: `count` where it is skewed, `share` of a department, or an `attribute`."""
    kind: Kind | None = None
    """Of the source's column."""
    typed_by_people: bool = False

    @property
    def is_number(self) -> bool:
        return bool(pa.types.is_floating(self.values.type))

    @cached_property
    def numbers(self) -> Floats:
        """NaN where a value is missing or infinite."""
        numbers = to_numpy(self.values, np.float64)
        if self.values.null_count:
            numbers = np.where(to_numpy(self.values.is_null(), np.uint8), np.nan, numbers)
        if max(-numbers.min(initial=0), numbers.max(initial=0)) < _LARGEST:
            return numbers
        numbers = np.where(np.isfinite(numbers), numbers, np.nan)
        if (np.abs(numbers) >= _LARGEST).any():
            raise InputError(
                f"{self.name} has numbers beyond {_LARGEST:g}, whose squares overflow. Scale it, as in -c '{self.name} / 1e100'."
            )
        return numbers

    @cached_property
    def categories(self) -> tuple[Ints, list[str]]:
        """Each row's place among the sorted values, or MISSING; and those values."""
        encoded = pc.dictionary_encode(self.values, null_encoding="encode").combine_chunks()
        found = encoded.dictionary.to_pylist()
        values = sorted(value for value in found if value is not None)
        place = {value: index for index, value in enumerate(values)}
        places = np.array([place.get(value, MISSING) for value in found], np.int32)
        return places[to_numpy(encoded.indices, np.int32)], values

    def as_categories(self) -> "Feature":
        """Numbers as the text that a database would give them."""
        return replace(self, values=self.values.cast(pa.string())) if self.is_number else self

    @property
    def is_missing(self) -> Ints:
        return np.isnan(self.numbers) if self.is_number else self.categories[0] == MISSING


@dataclass(frozen=True)
class FeatureTable:
    keys: pa.Table
    """What identifies each row."""
    features: list[Feature]
    noun: str
    notes: list[str]
    sql: str | None = None
    """The query of a table that we built."""
    model: ModelOptions | None = None

    def __len__(self) -> int:
        return int(self.keys.num_rows)

    def keyed(self, name: str, values: pa.Array) -> pa.Table:
        """The keys and one more column, to which a key of the same name gives way."""
        names = [f"source_{key}" if key.casefold() == name else key for key in self.keys.column_names]
        return self.keys.rename_columns(names).append_column(name, values)

    def take(self, name: str, flag: str) -> tuple[Feature, "FeatureTable"]:
        """One feature, and the table without it."""
        alike = [f for f in self.features if f.name == name] or [
            f for f in self.features if f.name.casefold() == name.casefold()
        ]
        if not alike:
            known = [feature.name for feature in self.features]
            raise InputError(
                f"{flag}: there is no column {name!r}.{suggestion(name, known) or f' There are {listed(known, most=30)}.'}"
            )
        return alike[0], replace(self, features=[each for each in self.features if each is not alike[0]])

    def where(self, chosen: Ints) -> "FeatureTable":
        mask = to_arrow(chosen)
        features = [replace(feature, values=feature.values.filter(mask)) for feature in self.features]
        return replace(self, keys=self.keys.filter(mask), features=features)

    def missing_note(self, features: Sequence[Feature], treatment: str) -> list[str]:
        counts = {feature.name: int(feature.is_missing.sum()) for feature in features}
        found = [f"{name} {count:,}" for name, count in counts.items() if count]
        return (
            [f"Missing values among {counted(len(self), self.noun)}: {listed(found, most=12)}. {treatment}"]
            if found
            else []
        )


def names_its_rows(feature: Feature) -> bool:
    """Text with nearly as many values as rows, or too many to be categories."""
    if feature.is_number:
        return False
    first = feature.values.slice(0, 20_000)
    values = pc.count_distinct(first).as_py()
    return bool(
        values > _MOST_CATEGORIES
        or (len(first) >= 5 and values > max(0.9 * (len(first) - first.null_count), 4))
    )


def feature_of(name: str, values: pa.ChunkedArray, is_number: bool, **about: Any) -> Feature:
    return Feature(name, values.cast(pa.float64() if is_number else pa.string(), safe=False), **about)
