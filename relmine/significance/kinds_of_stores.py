"""A small store has too few baskets to show its range, so it borrows from stores that sell like it."""

import numpy as np

from relmine.arrays import Floats, Ints, Singles

_FEWEST_STORES = 32
_PRODUCTS = 400
# The stores are cut into so many equal parts along the first two ways in which their sales differ.
_PARTS = (8, 2)


def kinds_of_stores(seen: Ints, purchases: Floats) -> Singles:
    """Return a row for each kind of store, which is 1 for its members. `seen` counts each store's products, commonest first."""
    if len(seen) < _FEWEST_STORES:
        return np.zeros((0, len(seen)), np.float32)
    seen = seen[:, :_PRODUCTS]
    expected = np.outer(purchases, seen.sum(axis=0) / purchases.sum())
    residuals = (seen - expected) / np.sqrt(expected + 0.5)
    directions = np.linalg.eigh(residuals.T @ residuals)[1].T[::-1]
    kind = np.zeros(len(seen), np.int64)
    for parts, direction in zip(_PARTS, directions, strict=False):
        # The sign of an eigenvector is arbitrary, and would otherwise vary between machines.
        scores = residuals @ direction * np.sign(direction[np.abs(direction).argmax()]) / np.sqrt(purchases)
        kind = kind * parts + scores.argsort(kind="stable").argsort() * parts // len(seen)
    return (np.unique(kind)[:, None] == kind).astype(np.float32)
