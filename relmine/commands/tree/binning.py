"""Features are binned into small integers, so that a node's best split can be read from a histogram."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relmine.arrays import Floats, Ints, allocate, offsets_of
from relmine.errors import InputError
from relmine.features.features import Feature
from relmine.mining.jit import Loop
from relmine.mining.threads import in_parallel

_SAMPLE_ROWS = 50_000
_FINE_BINS = 1023
_COARSE_BINS = 255
_MOST_CELLS = 2**16


@dataclass(frozen=True)
class Binned:
    """Feature f has the cells `starts[f]:starts[f + 1]` of a histogram, and its last one is for missing values."""

    features: Sequence[Feature]
    cells: Ints
    """Each row is a case, and each column holds one feature's bins."""
    starts: Ints
    bounds: list[tuple[Floats, Floats] | None]
    """A numeric feature has the least and the greatest value in each of its bins here."""

    def threshold(self, feature: int, last_left: int, first_right: int) -> float:
        """Return a round number that lies between two bins of a numeric feature."""
        bounds = self.bounds[feature]
        assert bounds is not None
        low = float(bounds[1][last_left])
        high = float(bounds[0][first_right])
        middle = low / 2 + high / 2
        coarsest = -math.floor(math.log10(max(abs(low), abs(high), 1e-300))) - 1
        rounded = (
            round(value, digits) for digits in range(coarsest, coarsest + 18) for value in (middle, low)
        )
        return next((value + 0.0 for value in rounded if low <= value < high), low)


def binned(features: Sequence[Feature], rows: int) -> Binned:
    columns = allocate(len(features) * rows, np.uint16).reshape(len(features), rows)
    found = in_parallel(lambda n: _bin(features[n], columns[n]), range(len(features)))
    cells = allocate(columns.size, np.uint16).reshape(rows, len(features))
    cells[:] = columns.T
    starts = offsets_of(np.array([size for size, _ in found], int))
    return Binned(features, cells, starts, [bounds for _, bounds in found])


def _bin(feature: Feature, out: Ints) -> tuple[int, tuple[Floats, Floats] | None]:
    if not feature.is_number:
        codes, values = feature.categories
        if len(values) >= _MOST_CELLS:
            raise InputError(
                f"{feature.name} has {len(values):,} values; a tree can split on fewer than {_MOST_CELLS:,}."
            )
        out[:] = np.where(codes < 0, len(values), codes)
        return len(values) + 1, None
    numbers = feature.numbers
    is_small = len(numbers) <= _SAMPLE_ROWS
    most = _FINE_BINS if is_small else _COARSE_BINS
    sample = np.sort(numbers if is_small else np.random.default_rng(0).choice(numbers, _SAMPLE_ROWS))
    sample = sample[~np.isnan(sample)]
    edges = np.unique(sample)
    if len(edges) > most:
        edges = np.unique(sample[np.linspace(0, len(sample) - 1, most).astype(int)])
    padded = np.full(most + 1, np.inf)
    padded[: max(len(edges) - 1, 0)] = edges[:-1]
    least = np.full(len(edges) + 2, np.inf)
    greatest = np.full(len(edges) + 2, -np.inf)
    _place.sized(10 * len(numbers))(numbers, padded, max(len(edges), 1), out, least, greatest)
    return max(len(edges), 1) + 1, (least, greatest)


@Loop
def _place(numbers: Floats, edges: Floats, missing: int, out: Ints, least: Floats, greatest: Floats) -> None:
    """Write each number's bin to `out`, or `missing` for NaN, and keep each bin's `least` and `greatest` value.

    The binary search has no branches, so `edges` must be padded with infinity to a power of two.
    """
    for row in range(len(numbers)):
        value = numbers[row]
        place = 0
        step = len(edges) >> 1
        while step:
            place += step * int(edges[np.uint64(place + step - 1)] < value)
            step >>= 1
        if value == value:
            out[row] = place
            least[place] = min(least[place], value)
            greatest[place] = max(greatest[place], value)
        else:
            out[row] = missing
