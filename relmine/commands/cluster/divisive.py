"""Divisive clustering (DIANA, after Kaufman and Rousseeuw), as a SciPy linkage matrix."""

import numpy as np
from scipy.spatial.distance import cdist

from relmine.arrays import Flags, Floats


def diana(points: Floats) -> Floats:
    """A cluster's height is its diameter."""
    count = len(points)
    splits: list[list[float]] = []
    # Each waiting cluster knows the split, and the side of it, that it came from.
    waiting = [(np.arange(count), cdist(points, points), [0.0], 0)]
    while waiting:
        members, distances, parent, side = waiting.pop()
        if len(members) == 1:
            parent[side] = members[0]
            continue
        parent[side] = count + len(splits)
        splits.append(split := [0, 0, distances.max(), len(members)])
        leaves = _splinter(distances) if split[2] else np.arange(len(members)) < len(members) // 2
        waiting += [
            (members[own], distances[own][:, own], split, n) for n, own in enumerate((leaves, ~leaves))
        ]
    linkage = np.array(splits)
    order = np.lexsort([linkage[:, 3], linkage[:, 2]])
    number = np.concatenate([np.arange(count), count + np.argsort(order)])
    linkage[:, :2] = np.sort(number[linkage[:, :2].astype(int)], axis=1)
    return linkage[order]


def _splinter(distances: Floats) -> Flags:
    """The most distant member leaves, and then each one that is on average nearer to those who have left."""
    to_all, count = distances.sum(axis=1), len(distances)
    has_left, to_leavers, mover = np.zeros(count, bool), np.zeros(count), int(to_all.argmax())
    for leavers in range(1, count):
        has_left[mover] = True
        to_leavers += distances[mover]
        if leavers == count - 1:
            break
        pull = np.where(
            has_left, -np.inf, (to_all - to_leavers) / (count - leavers - 1) - to_leavers / leavers
        )
        if pull[mover := int(pull.argmax())] <= 0:
            break
    return has_left
