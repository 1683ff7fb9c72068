"""An excess is how many more baskets hold something than expected, with what is known of its noise."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Floats
from relmine.significance import link_sums, segment_sums

_TINY = 1e-9


class Excess(NamedTuple):
    """`variance` is that seen between customers, and `chance` that of independent baskets with no excess."""

    excess: Floats
    expected: Floats
    variance: Floats
    chance: Floats

    @property
    def lift(self) -> Floats:
        return np.maximum(1 + self.excess / np.maximum(self.expected, _TINY), 0)

    @property
    def z(self) -> Floats:
        """The variance seen grows with the count, so it is taken two thirds of the way back to no excess."""
        variance = self.variance * (1 + 2 / np.maximum(self.lift, 1)) / 3
        return self.excess / np.sqrt(np.maximum(variance, self.chance) + 1e-3)

    @property
    def error(self) -> Floats:
        """This is the standard error of the lift's logarithm."""
        variance = np.maximum(self.variance, self.chance * np.maximum(self.lift, 1))
        return np.sqrt(variance + 0.5) / (np.maximum(self.expected, 0) * self.lift + 0.5)

    def scaled(self, factor: Floats) -> "Excess":
        """Return what is left if so many times as much is expected."""
        return Excess(
            self.excess - (factor - 1) * self.expected,
            factor * self.expected,
            self.variance,
            factor * self.chance,
        )

    def beyond(self, rest: "Excess") -> "Excess":
        """Return what is left if the lift of other baskets is expected here too. Their noise adds to ours."""
        scaled = self.scaled(np.maximum(rest.lift, 1))
        noise = (
            np.maximum(rest.variance, rest.chance) * (self.expected / np.maximum(rest.expected, _TINY)) ** 2
        )
        found = Excess(scaled.excess, scaled.expected, scaled.variance + noise, scaled.chance + noise)
        return found._replace(excess=np.where(rest.expected > 1e-3, found.excess, 0))


def of_links(sums: Floats) -> Excess:
    """Read the excess from rows of link sums, once each product's own rise or fall among those baskets is taken out."""
    own = sums.T
    rise_x = own[link_sums.R_X] / np.maximum(own[link_sums.W_X], 1e-3)
    rise_y = own[link_sums.R_Y] / np.maximum(own[link_sums.W_Y], 1e-3)
    excess = (
        own[link_sums.EXCESS]
        - rise_x * own[link_sums.W_X_R_Y]
        - rise_y * own[link_sums.W_Y_R_X]
        + rise_x * rise_y * own[link_sums.CHANCE]
    )
    ratio_x = 1 + own[link_sums.R_X] / np.maximum(own[link_sums.P_X], 1e-3)
    ratio_y = 1 + own[link_sums.R_Y] / np.maximum(own[link_sums.P_Y], 1e-3)
    factor = np.maximum(ratio_x * ratio_y, 0)
    return Excess(
        excess,
        factor * own[link_sums.EXPECTED],
        np.maximum(own[link_sums.VARIANCE], 0),
        factor * np.maximum(own[link_sums.CHANCE], 0),
    )


def across_trips(sums: Floats) -> Excess:
    """Read from rows of link sums how far the customers who buy one product buy the other on different trips."""
    return Excess(*sums.T[link_sums.ACROSS_EXCESS : link_sums.ACROSS_CHANCE + 1])


def of_segments(inside: Floats, whole: Floats, inside_baskets: Floats, whole_baskets: Floats) -> Excess:
    """Compare a product's sums in a segment with those in its whole. The last two are the sums of the baskets themselves.

    The evidence weights the customers, and is then put on the scale of the plain counts.
    """
    own = inside.T
    every = whole.T
    share = own[segment_sums.WEIGHTED_DUE] / np.maximum(every[segment_sums.WEIGHTED_DUE], _TINY)
    score = own[segment_sums.WEIGHTED_U] - share * every[segment_sums.WEIGHTED_U]
    variance = _spread(own, every, share)
    # A customer's attribute varies between customers, and a weekday mostly within them.
    part = inside_baskets.T[segment_sums.WEIGHTED_U] / np.maximum(
        whole_baskets.T[segment_sums.WEIGHTED_U], _TINY
    )
    most = part * (1 - part) * whole_baskets.T[segment_sums.U_SQUARED]
    between = np.clip(_spread(inside_baskets.T, whole_baskets.T, part) / np.maximum(most, _TINY), 0, 1)
    chance = (
        share
        * (1 - share)
        * (between * every[segment_sums.U_SQUARED] + (1 - between) * every[segment_sums.WEIGHTED_W])
    )
    expected = own[segment_sums.DUE] * (
        1 + every[segment_sums.RESIDUAL] / np.maximum(every[segment_sums.DUE], _TINY)
    )
    excess = own[segment_sums.DUE] + own[segment_sums.RESIDUAL] - expected
    # The unit gives the plain excess the weighted evidence's z, or none where the two disagree in sign.
    unit = np.where(excess * score > 0, excess / np.where(score, score, 1), 1e6) ** 2
    return Excess(excess, expected, unit * variance, unit * np.maximum(chance, 1e-3))


def _spread(own: Floats, every: Floats, share: Floats) -> Floats:
    """Sum the squares of each customer's residual in the segment, less its share of that in the whole."""
    squares = (
        own[segment_sums.U_SQUARED]
        - 2 * share * own[segment_sums.U_TIMES_WHOLE]
        + share**2 * every[segment_sums.U_SQUARED]
    )
    return np.maximum(squares, 0)
