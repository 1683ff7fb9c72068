"""Two rates are compared by asking how often dealing the customers to the sides anew would part them as far.

The answer is far from a normal curve where one side is small: it gets a product's few buyers by luck much more
easily than it misses many. So the tail is read from a model of the deal, in which each buyer is a jump.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from relmine.arrays import Floats, Ints
from relmine.mining.sparse import Sparse

# Below this a difference is far from passing, and the normal curve is good enough.
_WORTH_REFINING = 2
_COUNTS_AT_ONCE = 2_000_000
_NEWTON_STEPS = 10
_LARGEST_EXPONENT = 100
_TINY = 1e-30


class _Jumps(NamedTuple):
    """The difference of itemset `row` moves by `size`, a Poisson number of times whose mean is `rate`."""

    row: Ints
    size: Floats
    rate: Floats


def customer_weights(baskets: Floats) -> Floats:
    """Weigh each customer's baskets so that nobody counts for much more than an average customer.

    Otherwise a few heavy buyers would be most of the noise. Customer 0 stands for all unknown ones, who may well
    be regulars, so their baskets weigh what the average known basket does.
    """
    known = baskets[1:]
    if not known.any():
        return np.ones(len(baskets))
    weights = 1 / (1 + known / known[known > 0].mean())
    return np.append(np.average(weights, weights=known), weights)


def clustered_z(held: list[Sparse], trials: list[Floats], weights: Floats) -> Floats:
    """Return the z of the second side's rate less the first's, with each customer as one observation.

    For each side, `held` counts itemsets by customers, and `trials` has each customer's chances to buy.
    Customer 0 stands for all unknown ones, whose trials are taken to be independent.
    """
    # The jumps take several times the memory of the counts, so they are made for some itemsets at a time.
    parts = 1 + sum(own.nnz for own in held) // _COUNTS_AT_ONCE
    blocks = np.array_split(np.arange(held[0].shape[0]), parts)
    return np.concatenate([_block_z([own[rows] for own in held], trials, weights) for rows in blocks])


def _block_z(held: list[Sparse], trials: list[Floats], weights: Floats) -> Floats:
    hits = [own @ weights for own in held]
    totals = np.maximum([own @ weights for own in trials], _TINY)
    rate = (hits[0] + hits[1]) / totals.sum()
    share = totals[1] / totals.sum()
    # A purchase moves the difference by this much on each side.
    pulls = np.array([-share, 1 - share])
    difference = pulls @ hits

    dealt, small_moves = _deal(held, trials, weights, rate, pulls)
    strangers = _strangers([own[0] for own in trials], rate, pulls * weights[0])
    jumps = _Jumps(*map(np.concatenate, zip(*dealt, *strangers, strict=True)))
    jumping = np.bincount(jumps.row, jumps.rate * jumps.size**2, len(rate))
    chance = rate * (1 - rate) * (pulls**2 @ [own @ weights**2 for own in trials])
    smooth = np.maximum(small_moves + _within_customers(held, trials, weights, rate), chance - jumping)
    z = difference / np.sqrt(jumping + smooth + _TINY)
    return _refined(z, difference, jumps, smooth)


def _second_shares(trials: list[Floats]) -> Floats:
    """Return the share of each customer's trials that are on the second side."""
    return trials[1] / np.maximum(trials[0] + trials[1], 1)


def _deal(
    held: list[Sparse], trials: list[Floats], weights: Floats, rate: Floats, pulls: Floats
) -> tuple[list[_Jumps], Floats]:
    """Return the jumps of each itemset's known buyers, and the variance that the other customers add."""
    both = (trials[0] + trials[1])[1:]
    lean = _second_shares(trials)[1:] + pulls[0]
    side = (lean > 0).astype(int)
    # A customer who keeps to one side counts in full, and one who is spread as everyone is does not count.
    scale = weights[1:] * np.abs(lean) / np.maximum(np.abs(pulls[side]), _TINY)
    # Luck grows with a customer's trials and habit with their square. A side gets the larger of its two shares.
    spreads = [np.bincount(side, scale**2 * both**power, 2) for power in (1, 2)]
    chances = np.max([own / max(own.sum(), _TINY) for own in spreads], axis=0)

    bought = csr_array(held[0] + held[1])[:, 1:].tocoo()
    row, buyer = bought.row, bought.col
    residuals = scale[buyer] * (bought.data - rate[row] * both[buyer])
    jumps = [
        _Jumps(row, pull * residuals, np.full(len(row), chance))
        for pull, chance in zip(pulls, chances, strict=True)
    ]
    squares = (scale * both) ** 2
    of_others = np.maximum(squares.sum() - np.bincount(row, squares[buyer], len(rate)), 0)
    return jumps, rate**2 * of_others * (chances @ pulls**2)


def _strangers(trials: list[float], rate: Floats, pulls: Floats) -> list[_Jumps]:
    """Return jumps that have the variance and the skew of each side's independent trials."""
    rows = np.arange(len(rate))
    return [
        _Jumps(rows, np.full(len(rate), sign * pull), own * rate * (1 - rate) * part)
        for own, pull in zip(trials, pulls, strict=True)
        for sign, part in ((1, 1 - rate), (-1, rate))
    ]


def _within_customers(held: list[Sparse], trials: list[Floats], weights: Floats, rate: Floats) -> Floats:
    """Return the variance that comes from how the customers who are on both sides spread their purchases."""
    second = _second_shares(trials)
    squares = np.append(0, weights[1:] ** 2)
    shifts = held[1].multiply(1 - second) - held[0].multiply(second)
    by_chance = (1 - rate) * ((held[0] + held[1]) @ (squares * second * (1 - second)))
    return np.maximum(shifts.power(2) @ squares, by_chance)


def _refined(z: Floats, difference: Floats, jumps: _Jumps, smooth: Floats) -> Floats:
    """Replace each large z by the saddlepoint's, which allows for the shape of the jumps.

    Its square is twice the largest value of t * difference - K(t), where K generates the cumulants. Any other t
    gives less, so a search that stops short errs on the safe side.
    """
    is_large = np.abs(z) >= _WORTH_REFINING
    is_used = is_large[jumps.row]
    row = (np.cumsum(is_large) - 1)[jumps.row[is_used]]
    size = jumps.size[is_used] * np.sign(z[is_large])[row]
    rate = jumps.rate[is_used]
    target = np.abs(difference[is_large])
    smooth = smooth[is_large]

    def total(values: Floats) -> Floats:
        return np.asarray(np.bincount(row, rate * values, len(target)), float)

    def growth(t: Floats) -> Floats:
        return np.expm1(np.minimum(t[row] * size, _LARGEST_EXPONENT))

    t = z[is_large] ** 2 / target
    for _ in range(_NEWTON_STEPS):
        grown = growth(t)
        slope = total(size * grown) + smooth * t
        curvature = total(size**2 * (grown + 1)) + smooth
        # Steps are taken on logarithms, since the slope may grow exponentially.
        step = np.log(target / slope) * slope / (t * curvature + _TINY)
        t *= np.exp(np.clip(step, -2, 1))
    cumulants = total(growth(t) - t[row] * size) + smooth * t**2 / 2
    refined = z.copy()
    refined[is_large] = np.sign(z[is_large]) * np.sqrt(2 * np.maximum(t * target - cumulants, 0))
    return refined
