"""These kernels add up each product's residuals in segments. A residual is what a basket holds less its chance.

Customer c has the baskets from `bounds[c]` up to `bounds[c + 1]`. A basket without a customer is its own.
"""

import numpy as np

from relmine.arrays import Ints, Singles
from relmine.mining.jit import helper, vectorized

# The sums of a segment and a product, where u is a customer's residual and the customers are weighted.
RESIDUAL, DUE, WEIGHTED_U, WEIGHTED_DUE, U_SQUARED, U_TIMES_WHOLE, WEIGHTED_W = range(7)
SEGMENT_SUMS = 7
_ONE = np.float32(1)


def of_segments(is_in: Ints, whole: Ints, held: Ints, chances: Singles, bounds: Ints) -> Singles:
    """Return the sums by segment, kind of sum and product, for the baskets that `is_in[segment]` marks.

    Each segment is compared with its `whole`, which is another segment. A last column beyond the products
    gets the sums for a residual of 1 in every basket. A customer's weight is one over the root of their baskets.
    """
    out = np.zeros((len(whole), SEGMENT_SUMS, held.shape[1] + 1), np.float32)
    totals = np.empty((len(whole) + 1, 3, out.shape[2]), np.float32)
    _add_segments(is_in, whole, held, chances, bounds, totals, np.empty(len(whole), np.int64), out)
    return out


@vectorized
def _add_segments(
    is_in: Ints,
    whole: Ints,
    held: Ints,
    chances: Singles,
    bounds: Ints,
    totals: Singles,
    source: Ints,
    out: Singles,
) -> None:
    """A customer's totals in a segment are `totals[source[segment]]`. The last row serves those with all their baskets."""
    segments = len(whole)
    for customer in range(len(bounds) - 1):
        start = bounds[customer]
        stop = bounds[customer + 1]
        _total(is_in[0], np.bool_(True), held, chances, start, stop, totals[segments])
        for segment in range(segments):
            inside = 0
            for basket in range(start, stop):
                inside += is_in[segment, basket]
            source[segment] = segments if inside else -1
            if 0 < inside < stop - start:
                source[segment] = segment
                _total(is_in[segment], np.bool_(False), held, chances, start, stop, totals[segment])
        weight = np.float32(1 / np.sqrt(stop - start))
        for segment in range(segments):
            if source[segment] >= 0:
                _add_customer(
                    totals[source[segment]], totals[source[whole[segment]], 0], weight, out[segment]
                )


@helper
def _total(
    is_in: Ints, takes_all: bool, held: Ints, chances: Singles, start: int, stop: int, out: Singles
) -> None:
    """Sum the residuals, the chances and the variances of the marked baskets into the three rows of `out`."""
    residual = out[0]
    due = out[1]
    spread = out[2]
    for column in range(len(residual)):
        residual[column] = due[column] = spread[column] = 0
    for basket in range(start, stop):
        if takes_all or is_in[basket]:
            own = held[basket]
            chance = chances[basket]
            for column in range(len(chance)):
                residual[column] += np.float32(own[column]) - chance[column]
                due[column] += chance[column]
                spread[column] += chance[column] * (_ONE - chance[column])
            residual[-1] += 1


@helper
def _add_customer(totals: Singles, whole: Singles, weight: np.float32, out: Singles) -> None:
    for column in range(len(whole)):
        residual = totals[0, column]
        due = totals[1, column]
        out[RESIDUAL, column] += residual
        out[DUE, column] += due
        out[WEIGHTED_U, column] += weight * residual
        out[WEIGHTED_DUE, column] += weight * due
        out[WEIGHTED_W, column] += weight * weight * totals[2, column]
        out[U_SQUARED, column] += weight * weight * residual * residual
        out[U_TIMES_WHOLE, column] += weight * weight * residual * whole[column]
