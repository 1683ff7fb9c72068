"""Pearson's or Spearman's correlation of two features is taken over the rows that have both."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from relmine.arrays import Floats, Ints, table_of, to_numpy
from relmine.caller import settings
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.features.features import Feature, FeatureTable
from relmine.mining.threads import in_parallel
from relmine.wording import listed

special = deferred("scipy.special")

_BLOCK_CELLS = 1 << 17
_STRENGTHS = {0.1: "weak", 0.3: "moderate", 0.5: "strong", 0.8: "very strong"}
# A variance this far below the sum of squares has lost too many digits, and is worked out again.
_CANCELLED = 1e-4


def correlate(
    table: FeatureTable, method: str, redundant: float | None
) -> tuple[pa.Table, dict[str, Any], list[str]]:
    """Return the pairs of features with the strongest first, the entries that they add to `info`, and notes."""
    features = [each for each in table.features if each.is_number]
    notes = []
    if worded := [each.name for each in table.features if not each.is_number]:
        notes.append(f"Not numbers, so left out: {listed(worded)}.")
    if len(features) < 2:
        raise InputError(
            f"a correlation needs two columns of numbers. {' '.join(notes)} For products, add {settings(items=True)}."
        )
    r, n = (pearson if method == "pearson" else spearman)(features)
    names = [feature.name for feature in features]
    if constant := [name for name, own in zip(names, r.diagonal(), strict=True) if np.isnan(own)]:
        notes.append(f"Constant, so without a correlation: {listed(constant)}.")
    gappy = [feature for feature, count in zip(features, n.diagonal(), strict=True) if count < len(table)]
    notes += table.missing_note(gappy, "Each pair uses the rows that have both.")
    a, b = np.triu_indices(len(names), 1)
    info: dict[str, Any] = {"method": method, "columns": names}
    if redundant is not None:
        a, b = _covers(r, redundant)
        info["dropped"] = {names[dropped]: names[kept] for kept, dropped in zip(a, b, strict=True)}
        info["keep"] = [name for name in names if name not in info["dropped"]]
    order = np.argsort(-np.abs(r[a, b]), kind="stable")
    a, b = a[order], b[order]
    columns = {"a": [names[i] for i in a], "b": [names[i] for i in b], "r": r[a, b], "n": n[a, b]}
    columns |= {"p_value": _p_values(r[a, b], n[a, b]), "strength": list(map(strength, r[a, b]))}
    return table_of(columns), info, notes


def strength(r: float) -> str:
    for least, word in reversed(_STRENGTHS.items()):
        if abs(r) >= least:
            return f"{word} {'positive' if r > 0 else 'negative'}"
    return "undefined" if np.isnan(r) else "negligible"


def pearson(features: Sequence[Feature]) -> tuple[Floats, Ints]:
    """Return the correlation matrix, and how many rows each entry rests on. Sums are centred to keep their digits."""
    count = len(features)
    table = pa.table([feature.values for feature in features], names=[feature.name for feature in features])
    centre = np.array([_rough_centre(feature) for feature in features])
    batches = table.to_batches(1 << 17)
    with np.errstate(all="ignore"):
        n, sums, squares, products = sum(
            in_parallel(lambda batch: _sums(batch, centre), batches), np.zeros((4, count, count))
        )
        variance = squares - sums**2 / n
        r = (products - sums * sums.T / n) / np.sqrt(variance) / np.sqrt(variance.T)
    doubtful = ~(variance > _CANCELLED * squares) & (squares > 0)
    for a, b in zip(*np.nonzero(np.triu(doubtful | doubtful.T)), strict=True):
        r[a, b] = r[b, a] = _directly(features[a].numbers, features[b].numbers)
    return np.clip(r, -1, 1), n.astype(np.int64)


def spearman(features: Sequence[Feature]) -> tuple[Floats, Ints]:
    ranks = in_parallel(lambda feature: _ranks(feature.numbers), features)
    r, n = pearson([Feature("", table_of({"rank": own})["rank"]) for own in ranks])
    # Where two columns lack different rows, ranks have to be given anew among those that are left.
    for a, b in zip(*np.nonzero(np.triu(n < np.maximum.outer(n.diagonal(), n.diagonal()))), strict=True):
        both = ~np.isnan(ranks[a] + ranks[b])
        r[a, b] = r[b, a] = _directly(_ranks(ranks[a][both]), _ranks(ranks[b][both]))
    return r, n


def _rough_centre(feature: Feature) -> float:
    first = to_numpy(feature.values.slice(0, 1000).drop_null(), np.float64)
    finite = np.sort(first[np.isfinite(first)])
    return finite[len(finite) // 2] if len(finite) else 0.0


def _sums(batch: pa.RecordBatch, centre: Floats) -> Floats:
    """Return four matrices that hold the count, Σa, Σa² and Σab of columns a and b, over the rows that have both."""
    count = batch.num_columns
    columns = [
        Feature(name, pa.chunked_array([column])).numbers
        if column.null_count
        else to_numpy(column, np.float64)
        for name, column in zip(batch.schema.names, batch.columns, strict=True)
    ]
    totals = np.zeros((4, count, count))
    rows = max(_BLOCK_CELLS // count, 256)
    buffer = np.ones((count + 1, rows))
    for start in range(0, batch.num_rows, rows):
        block = buffer[:, : min(rows, batch.num_rows - start)]
        for column, own, middle in zip(columns, block, centre, strict=False):
            np.subtract(column[start : start + rows], middle, out=own)
        with np.errstate(all="ignore"):
            products = block @ block.T
            if np.isfinite(products).all():
                totals[0] += block.shape[1]
                totals[1:3] += np.stack([products[-1, :-1], products.diagonal()[:-1]])[:, :, None]
                totals[3] += products[:-1, :-1]
                continue
            present = np.isfinite(block[:-1])
            values = np.where(present, block[:-1], 0)
            present = present.astype(float)
            totals += [present @ present.T, values @ present.T, values**2 @ present.T, values @ values.T]
    return totals


def _directly(x: Floats, y: Floats) -> float:
    both = ~(np.isnan(x) | np.isnan(y))
    x, y = x[both], y[both]
    if len(x) < 2 or x.min() == x.max() or y.min() == y.max():
        return np.nan
    x, y = (centred / np.abs(centred).max() for centred in (x - x.mean(), y - y.mean()))
    return float(x @ y / np.sqrt((x @ x) * (y @ y)))


def _ranks(values: Floats) -> Floats:
    """Rank the values, giving ties their mean rank and leaving NaN as it is."""
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.where(np.isnan(values), np.nan, (np.cumsum(counts) - counts / 2)[place])


def _p_values(r: Floats, n: Ints) -> Floats:
    """Return the two-sided p-values of the correlations, from Student's t."""
    return np.where(n > 2, special.betainc(np.maximum(n - 2, 1) / 2, 0.5, (1 - r) * (1 + r)), np.nan)


def _covers(r: Floats, threshold: float) -> tuple[Ints, Ints]:
    """Find the redundant features: in column order, each is dropped if it correlates enough with one that is kept.

    Return the indexes of the covering features, and those of the features that they cover.
    """
    kept: list[int] = []
    pairs = []
    for index, own in enumerate(np.nan_to_num(np.abs(r), nan=-1)):
        if kept and own[kept].max() >= threshold - 1e-12:
            pairs.append((kept[int(own[kept].argmax())], index))
        else:
            kept.append(index)
    covers, dropped = np.array(pairs, int).reshape(-1, 2).T
    return covers, dropped
