"""Divisive clustering (DIANA, after Kaufman and Rousseeuw) splits clusters until every point stands alone."""

import numpy as np

from relmine.arrays import Flags, Floats
from relmine.deferred import deferred

distance = deferred("scipy.spatial.distance")


def diana(points: Floats) -> Floats:
    """Return the hierarchy as a SciPy linkage matrix, in which a cluster's height is its diameter."""
    count = len(points)
    splits: list[list[float]] = []
    # Each waiting cluster knows the split, and the side of it, that it came from.
    waiting = [(np.arange(count), distance.cdist(points, points), [0.0], 0)]
    while waiting:
        members, distances, parent, side = waiting.pop()
        if len(members) == 1:
            parent[side] = members[0]
            continue
        parent[side] = count + len(splits)
        split = [0, 0, distances.max(), len(members)]
        splits.append(split)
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
    """Flag the members that leave a cluster: the most distant, then each that is on average nearer to those who left."""
    to_all = distances.sum(axis=1)
    count = len(distances)
    has_left = np.zeros(count, bool)
    to_leavers = np.zeros(count)
    mover = int(to_all.argmax())
    for leavers in range(1, count):
        has_left[mover] = True
        to_leavers += distances[mover]
        if leavers == count - 1:
            break
        pull = (to_all - to_leavers) / (count - leavers - 1) - to_leavers / leavers
        pull[has_left] = -np.inf
        mover = int(pull.argmax())
        if pull[mover] <= 0:
            break
    return has_left
