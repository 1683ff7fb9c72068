"""A profile holds the first rows of a table in memory, and answers how its columns relate to each other."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import count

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


class Profile:
    """Every value is held as text, so that all databases give the same answers. A blank is no value."""

    def __init__(self, columns: Mapping[str, pa.ChunkedArray], rows: int, is_whole: bool) -> None:
        self.rows = rows
        self.is_whole = is_whole
        self._columns = columns
        self._days = {day_of(name): name for name in columns}
        self.texts = cache(self._texts)
        self.codes = cache(self._codes)
        self.numbers = cache(self._numbers)

    def knows(self, key: Sequence[str]) -> bool:
        return bool(key) and all(part in self._columns or part in self._days for part in key)

    def is_filled(self, column: str) -> npt.NDArray[np.bool_]:
        return np.fromiter(map(bool, self.texts(column)), np.bool_, self.rows)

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

    def are_alike(self, first: Key, second: Key) -> bool:
        """Tell whether two keys put the rows into nearly the same groups."""
        if not self.knows(first + second):
            return False
        counts = [self.distinct(*key) for key in (first, second, first + second)]
        return min(counts) >= 0.98 * max(counts)

    def _texts(self, part: str) -> list[str]:
        if part in self._days and part not in self._columns:
            return [text[: len("2025-01-31")] for text in self.texts(self._days[part])]
        if part not in self._columns:
            return [""] * self.rows
        return [(text or "").strip() for text in self._columns[part].to_pylist()]

    def _codes(self, *key: str) -> Codes:
        """Number the key's values from 0, with -1 where a part of it is blank."""
        if len(key) == 1:
            values: Sequence[str | tuple[str, ...]] = self.texts(key[0])
        else:
            values = [row if all(row) else "" for row in zip(*map(self.texts, key), strict=True)]
        numbers = dict(zip(filter(None, dict.fromkeys(values)), count(), strict=False))
        numbers[""] = -1
        return np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))

    def _numbers(self, column: str) -> npt.NDArray[np.float64]:
        """Read the column as numbers, with NaN for anything else."""
        texts = self.texts(column)
        matches = {text: _NUMBER.fullmatch(text) for text in set(texts)}
        read = {text: float(match[1]) if match else np.nan for text, match in matches.items()}
        return np.array([read[text] for text in texts], np.float64)
