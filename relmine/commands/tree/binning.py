"""Features as small integers, so that a node's best split can be read from a histogram."""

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
_FINE_BINS, _COARSE_BINS = 1023, 255
_MOST_CELLS = 2**16


@dataclass(frozen=True)
class Binned:
    """Feature f has the cells `starts[f]:starts[f + 1]` of a histogram, and its last one is for missing values."""

    features: Sequence[Feature]
    cells: Ints
    """A row for each case, with each feature's bin."""
    starts: Ints
    bounds: list[tuple[Floats, Floats] | None]
    """For a number, the least and the greatest value that each bin can hold."""

    def threshold(self, feature: int, last_left: int, first_right: int) -> float:
        """A round number between two bins."""
        bounds = self.bounds[feature]
        assert bounds is not None
        low, high = float(bounds[1][last_left]), float(bounds[0][first_right])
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
    return Binned(
        features,
        cells,
        offsets_of(np.array([size for size, _ in found], int)),
        [bounds for _, bounds in found],
    )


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
    most = _FINE_BINS if len(numbers) <= _SAMPLE_ROWS else _COARSE_BINS
    sample = np.sort(
        numbers if len(numbers) <= _SAMPLE_ROWS else np.random.default_rng(0).choice(numbers, _SAMPLE_ROWS)
    )
    sample = sample[~np.isnan(sample)]
    edges = np.unique(sample)
    if len(edges) > most:
        edges = np.unique(sample[np.linspace(0, len(sample) - 1, most).astype(int)])
    padded = np.full(most + 1, np.inf)
    padded[: max(len(edges) - 1, 0)] = edges[:-1]
    least, greatest = np.full(len(edges) + 2, np.inf), np.full(len(edges) + 2, -np.inf)
    _place.sized(10 * len(numbers))(numbers, padded, max(len(edges), 1), out, least, greatest)
    return max(len(edges), 1) + 1, (least, greatest)


@Loop
def _place(numbers: Floats, edges: Floats, missing: int, out: Ints, least: Floats, greatest: Floats) -> None:
    """A binary search without branches; `edges` is padded with infinity to a power of two."""
    for row in range(len(numbers)):
        value, place, step = numbers[row], 0, len(edges) >> 1
        while step:
            place += step * int(edges[np.uint64(place + step - 1)] < value)
            step >>= 1
        if value == value:
            out[row], least[place], greatest[place] = (
                place,
                min(least[place], value),
                max(greatest[place], value),
            )
        else:
            out[row] = missing
