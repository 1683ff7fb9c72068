"""A numeric attribute is cut into a few named ranges, called bins."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import sqlalchemy as sa

from relmine.arrays import Floats, Ints, to_numpy
from relmine.caller import settings
from relmine.errors import InputError
from relmine.sources import functions as fn
from relmine.sources.database import Database
from relmine.sources.functions import Expression

AGE_EDGES = (18, 25, 35, 45, 55, 65)
CATEGORY = "none"
"""Given as a column's bins, this keeps every number as a value of its own."""
FEW_VALUES = 10
DEFAULT_QUANTILES = 4
MOST_BINS = 200


@dataclass(frozen=True)
class Bins:
    """Each bin includes its lower edge. The first and last are open-ended, so that every number has a bin."""

    edges: tuple[float, ...]
    whole: bool

    @property
    def labels(self) -> list[str]:
        bounds = (-math.inf, *self.edges, math.inf)
        return [self._label(low, high) for low, high in pairwise(bounds)]

    def _label(self, low: float, high: float) -> str:
        if low == -math.inf:
            return f"<{spelled(high)}" if self.edges else "any"
        if high == math.inf:
            return f"{spelled(low)}+"
        dash = " to " if low < 0 else "-"
        if not (self.whole and low % 1 == high % 1 == 0):
            return f"{spelled(low)}{dash}<{spelled(high)}"
        return spelled(low) if high - low == 1 else f"{spelled(low)}{dash}{spelled(high - 1)}"

    def case(self, value: Expression) -> Expression:
        *lower, last = self.labels
        whens = [
            (value < sa.literal_column(spelled(edge)), name)
            for edge, name in zip(self.edges, lower, strict=True)
        ]
        return sa.case(*whens, (value.is_not(None), last))


def choose_bins(
    database: Database, rows: sa.FromClause, value: Expression, name: str, spec: str | None
) -> Bins | None:
    """Return the bins that `spec` asks for, or else quartiles. By default a column of few values gets None."""
    query = sa.select(fn.as_float(value), sa.func.count()).select_from(rows).where(value.is_not(None))
    found = database.fetch(query.group_by(value).order_by(value), f"Choose bins for {name}")
    values = to_numpy(found[0], np.float64)
    counts = to_numpy(found[1])[np.isfinite(values)]
    values = values[np.isfinite(values)]
    whole = bool(np.all(values % 1 == 0))
    method, _, amount = (spec or "").partition(":")
    if spec is None:
        few = len(values) <= FEW_VALUES
        return None if few else Bins(_quantile_edges(values, counts, DEFAULT_QUANTILES), whole)
    if method.strip() == "quantile":
        return Bins(_quantile_edges(values, counts, _bin_count(amount, name, spec)), whole)
    if method.strip() == "width":
        return Bins(_even_edges(values, _bin_count(amount, name, spec), whole), whole)
    return Bins(_listed_edges(name, spec), whole)


def spelled(number: float) -> str:
    return str(int(number)) if number % 1 == 0 else np.format_float_positional(number)


def specs_by_name(bins: Iterable[str]) -> dict[str, str]:
    pairs = (text.rpartition("=") for text in bins)
    return {name.strip(): spec for name, _, spec in pairs}


def _quantile_edges(values: Floats, counts: Ints, bins: int) -> tuple[float, ...]:
    if len(values) < 2:
        return ()
    below = np.concatenate([[0], np.cumsum(counts)]) / counts.sum()
    edges = set()
    for target in np.arange(1, bins) / bins:
        # Ties can keep a cut from its target; the nearest cut with values on both sides serves.
        cut = 1 + int(np.argmin(np.abs(below[1:-1] - target)))
        edges.add(_roundest(values, below, cut, tolerance=0.1 / bins))
    return tuple(sorted(edges))


def _roundest(values: Floats, below: Floats, cut: int, tolerance: float) -> float:
    """Return the edge with the fewest digits that splits the values nearly where `cut` does."""
    exact = float(values[cut])
    magnitude = math.floor(math.log10(max(abs(exact), abs(values[cut - 1]))))
    for digits in range(-magnitude, -magnitude + 15):
        for step in (1, 2):
            edge = round(round(exact * step, digits) / step, digits + 1)
            place = int(np.searchsorted(values, edge))
            splits_a_unit = edge % 1 and values[cut] % 1 == values[cut - 1] % 1 == 0
            if 0 < place < len(values) and abs(below[place] - below[cut]) <= tolerance and not splits_a_unit:
                return edge
    return exact


def _even_edges(values: Floats, bins: int, whole: bool) -> tuple[float, ...]:
    if len(values) < 2:
        return ()
    edges = (float(f"{edge:.10g}") for edge in np.linspace(values[0], values[-1], bins + 1)[1:-1])
    return tuple(sorted({float(math.ceil(edge)) if whole else edge for edge in edges}))


def _bin_count(amount: str, name: str, spec: str) -> int:
    if not (amount.strip().isdecimal() and 2 <= int(amount) <= MOST_BINS):
        raise _bad_spec(name, spec, f"a number of bins from 2 to {MOST_BINS}")
    return int(amount)


def _listed_edges(name: str, spec: str) -> tuple[float, ...]:
    try:
        edges = tuple(float(edge) for edge in spec.split(","))
    except ValueError:
        edges = (math.nan,)
    is_rising = all(low < high for low, high in pairwise(edges))
    if not (is_rising and all(map(math.isfinite, edges)) and len(edges) < MOST_BINS):
        wanted = f"up to {MOST_BINS - 1} rising edges such as 18,25,35, or quantile:4, or width:5"
        raise _bad_spec(name, spec, wanted)
    return edges


def _bad_spec(name: str, spec: str, wanted: str) -> InputError:
    return InputError(f"{settings(bins=f'{name}={spec}')}: give {wanted}.")
