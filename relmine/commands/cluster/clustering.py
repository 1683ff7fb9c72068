"""Rows are clustered by K-Means or by a hierarchy, into as many clusters as the user asks or the silhouette favours."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.caller import settings
from relmine.commands.cluster import ClusterOptions
from relmine.commands.cluster.divisive import diana
from relmine.deferred import deferred
from relmine.errors import BudgetError, InputError
from relmine.observer import Observer
from relmine.wording import byte_size, counted

hierarchy = deferred("scipy.cluster.hierarchy")
threadpoolctl = deferred("threadpoolctl")
sklearn_cluster = deferred("sklearn.cluster")
sklearn_exceptions = deferred("sklearn.exceptions")
metrics = deferred("sklearn.metrics")

_TRIED = range(2, 11)
_SILHOUETTE_ROWS = 3000
# Threads only slow down a smaller fit.
_ROWS_FOR_THREADS = 20_000
_TRIAL_ROWS = 10_000
# For each pair of rows: the distance and the library's copy of it, or DIANA's square matrices.
_PAIR_BYTES = {"divisive": 48}


@dataclass
class Clustering:
    labels: Ints
    """Clusters are numbered from 1, the largest first."""
    linkage: Floats | None = None
    info: dict[str, Any] = field(default_factory=dict)


def cluster(points: Floats, options: ClusterOptions, memory: int, observer: Observer) -> Clustering:
    rows = sampled(len(points), options.sample or len(points), options.seed)
    sample = points if len(rows) == len(points) else points[rows]
    if len(sample) < max(options.k or 2, 2):
        raise InputError(f"{counted(len(sample), 'row')} cannot form {options.k or 2} clusters.")
    observer.stage("Form the clusters")
    is_kmeans = options.method == "kmeans"
    found = _kmeans(points, sample, options) if is_kmeans else _hierarchy(sample, options, memory)
    if len(found.labels) < len(points):
        nearest = metrics.pairwise_distances_argmin(points, sample)
        nearest[rows] = np.arange(len(rows))
        found.labels = found.labels[nearest]
    sizes = np.bincount(found.labels)
    found.labels = 1 + np.argsort(np.argsort(-sizes, kind="stable"))[found.labels]
    found.info |= {"method": options.method, "k": int(np.count_nonzero(sizes))}
    if found.linkage is not None:
        found.info["dendrogram"] = _dendrogram(found.linkage, found.labels[rows], rows)
    return found


def kmeans_starts(rows: int) -> int:
    """Return how often to start K-Means afresh. With more rows, a poor start is rarer and each start costs more."""
    return 10 if rows <= 100_000 else 3


def fitted_kmeans(points: Floats, k: int, seed: int, starts: int) -> Any:
    model = sklearn_cluster.KMeans(k, n_init=starts, random_state=seed % 2**32)
    with (
        warnings.catch_warnings(),
        _thread_pools().limit(limits=1 if len(points) < _ROWS_FOR_THREADS else None),
    ):
        # Fewer distinct rows than clusters give fewer clusters, which the result shows.
        warnings.simplefilter("ignore", sklearn_exceptions.ConvergenceWarning)
        return model.fit(points)


@cache
def _thread_pools() -> Any:
    return threadpoolctl.ThreadpoolController()


def _kmeans(points: Floats, sample: Floats, options: ClusterOptions) -> Clustering:
    def fitted(own: Floats, k: int) -> Any:
        return fitted_kmeans(own, k, options.seed, kmeans_starts(len(own)))

    k = options.k
    info: dict[str, Any] = {}
    if k is None:
        trial = sample[sampled(len(sample), _TRIAL_ROWS, options.seed)]
        k, info = _best_k(trial, lambda k: fitted(trial, k).labels_, options.seed)
    model = fitted(sample, k)
    labels = model.labels_ if sample is points else model.predict(points)
    return Clustering(labels, info=info | {"inertia": float(model.inertia_)})


def _hierarchy(points: Floats, options: ClusterOptions, memory: int) -> Clustering:
    count = len(points)
    pair_bytes = _PAIR_BYTES.get(options.method, 16)
    needed = math.comb(count, 2) * pair_bytes
    if needed > memory:
        fitting = float(f"{0.7 * math.sqrt(2 * memory / pair_bytes):.1g}")
        raise BudgetError(
            f"a hierarchy of {count:,} rows needs {byte_size(needed)} of memory, and {byte_size(memory)} is allowed.\n"
            f"{settings(sample=round(min(fitting, _TRIAL_ROWS)))} clusters a sample and assigns the rest; "
            f"{settings(method='kmeans')} needs none."
        )
    linkage = diana(points) if options.method == "divisive" else hierarchy.linkage(points, options.method)
    heights = linkage[:, 2]
    # Merges of equal height are told apart by their order, so that a cut can fall between them.
    ordered = np.column_stack([linkage[:, :2], np.arange(1.0, count), linkage[:, 3]])

    # Identical rows merge at height 0, and no cut may part them.
    distinct = 1 + int(np.count_nonzero(heights))

    def cut(k: int) -> Ints:
        return hierarchy.fcluster(ordered, count - min(k, distinct), "distance") - 1

    k = options.k
    info: dict[str, Any] = {}
    if options.height is not None:
        k = 1 + int((heights > options.height).sum())
    elif k is None:
        k, info = _best_k(points, cut, options.seed)
    k = min(k, distinct)
    joined_at = np.repeat(heights, 2)[linkage[:, :2].ravel() < count]
    coefficient = float(1 - joined_at.mean() / heights[-1]) if heights[-1] else None
    between = np.concatenate([[0], heights, [1.1 * heights[-1]]])[count - k : count - k + 2]
    height = float(between.mean()) if options.height is None else options.height
    info |= {"heights": heights.tolist(), "coefficient": coefficient, "cut": height}
    return Clustering(cut(k), linkage, info)


def _best_k(points: Floats, labels_of: Callable[[int], Ints], seed: int) -> tuple[int, dict[str, Any]]:
    rows = sampled(len(points), _SILHOUETTE_ROWS, seed)
    distances = metrics.pairwise_distances(points[rows])
    scores = {}
    for k in (k for k in _TRIED if k < len(rows)):
        labels = labels_of(k)[rows]
        if len(np.unique(labels)) > 1:
            scores[k] = float(metrics.silhouette_score(distances, labels, metric="precomputed"))
    return max(scores, key=scores.__getitem__, default=2), {"silhouettes": scores}


def sampled(count: int, most: int, seed: int) -> Ints:
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, most, replace=False))


def _dendrogram(linkage: Floats, labels: Ints, rows: Ints, leaves: int = 24) -> dict[str, Any]:
    """Return the top of the hierarchy as nested nodes."""
    count = len(labels)
    shown = 2 * count - min(max(leaves, min(int(labels.max()), 100)), count)

    def node(number: int) -> dict[str, Any]:
        if number >= shown:
            first, second, height, _ = linkage[number - count]
            return {"height": float(height), "children": [node(int(first)), node(int(second))]}
        size = 1 if number < count else int(linkage[number - count, 3])
        while number >= count:
            number = int(linkage[number - count, 0])
        return {"size": size, "cluster": int(labels[number]), "row": int(rows[number])}

    return node(2 * count - 2)
