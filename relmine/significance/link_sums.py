"""These kernels add up the residuals of linked products. A residual is what a basket holds less its chance of holding it.

Customer c has the baskets from `bounds[c]` up to `bounds[c + 1]`. A basket without a customer is its own.
"""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Floats, Ints, Singles
from relmine.mining.bitmap.bits import LANES, accumulate, lowest_bit
from relmine.mining.jit import helper, vectorized

# The sums of a link between x and y, where r is a residual, p a chance, and w the variance p(1 - p).
EXCESS, EXPECTED, VARIANCE, CHANCE = range(4)
R_X, R_Y, W_X, W_Y, P_X, P_Y, W_X_R_Y, W_Y_R_X = range(4, 12)
ACROSS_EXCESS, ACROSS_EXPECTED, ACROSS_VARIANCE, ACROSS_CHANCE = range(12, 16)
LINK_SUMS = 16
_ONE = np.float32(1)


class Links(NamedTuple):
    """Link t is between the slots `x[t]` and `y[t]`, in the baskets that hold the slots `given[t]`, padded with -1.

    `taken[t]` of those are products. Links with the same `given` follow one another.
    A link `is_centred` if each product's own rise or fall among its baskets is summed too, as it always is with a `given`.
    """

    given: Ints
    taken: Ints
    is_centred: Ints
    x: Ints
    y: Ints


class Columns(NamedTuple):
    """`has`, its `bits` and `chances` have a row for each slot and a column for each basket.

    `inverse` is one over the sum of a basket's variances. `weights` is the weight of its customer's other trips.
    """

    has: Ints
    bits: Ints
    chances: Singles
    inverse: Singles
    weights: Singles
    sizes: Ints
    bounds: Ints


class _Narrowed(NamedTuple):
    """Here the baskets that meet a link's conditions are listed, with their customers' bounds and their columns."""

    chosen: Ints
    bounds: Ints
    has: Ints
    values: Singles


@vectorized
def transpose(chances: Singles, baskets: Ints, columns: Ints, out: Singles, inverse: Singles) -> None:
    """Copy these baskets' chances of these columns into `out`, a row for each column, and fill `inverse`."""
    for start in range(0, len(baskets), 16):
        stop = min(start + 16, len(baskets))
        for at in range(start, stop):
            row = chances[baskets[at]]
            spread = np.float32(1e-6)
            for column in range(len(row)):
                spread += row[column] * (_ONE - row[column])
            inverse[at] = _ONE / spread
        for slot in range(len(columns)):
            for at in range(start, stop):
                out[slot, at] = chances[baskets[at], columns[slot]]


def add_links(links: Links, block: Columns, out: Floats) -> None:
    """Add the block's sums to each link's row of `out`."""
    count = len(block.sizes)
    narrowed = _Narrowed(
        np.empty(count, np.int64),
        np.empty(count + 1, np.int64),
        np.empty((2, count), np.uint8),
        np.empty((5, count), np.float32),
    )
    customer = np.repeat(np.arange(len(block.bounds) - 1), np.diff(block.bounds))
    _add_links(links, block, customer, narrowed, np.zeros(1 + count + LANES, np.float32), out)


def add_across(links: Links, block: Columns, out: Floats) -> None:
    """Add the products of each customer's totals, which `add_links` rids of those within one trip."""
    residuals, due = np.empty((2, len(block.chances), len(block.bounds) - 1), np.float32)
    _add_across(links, block, block.weights[block.bounds[:-1]], residuals, due, out)


@vectorized
def _add_links(
    links: Links, block: Columns, customer: Ints, narrowed: _Narrowed, running: Singles, out: Floats
) -> None:
    chosen, bounds, has, values = narrowed
    length = customers = 0
    for link in range(len(out)):
        x = links.x[link]
        y = links.y[link]
        if links.given[link, -1] < 0:
            sides = block.has[x], block.chances[x], block.has[y], block.chances[y]
            _add_link(*sides, block.inverse, block.weights, block.bounds, running, out[link])
            if links.is_centred[link]:
                _add_centring(*sides, out[link])
            continue
        if link == 0 or _differ(links.given[link], links.given[link - 1]):
            length, customers = _choose(
                links.given[link], links.taken[link], block, customer, chosen, bounds, values
            )
        for at in range(length):
            basket = np.uint64(chosen[at])
            has[0, at] = block.has[x, basket]
            has[1, at] = block.has[y, basket]
            values[0, at] = block.chances[x, basket] * values[4, at]
            values[1, at] = block.chances[y, basket] * values[4, at]
        sides = has[0, :length], values[0, :length], has[1, :length], values[1, :length]
        _add_link(*sides, values[2, :length], values[3, :length], bounds[: customers + 1], running, out[link])
        _add_centring(*sides, out[link])


