"""A ridge regression predicts how often a customer buys one item from how often they buy all the others.

This is one column of EASE (Steck, 2019). Conjugate gradients solve it on the sparse purchases alone.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from relmine.arrays import Floats, Ints
from relmine.commands.audience.history import History

_HALF_LIFE_DAYS = 180
# Without a limit, one order with a date far in the future would fade all others to nothing.
_MOST_HALVINGS = 10
# The ridge grows with the squared length of an average customer's row, so one factor suits any catalogue.
_RIDGE = 15
_MOST_STEPS = 30
_TOLERANCE = 1e-3


class Affinity(NamedTuple):
    scores: Floats
    """Each customer has one. It is high where their other purchases are like those of the item's buyers."""
    weights: Floats
    """Each product has one."""
    bought: Any
    """This sparse matrix has a row for each customer, with an entry for each product that they have bought."""


def faded(days: Ints, today: int) -> Floats:
    """Return the weight of purchases on these days, which halves every half year."""
    return np.exp2(-np.minimum((today - days) / _HALF_LIFE_DAYS, _MOST_HALVINGS))


def affinity_on(history: History, today: int) -> Affinity:
    """Learn from the purchases before this day, and score each customer with the recent ones counting most."""
    earlier = history.others.day < today
    customer, product, day = (column[earlier] for column in history.others)

    def log_sums(values: Floats) -> Any:
        shape = history.customers, history.products
        matrix = sparse.csr_array((values, (customer, product)), shape)
        np.log1p(matrix.data, out=matrix.data)
        return matrix

    bought = log_sums(np.ones(len(day)))
    is_known = history.orders.between(-np.inf, today).counts(history.customers) > 0
    target = np.log1p(history.own.between(-np.inf, today).counts(history.customers))
    weights = ridge_weights(bought[is_known], target[is_known])
    return Affinity(log_sums(faded(day, today)) @ weights, weights, bought)


def ridge_weights(rows: Any, target: Floats) -> Floats:
    """Return the weight of each column of a sparse matrix in predicting the target, beside a free intercept."""
    count, width = rows.shape
    weights = np.zeros(width)
    if not rows.nnz:
        return weights
    squares = rows.power(2)
    lengths = squares.sum(axis=1)
    # The largest customers buy nearly everything, so each of their purchases says less.
    say = 1 / np.sqrt(lengths + lengths.mean())
    say /= say.mean()
    sizes = squares.T @ say
    # A best seller says little about taste, so its weight is held back more.
    restraint = np.sqrt(squares.sum(axis=0) + 1)
    ridge = _RIDGE * restraint * (sizes / restraint).sum() / count

    def cross_products(values: Floats) -> Floats:
        return rows.T @ (say * (values - say @ values / count))

    residual = cross_products(target)
    # Best sellers and rare products differ so much in scale that the steps must be scaled too.
    scale = 1 / (sizes + ridge)
    direction = scale * residual
    error = residual @ direction
    enough = _TOLERANCE**2 * error
    for _ in range(_MOST_STEPS):
        if error <= enough:
            break
        change = cross_products(rows @ direction) + ridge * direction
        step = error / (direction @ change)
        weights += step * direction
        residual -= step * change
        previous = error
        error = residual @ (scale * residual)
        direction = scale * residual + error / previous * direction
    return weights
