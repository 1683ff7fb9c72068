"""A rule can be compared with those that have the same consequent and fewer conditions."""

import numpy as np

from relmine.arrays import Floats, Ints, distinct_rows
from relmine.baskets.conditions import Conditions
from relmine.mining.budget import Budget
from relmine.mining.lattice import PAD


def best_general_confidence(conditions: Conditions, left: Ints, right: Ints) -> Floats:
    """Return the highest confidence among each rule's shorter forms, or minus infinity where it has one condition."""
    best = np.full(len(left), -np.inf)
    if left.shape[1] < 2:
        return best
    left = np.sort(left, axis=1)
    owner, column = np.nonzero((left != PAD) & (left[:, -2:-1] != PAD))
    Budget(conditions.baskets.memory).check_size(len(owner) * 16 * (left.shape[1] + 8) * left.shape[1])
    shorter = left[owner]
    shorter[np.arange(len(owner)), column] = PAD
    rules, place = distinct_rows(np.hstack([np.sort(shorter, axis=1)[:, 1:], right[owner]]))
    lefts, rights = np.hsplit(rules, [left.shape[1] - 1])
    confidence = conditions.totals(rules) / np.maximum(conditions.totals(lefts), 1)
    np.maximum.at(
        best, owner, np.maximum(confidence, best_general_confidence(conditions, lefts, rights))[place]
    )
    return best