@vectorized
def _add_across(
    links: Links, block: Columns, weights: Singles, residuals: Singles, due: Singles, out: Floats
) -> None:
    customers = len(weights)
    for slot in range(len(due)):
        for customer in range(customers):
            seen = total = np.float32(0)
            for basket in range(block.bounds[customer], block.bounds[customer + 1]):
                seen += block.has[slot, basket]
                total += block.chances[slot, basket]
            root = np.sqrt(weights[customer])
            residuals[slot, customer] = root * (seen - total)
            due[slot, customer] = root * total
    for link in range(len(out)):
        if links.given[link, -1] >= 0:
            continue
        excess = expected = variance = chance = np.float32(0)
        for customer in range(customers):
            product = residuals[links.x[link], customer] * residuals[links.y[link], customer]
            both_due = due[links.x[link], customer] * due[links.y[link], customer]
            excess += product
            expected += both_due
            variance += product * product
            chance += both_due * weights[customer]
        out[link, ACROSS_EXCESS] += excess
        out[link, ACROSS_EXPECTED] += expected
        out[link, ACROSS_VARIANCE] += variance
        out[link, ACROSS_CHANCE] += chance


@helper
def _add_link(
    x: Ints,
    p_x: Singles,
    y: Ints,
    p_y: Singles,
    inverse: Singles,
    weights: Singles,
    bounds: Ints,
    running: Singles,
    out: Floats,
) -> None:
    total = expected = chance = same_trip = same_trip_due = np.float32(0)
    excesses = running[1:]
    for at in range(len(x)):
        product = (np.float32(x[at]) - p_x[at]) * (np.float32(y[at]) - p_y[at])
        due = p_x[at] * p_y[at]
        spread = due * (_ONE - p_x[at]) * (_ONE - p_y[at])
        # Fitting a basket's size makes its products compete, and this gives back what that took.
        rivalry = spread * inverse[at]
        excesses[at] = product + rivalry
        total += product + rivalry
        expected += due - rivalry
        chance += spread
        same_trip += weights[at] * product
        same_trip_due += weights[at] * due
    out[EXCESS] += total
    out[EXPECTED] += expected
    out[VARIANCE] += _squares_by_customer(running, len(x), bounds)
    out[CHANCE] += chance
    out[ACROSS_EXCESS] -= same_trip
    out[ACROSS_EXPECTED] -= same_trip_due


@helper
def _squares_by_customer(running: Singles, baskets: int, bounds: Ints) -> np.float32:
    """Sum the squares of each customer's total of the values after the first, which may be overwritten."""
    values = running[1:]
    customers = len(bounds) - 1
    squares = np.float32(0)
    if customers == baskets:
        for at in range(baskets):
            squares += values[at] * values[at]
        return squares
    # A loop for each of many short runs would mostly be mispredicted jumps.
    accumulate(values, baskets)
    for customer in range(customers):
        total = running[np.uint64(bounds[customer + 1])] - running[np.uint64(bounds[customer])]
        squares += total * total
    return squares


@helper
def _add_centring(x: Ints, p_x: Singles, y: Ints, p_y: Singles, out: Floats) -> None:
    r_x = r_y = w_x = w_y = due_x = due_y = w_x_r_y = w_y_r_x = np.float32(0)
    for at in range(len(x)):
        residual_x = np.float32(x[at]) - p_x[at]
        residual_y = np.float32(y[at]) - p_y[at]
        variance_x = p_x[at] * (_ONE - p_x[at])
        variance_y = p_y[at] * (_ONE - p_y[at])
        r_x += residual_x
        r_y += residual_y
        w_x += variance_x
        w_y += variance_y
        due_x += p_x[at]
        due_y += p_y[at]
        w_x_r_y += variance_x * residual_y
        w_y_r_x += variance_y * residual_x
    out[R_X] += r_x
    out[R_Y] += r_y
    out[W_X] += w_x
    out[W_Y] += w_y
    out[P_X] += due_x
    out[P_Y] += due_y
    out[W_X_R_Y] += w_x_r_y
    out[W_Y_R_X] += w_y_r_x


@helper
def _differ(first: Ints, second: Ints) -> bool:
    for at in range(len(first)):  # noqa: SIM110 - Numba has no generators here
        if first[at] != second[at]:
            return True
    return False


@helper
def _choose(
    given: Ints, taken: int, block: Columns, customer: Ints, chosen: Ints, bounds: Ints, values: Singles
) -> tuple[int, int]:
    """List the baskets that hold the given slots and have room for two more. Return their number, and their customers'.

    Rows 2 to 4 of `values` get each one's inverse, a weight of 0, and the share of its places that are free.
    """
    length = customers = 0
    for place in range(block.bits.shape[1]):
        word = ~np.uint64(0)
        for slot in given:
            if slot >= 0:
                word &= block.bits[slot, place]
        while word:
            basket = 64 * place + lowest_bit(word)
            word &= word - np.uint64(1)
            if block.sizes[basket] < taken + 2:
                continue
            if length == 0 or customer[basket] != customer[chosen[length - 1]]:
                bounds[customers] = length
                customers += 1
            free = _ONE - np.float32(taken) / np.float32(block.sizes[basket])
            chosen[length] = basket
            values[2, length] = block.inverse[basket] / free
            values[3, length] = 0
            values[4, length] = free
            length += 1
    bounds[customers] = length
    return length, customers
