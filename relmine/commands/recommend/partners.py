"""A product's partners are in its baskets far more often than in others of the same size.

A rare product has few baskets to tell by, so it starts from the partners of its group, and that from its own group's.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import vstack

from relmine.arrays import Flags, Floats, Ints
from relmine.baskets.groupings import NO_GROUP, Grouping
from relmine.baskets.purchases import Purchases
from relmine.commands.recommend.links import DOUBT
from relmine.mining import sparse
from relmine.mining.sparse import Sparse
from relmine.observer import Observer
from relmine.significance.claims import LEAST_LIFT

# With fewer customers than this, each basket votes.
_LEAST_VOTERS = 30
# What a single customer did counts for this little, and so only fills a page that has nothing better.
_LONE_VOTE = 0.02
_LEAST_Z = 3
_MOST_MET = 0.999
# A partner that could be chance has its score multiplied by this, and so comes after every other offer.
_UNCLEAR = 1e-6


class Partners(NamedTuple):
    """The four tables have their entries in the same places, and a row for each product or each group."""

    score: Sparse
    excess: Sparse
    """The partner is in this much more of the row's baskets than usual, or 0 where that could be chance."""
    baskets: Sparse
    """So many baskets hold both. Of a group, they hold another product than the partner."""
    is_own: Sparse
    """This is 1 where the row's own baskets say more than its group does."""
    held: Ints
    """So many baskets hold each row's product or group."""


class Voting:
    """Each customer has one vote on a product's partners, shared among the baskets in which they bought it."""

    def __init__(self, purchases: Purchases, is_offered: Flags, observer: Observer) -> None:
        self._observer = observer
        self._bought = bought = purchases.bought
        self._is_offered = is_offered
        self._complex = bought.astype(np.complex64)
        sizes = sparse.lengths(bought)
        rows = sparse.rows_of(bought)
        # A wholesale invoice says less about each of its pairs than a basket of the usual size does.
        usual = np.median(sizes[sizes > 1]) if (sizes > 1).any() else 1
        weights = np.minimum(1, np.sqrt(usual / np.maximum(sizes, 1)))
        self._votes = sparse.with_values(
            bought, (weights[rows] / _repeats(purchases, rows)).astype(np.float32)
        )
        self._others = np.maximum(sizes - 1, 0).astype(np.float32)
        lines = max(weights @ sizes, 1e-9)
        met = (weights * self._others) @ bought / np.maximum(lines - weights @ bought, 1e-9)
        company = (weights * self._others) @ sizes / lines
        # A basket holds a product only once, so a best seller is drawn more often than its share of the lines says.
        draws = -np.log1p(-np.minimum(met, _MOST_MET))
        self._rate = (draws / max(company, 1e-9)).astype(np.float32)

    def of_products(self, inherited: Sparse, most: int) -> Partners:
        self._observer.stage("Find each product's partners")
        return self._partners(np.arange(self._bought.shape[1]), self._bought.shape[1], inherited, most)

    def of_groups(self, grouping: Grouping, inherited: Sparse, most: int) -> Partners:
        self._observer.stage("Find each group's partners")
        return self._partners(grouping.group, len(grouping.names), inherited, most)

    def _partners(self, group: Ints, groups: int, inherited: Sparse, most: int) -> Partners:
        """Each row starts from the excesses that it has `inherited`."""
        members = np.flatnonzero(group != NO_GROUP)
        into_groups = sparse.sparse(members, group[members], 1, (len(group), groups))
        # One product of complex numbers gives each pair's votes and its count of baskets at once.
        left = sparse.with_values(self._bought, self._votes.data + np.complex64(1j)) @ into_groups
        votes = left.real.sum(axis=0)
        company = self._others @ left.real / np.maximum(votes, 1e-9)
        rows = sparse.rows_of(self._bought)
        own_group = group[self._bought.indices]
        is_alone = sparse.at(left, rows, np.maximum(own_group, 0)).imag < 2
        # A product is no partner of itself, also where it is the reason that a basket holds its group.
        itself = self._votes.sum(axis=0) + 1j * np.bincount(self._bought.indices, is_alone, len(group))
        holders = sparse.with_values(left, left.data.real + np.complex64(1j)).T.tocsr()
        held = sparse.lengths(holders)

        def digest(span: slice, block: Sparse) -> list[Sparse]:
            row = sparse.rows_of(block) + span.start
            is_member = group[block.indices] == row
            block.data[is_member] -= itself[block.indices[is_member]].astype(np.complex64)
            cast = block.data.real
            is_heard = (block.data.imag > 0.5) & ((cast > 1.001) | (held[row] < DOUBT))
            heard = np.maximum(cast - 1, cast * _LONE_VOTE)
            own = sparse.kept(sparse.with_values(block, heard), is_heard & self._is_offered[block.indices])
            start = inherited[span] * DOUBT
            both = own + start
            row = sparse.rows_of(both) + span.start
            usual = -np.expm1(-company[row] * self._rate[both.indices]) + 1e-7
            share = (both.data + DOUBT * usual) / (votes[row] + DOUBT)
            is_other = (row != both.indices) | (groups != len(group))
            score = np.where(is_other & (share >= LEAST_LIFT * usual), share * np.log(share / usual), 0)
            expected = votes[row] * usual
            from_group = sparse.at(start, row - span.start, both.indices)
            observed = np.maximum(both.data - from_group, expected)
            surplus = observed - expected
            deviance = 2 * (observed * np.log((observed + 1e-9) / (expected + 1e-9)) - surplus)
            is_clear = (from_group > 0) | (deviance > _LEAST_Z**2)
            score[~is_clear] *= _UNCLEAR
            is_best = _is_among_best(row, score, most)
            best = sparse.kept(sparse.with_values(both, score.astype(np.float32)), is_best)
            baskets = sparse.at(block, sparse.rows_of(best), best.indices).imag
            is_own = (surplus > from_group) | (from_group == 0)
            values = ((share - usual) * is_clear)[is_best], baskets, is_own[is_best]
            return [best, *(sparse.with_values(best, each.astype(np.float32)) for each in values)]

        blocks = sparse.product_in_blocks(holders, self._complex, digest, self._observer)
        score, excess, baskets, is_own = (vstack(parts, format="csr") for parts in zip(*blocks, strict=True))
        # A look-up sorts a table's entries, which would put it out of step with the others.
        for table in (score, excess, baskets, is_own):
            table.sort_indices()
        return Partners(score, excess, baskets, is_own, held)


def _is_among_best(rows: Ints, scores: Floats, most: int) -> Flags:
    found = scores > 0
    found[found] = sparse.places(rows[found], scores[found]) < most
    return found


def _repeats(purchases: Purchases, rows: Ints) -> Floats:
    """Return, for each line, in how many baskets its customer bought its product."""
    buyers = int(purchases.buyer.max(initial=0))
    if buyers < _LEAST_VOTERS:
        return np.ones(len(rows))
    buyer = purchases.buyer[rows]
    items = purchases.bought.indices
    times = sparse.sparse(buyer, items, 1, (buyers + 1, purchases.bought.shape[1]))
    return np.where(buyer > 0, sparse.at(times, buyer, items), 1)
