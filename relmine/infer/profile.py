"""A profile holds the first rows of a table in memory, and answers how its columns relate to each other."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from relmine.wording import quoted_name

Key = tuple[str, ...]
"""A key lists columns as the `basket` option takes them: by name, or as `date(name)` for a column's day."""
Codes = npt.NDArray[np.int64]

# Fewer comparisons than this are no evidence.
LEAST_CASES = 8
_NUMBER = re.compile(r"\W{0,3}?(-?\d*\.?\d+(?:[eE][-+]?\d+)?)[\d.,]*\W{0,3}")


def day_of(column: str) -> str:
    return f"date({quoted_name(column)})"


class _Column(NamedTuple):
    """A row's text is `texts[code]`. The last text is the blank, whose code is -1."""

    texts: list[str]
    codes: Codes


class Profile:
    """Every value is held as text, so that all databases give the same answers. A blank is no value."""

    def __init__(self, columns: Mapping[str, pa.ChunkedArray], rows: int, is_whole: bool) -> None:
        self.rows = rows
        self.is_whole = is_whole
        self._columns = columns
        self._days = {day_of(name): name for name in columns}
        self._coded = cache(self._column)
        self.codes = cache(self._codes)
        self.numbers = cache(self._numbers)

    def knows(self, key: Sequence[str]) -> bool:
        return bool(key) and all(part in self._columns or part in self._days for part in key)

    def is_filled(self, column: str) -> npt.NDArray[np.bool_]:
        return self.codes(column) >= 0

    def values(self, column: str) -> list[str]:
        """List the column's distinct values, in the order of their codes."""
        return self._coded(column).texts[:-1]

    def filled(self, *key: str) -> float:
        """Return the share of the rows that have a value."""
        return float((self.codes(*key) >= 0).mean()) if self.rows else 0.0

    def distinct(self, *key: str) -> int:
        return int(self.codes(*key).max(initial=-1)) + 1

    def repeats(self, *key: str) -> int:
        """Count the rows whose value an earlier row has too."""
        return int((self.codes(*key) >= 0).sum()) - self.distinct(*key)

    def runs(self, *key: str) -> int:
        """Count the stretches of neighbouring rows with one value."""
        codes = self.codes(*key)
        return int(np.count_nonzero(np.diff(codes[codes >= 0], prepend=-1)))

    def pairs(self, key: Key, among: npt.NDArray[np.bool_]) -> tuple[Codes, Codes]:
        """Pair each of these rows with the next one that has the same key, and return the rows' positions."""
        codes = self.codes(*key)
        rows = np.flatnonzero(among & (codes >= 0))
        rows = rows[np.argsort(codes[rows], kind="stable")]
        same = codes[rows[1:]] == codes[rows[:-1]]
        return rows[:-1][same], rows[1:][same]

    def agreement(self, key: Key, other: Key, least: int = LEAST_CASES) -> float | None:
        """Return how often two rows with one key have the same other value, or None for fewer than `least` pairs."""
        if not self.knows(key) or not self.knows(other):
            return None
        values = self.codes(*other)
        first, second = self.pairs(key, values >= 0)
        return float((values[first] == values[second]).mean()) if len(first) >= least else None

    def determines(self, key: Key, other: Key, least: int = LEAST_CASES) -> bool:
        """Tell whether rows with one key nearly always have the same other value."""
        return (self.agreement(key, other, least) or 0) >= 0.95

    def are_equal(self, first: str, second: str) -> bool:
        """Tell whether two columns have the same value in every row."""
        return self.values(first) == self.values(second) and np.array_equal(
            self.codes(first), self.codes(second)
        )

    def are_alike(self, first: Key, second: Key) -> bool:
        """Tell whether two keys put the rows into nearly the same groups."""
        if not self.knows(first + second):
            return False
        counts = [self.distinct(*key) for key in (first, second, first + second)]
        return min(counts) >= 0.98 * max(counts)

    def _column(self, part: str) -> _Column:
        """Each distinct cell is looked at only once, since most cells repeat another."""
        if part in self._columns:
            cells = self._columns[part].to_pylist()
            places = dict(zip(dict.fromkeys(cells), count(), strict=False))
            codes = np.fromiter(map(places.__getitem__, cells), np.int64, self.rows)
            return _recoded([(cell or "").strip() for cell in places], codes)
        if part in self._days:
            texts, codes = self._coded(self._days[part])
            return _recoded([text[: len("2025-01-31")] for text in texts], codes)
        return _Column([""], np.full(self.rows, -1))

    def _codes(self, *key: str) -> Codes:
        """Number the key's values from 0 as they first appear, with -1 where a part of it is blank."""
        if len(key) == 1:
            return self._coded(key[0]).codes
        first = self.codes(*key[:-1])
        last = self.codes(key[-1])
        is_known = (first >= 0) & (last >= 0)
        both = (first * self.rows + last)[is_known]
        _, first_rows, places = np.unique(both, return_index=True, return_inverse=True)
        codes = np.full(self.rows, -1)
        codes[is_known] = np.argsort(np.argsort(first_rows))[places]
        return codes

    def _numbers(self, column: str) -> npt.NDArray[np.float64]:
        """Read the column as numbers, with NaN for anything else."""
        texts, codes = self._coded(column)
        return np.array(list(map(_number, texts)), np.float64)[codes]


def _recoded(texts: list[str], codes: Codes) -> _Column:
    """Give one code to the places whose texts are the same."""
    numbers = dict(zip(filter(None, dict.fromkeys(texts)), count(), strict=False))
    numbers[""] = -1
    return _Column(list(numbers), np.fromiter(map(numbers.__getitem__, texts), np.int64, len(texts))[codes])


def _number(text: str) -> float:
    if text.isdecimal():
        return float(text)
    match = _NUMBER.fullmatch(text)
    return float(match[1]) if match else np.nan
