"""Clusters are worth having if other customers give the same ones, and are real if gaps lie between them."""

from typing import Any

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.commands.cluster.clustering import fitted_kmeans, sampled
from relmine.commands.cluster.tastes import directions

_TRIED = range(2, 9)
_TRIAL_ROWS = 6000
_HALVINGS = 3
_STARTS = 3
STABLE = 0.8
# Nobody plans a campaign for a cluster with fewer customers, or with a smaller share of them.
_FEWEST = 10
_LEAST_SHARE = 0.02
# Real clusters leave at most this share of the spread that clusters of one smooth cloud would leave.
_TIGHTER = 0.9


def stable_k(places: Floats, k: int | None, seed: int) -> tuple[int, dict[str, Any]]:
    """Return the number of clusters, unless it is given, and the entries for `info` that say how far to trust them.

    It is the largest that is stable. Any long cloud has two stable halves, so two are chosen only if they are real.
    """
    places = places[sampled(len(places), _TRIAL_ROWS, seed)]
    points = directions(places)
    fewest = max(_FEWEST, _LEAST_SHARE * len(points))
    tried = [n for n in ([k] if k else _TRIED) if n > 1 and n * _FEWEST <= len(points)]
    labels = {n: fitted_kmeans(points, n, seed, _STARTS).labels_ for n in tried}
    scores = {n: _stability(points, n, seed) for n in tried if k or np.bincount(labels[n]).min() >= fewest}
    if not scores:
        return k or 2, {"stabilities": {}, "are_real": None}
    stable = [n for n in scores if scores[n] >= STABLE]
    real = [n for n in stable if _has_gaps(places, labels[n], n, seed)]
    several = [n for n in scores if n > 2] or list(scores)
    steadiest = max(several, key=scores.__getitem__)
    chosen = max(real or [n for n in several if n in stable] or [steadiest])
    return chosen, {"stabilities": scores, "are_real": bool(real)}


def _stability(points: Floats, k: int, seed: int) -> float:
    """Return the prediction strength of Tibshirani and Walther, averaged over random halves.

    Each half is clustered alone. In its worst cluster, this share of pairs stay together by the other half's centres.
    """
    chance = np.random.default_rng(seed)
    strengths = []
    for _ in range(_HALVINGS):
        halves = np.array_split(chance.permutation(points), 2)
        models = [fitted_kmeans(half, k, seed, _STARTS) for half in halves]
        for half, own, other in zip(halves, models, models[::-1], strict=True):
            both = np.bincount(own.labels_ * k + other.predict(half), minlength=k * k).reshape(k, k)
            sizes = both.sum(axis=1)
            together = (both * (both - 1)).sum(axis=1) / np.maximum(sizes * (sizes - 1), 1)
            strengths.append(together.min())
    return float(np.mean(strengths))


def _has_gaps(places: Floats, labels: Ints, k: int, seed: int) -> bool:
    """Tell whether the clusters are tighter than those cut from one even cloud of the same shape.

    A normal cloud would be too easy to beat, since tastes that level off at both ends are flatter than it.
    """
    cloud = np.random.default_rng(seed).uniform(-1, 1, (_TRIAL_ROWS, places.shape[1])) * places.std(axis=0)
    cut = fitted_kmeans(directions(cloud), k, seed, _STARTS).labels_
    return _spread_left(places, labels) < _TIGHTER * _spread_left(cloud, cut)


def _spread_left(places: Floats, labels: Ints) -> float:
    within = sum(places[labels == n].var(axis=0).sum() * np.mean(labels == n) for n in np.unique(labels))
    return float(within / places.var(axis=0).sum())
