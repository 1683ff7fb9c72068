"""K-Means and hierarchies, cut where the user says or where the silhouette is best."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.commands.cluster import ClusterOptions
from relmine.errors import BudgetError, InputError
from relmine.observer import Observer
from relmine.wording import byte_size, counted

_TRIED = range(2, 11)
_SILHOUETTE_ROWS, _TRIAL_ROWS = 3000, 10_000
# For each pair of rows: the distance and the library's copy of it, or DIANA's square matrices.
_PAIR_BYTES = {"divisive": 48}


@dataclass
class Clustering:
    labels: Ints
    """From 1, the largest cluster first."""
    linkage: Floats | None = None
    info: dict[str, Any] = field(default_factory=dict)


def cluster(points: Floats, options: ClusterOptions, memory: int, observer: Observer) -> Clustering:
    rows = _sample(len(points), options.sample or len(points), options.seed)
    sample = points if len(rows) == len(points) else points[rows]
    if len(sample) < max(options.k or 2, 2):
        raise InputError(f"{counted(len(sample), 'row')} cannot form {options.k or 2} clusters.")
    observer.stage("Form the clusters")
    found = (
        _kmeans(points, sample, options)
        if options.method == "kmeans"
        else _hierarchy(sample, options, memory)
    )
    if len(found.labels) < len(points):
        from sklearn.metrics import pairwise_distances_argmin

        nearest = pairwise_distances_argmin(points, sample)
        nearest[rows] = np.arange(len(rows))
        found.labels = found.labels[nearest]
    sizes = np.bincount(found.labels)
    found.labels = 1 + np.argsort(np.argsort(-sizes, kind="stable"))[found.labels]
    found.info |= {"method": options.method, "k": int(np.count_nonzero(sizes))}
    if found.linkage is not None:
        found.info["dendrogram"] = _dendrogram(found.linkage, found.labels[rows], rows)
    return found


def kmeans_starts(rows: int) -> int:
    """More rows make a poor start both rarer and dearer."""
    return 10 if rows <= 100_000 else 3


def _kmeans(points: Floats, sample: Floats, options: ClusterOptions) -> Clustering:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    def fitted(own: Floats, k: int) -> Any:
        with warnings.catch_warnings():
            # Fewer distinct rows than clusters give fewer clusters, which the result shows.
            warnings.simplefilter("ignore", ConvergenceWarning)
            return KMeans(k, n_init=kmeans_starts(len(own)), random_state=options.seed % 2**32).fit(own)

    k = options.k
    info: dict[str, Any] = {}
    if k is None:
        trial = sample[_sample(len(sample), _TRIAL_ROWS, options.seed)]
        k, info = _best_k(trial, lambda k: fitted(trial, k).labels_, options.seed)
    model = fitted(sample, k)
    return Clustering(
        model.labels_ if sample is points else model.predict(points),
        info=info | {"inertia": float(model.inertia_)},
    )


def _hierarchy(points: Floats, options: ClusterOptions, memory: int) -> Clustering:
    from scipy.cluster import hierarchy

    from relmine.commands.cluster.divisive import diana

    count, pair_bytes = len(points), _PAIR_BYTES.get(options.method, 16)
    if (needed := math.comb(count, 2) * pair_bytes) > memory:
        fitting = float(f"{0.7 * math.sqrt(2 * memory / pair_bytes):.1g}")
        raise BudgetError(
            f"a hierarchy of {count:,} rows needs {byte_size(needed)} of memory, and {byte_size(memory)} is allowed.\n"
            f"--sample {min(fitting, _TRIAL_ROWS):.0f} clusters a sample and assigns the rest; --method kmeans needs none."
        )
    linkage = diana(points) if options.method == "divisive" else hierarchy.linkage(points, options.method)
    heights = linkage[:, 2]
    # Merges of equal height are told apart by their order, so that every k can be had.
    ordered = np.column_stack([linkage[:, :2], np.arange(1.0, count), linkage[:, 3]])

    def cut(k: int) -> Ints:
        return hierarchy.fcluster(ordered, count - k, "distance") - 1

    k = options.k
    info: dict[str, Any] = {}
    if options.height is not None:
        k = 1 + int((heights > options.height).sum())
    elif k is None:
        k, info = _best_k(points, cut, options.seed)
    joined_at = np.repeat(heights, 2)[linkage[:, :2].ravel() < count]
    coefficient = float(1 - joined_at.mean() / heights[-1]) if heights[-1] else None
    between = np.concatenate([[0], heights, [1.1 * heights[-1]]])[count - k : count - k + 2]
    height = float(between.mean()) if options.height is None else options.height
    return Clustering(
        cut(k), linkage, info | {"heights": heights.tolist(), "coefficient": coefficient, "cut": height}
    )


def _best_k(points: Floats, labels_of: Callable[[int], Ints], seed: int) -> tuple[int, dict[str, Any]]:
    from sklearn.metrics import pairwise_distances, silhouette_score

    rows = _sample(len(points), _SILHOUETTE_ROWS, seed)
    distances, scores = pairwise_distances(points[rows]), {}
    for k in (k for k in _TRIED if k < len(rows)):
        labels = labels_of(k)[rows]
        if len(np.unique(labels)) > 1:
            scores[k] = float(silhouette_score(distances, labels, metric="precomputed"))
    return max(scores, key=scores.__getitem__, default=2), {"silhouettes": scores}


def _sample(count: int, most: int, seed: int) -> Ints:
    return (
        np.arange(count)
        if count <= most
        else np.sort(np.random.default_rng(seed).choice(count, most, replace=False))
    )


def _dendrogram(linkage: Floats, labels: Ints, rows: Ints, leaves: int = 24) -> dict[str, Any]:
    """The top of the hierarchy, as nested nodes."""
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
