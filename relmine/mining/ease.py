"""EASE predicts each column of a table from all the others, by ridge regression (Steck, 2019)."""

import numpy as np
from scipy.linalg import lapack

from relmine.arrays import Singles


def ease_weights(gram: Singles, ridge: float) -> Singles:
    """Return the weight of each column (a row here) in predicting each other one, given their cross products."""
    if not len(gram):
        return gram
    matrix = np.array(gram, np.float32, order="F")
    # The second term keeps the matrix invertible in single precision where two columns are the same.
    np.fill_diagonal(matrix, matrix.diagonal() * (1 + 1e-4) + ridge)
    factor, _ = lapack.spotrf(matrix, overwrite_a=True)
    inverse, _ = lapack.spotri(factor, overwrite_c=True)
    scale = -inverse.diagonal()
    weights = np.add(inverse, inverse.T, order="C")
    weights /= scale
    np.fill_diagonal(weights, 0)
    return weights
