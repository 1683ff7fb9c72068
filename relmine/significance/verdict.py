"""One judge gives the verdict on a rule, whichever command asks, and allows for all the rules that could be formed."""

import math
from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints
from relmine.baskets.baskets import Baskets
from relmine.baskets.choices import with_usable_attributes
from relmine.baskets.conditions import Conditions
from relmine.baskets.lines import remembered
from relmine.baskets.merchandise import merchandise
from relmine.mining.lattice import PAD
from relmine.significance.candidates import candidates
from relmine.significance.claims import LEAST_BASKETS, LEAST_LIFT, Claims
from relmine.significance.evidence import Evidence, plain_lift, shrunk, weigh
from relmine.significance.measuring import Measurer
from relmine.significance.screening import testable_products

FALSE_DISCOVERY_RATE = 0.05
# The z that shows a link on the regulars' own trips, and the z across trips that casts doubt on it otherwise.
SURE_Z = 3.0
_DOUBT_Z = 2.0
_Z_95 = 1.96
_LEAST_PLAIN_IN_LONG = 1.1


class _Family(NamedTuple):
    """A family is all rules of one shape. Rules that narrow a linked pair, and pairs across trips, have their own."""

    attributes: int
    products: int
    kind: str = ""


# Each family is held to its share of the false discovery rate, so that their findings together stay under it.
_SHARES = {
    _Family(0, 2): 0.5,
    _Family(1, 1): 0.5,
    _Family(0, 2, "across"): 0.1,
    _Family(1, 2, "linked"): 0.5,
    _Family(1, 2): 0.2,
}
_SMALL_SHARE = 0.03


class Verdicts(NamedTuple):
    """A finding whose products share their customers rather than their trips `is_same_customers`."""

    claims: Claims
    evidence: Evidence
    q_value: Floats
    is_same_customers: Flags

    @classmethod
    def joined(cls, first: "Verdicts", second: "Verdicts") -> "Verdicts":
        evidence = Evidence(*map(np.concatenate, zip(first.evidence, second.evidence, strict=True)))
        q_value = np.concatenate([first.q_value, second.q_value])
        is_same_customers = np.concatenate([first.is_same_customers, second.is_same_customers])
        return cls(Claims.joined([first.claims, second.claims]), evidence, q_value, is_same_customers)

    def where(self, chosen: Ints) -> "Verdicts":
        return Verdicts(
            self.claims.where(chosen),
            self.evidence.where(chosen),
            self.q_value[chosen],
            self.is_same_customers[chosen],
        )

    @property
    def is_finding(self) -> Flags:
        return self.q_value <= FALSE_DISCOVERY_RATE

    @property
    def interval(self) -> tuple[Floats, Floats]:
        """These are the ends of the adjusted lift's 95% interval."""
        reach = np.exp(np.minimum(_Z_95 * self.evidence.error, 20))
        return self.evidence.lift / reach, self.evidence.lift * reach

    @property
    def expected_baskets(self) -> Floats:
        return self.claims.baskets / np.where(self.evidence.lift > 0, self.evidence.lift, np.nan)

    @property
    def extra_baskets(self) -> Floats:
        return self.claims.baskets - self.expected_baskets


class Judge:
    """It tests the `usual` candidates once. Any other rule's q-value is what it would have got among them."""

    def __init__(self, baskets: Baskets) -> None:
        self.baskets = baskets
        self.conditions = Conditions(baskets)
        self.measurer = Measurer(self.conditions)
        self._measurers: dict[bytes, Measurer] = {}
        items = baskets.items
        self._testable = testable_products(items)
        common = [
            (items.counts[items.values_of(n)] >= LEAST_BASKETS).sum() for n in range(len(items.attributes))
        ]
        self._values = np.maximum([*common, 1], 1).astype(float)
        claims, self.floors = candidates(self.measurer)
        evidence = self._weighed(claims)
        self._p_values: dict[_Family, Floats] = {}
        self._linked_pairs = 0
        # Whether a pair is linked decides the family of the rules that narrow it, so the pairs come first.
        for _ in range(2):
            self._p_values = {family: np.sort(p[p < 1]) for family, _, p in self._families(claims, evidence)}
            self.usual = self._verdicts(claims, evidence)
            is_pair = ((claims.items != PAD).sum(axis=1) == 2) & ~self.conditions.is_attribute(
                claims.left
            ).any(axis=1)
            self._linked_pairs = int((self.usual.is_finding & is_pair).sum())

    def verdicts(self, claims: Claims) -> Verdicts:
        return self._verdicts(claims, self._weighed(claims))

    def measurer_for(self, claims: Claims) -> Measurer:
        """Return the usual measurer or, if it has passed over some of these rules' products, one that models them too."""
        products = np.union1d(self.measurer.context.products, np.intersect1d(claims.items, self._testable))[
            ::-1
        ]
        if (key := products.tobytes()) not in self._measurers:
            is_usual = len(products) == len(self.measurer.context.products)
            self._measurers = {key: self.measurer if is_usual else Measurer(self.conditions, products)}
        return self._measurers[key]

    def family_sizes(self, claims: Claims) -> Floats:
        """Return how many rules of each one's shape could be formed."""
        sizes = np.array([self._size(_Family(*shape)) for shape in self._shapes(claims).tolist()])
        return sizes * self._weights(claims)

    def _weighed(self, claims: Claims) -> Evidence:
        """A link between products must show in the plain counts too. Where it does not, the plain lift stands.

        A bundle that fills the small baskets of a short menu would otherwise make all other products look linked.
        """
        evidence = weigh(self.measurer, claims)
        passed_over = np.flatnonzero(np.isnan(evidence.z))
        if (wider := self.measurer_for(claims.where(passed_over))) is not self.measurer:
            for whole, part in zip(evidence, weigh(wider, claims.where(passed_over)), strict=True):
                whole[passed_over] = part
        products = self.conditions.products(claims.left)
        is_strong = (evidence.raw_lift >= LEAST_LIFT) & (claims.baskets > 0)
        strong = np.flatnonzero(is_strong & (products != PAD).any(axis=1))
        plain = plain_lift(self.conditions, claims.where(strong))
        is_hidden = plain < np.where((products[strong] != PAD).sum(axis=1) > 1, _LEAST_PLAIN_IN_LONG, 1)
        evidence.raw_lift[strong[is_hidden]] = plain[is_hidden]
        return evidence

    def _verdicts(self, claims: Claims, evidence: Evidence) -> Verdicts:
        on_trips = np.ones(len(claims.baskets))
        across = np.ones(len(claims.baskets))
        is_pair = np.zeros(len(claims.baskets), bool)
        for family, members, p in self._families(claims, evidence):
            (across if family.kind == "across" else on_trips)[members] = self._q_values(family, p)
            is_pair[members] = family[:2] == (0, 2)
        passes = on_trips <= FALSE_DISCOVERY_RATE
        # Only regulars can tell a trip from a taste.
        is_doubted = (
            is_pair
            & (evidence.across_lift**2 >= evidence.raw_lift)
            & (evidence.regular_z <= SURE_Z)
            & (evidence.across_z > np.maximum(evidence.regular_z, _DOUBT_Z))
        )
        is_shared = across <= FALSE_DISCOVERY_RATE
        return Verdicts(
            claims,
            evidence,
            np.where(is_shared & ~passes, across, on_trips),
            np.where(passes, is_doubted, is_shared),
        )

    def _families(self, claims: Claims, evidence: Evidence) -> list[tuple[_Family, Ints, Floats]]:
        """Return each family with its members and their p-values. A rule that is too weak or too rare has 1."""
        is_eligible = (claims.baskets >= LEAST_BASKETS) & (evidence.lift >= LEAST_LIFT)
        p = np.where(is_eligible, p_values(evidence.z) * self._weights(claims), 1)
        is_strong = shrunk(evidence.pair_lift, evidence.pair_error) >= LEAST_LIFT
        pair_q = self._q_values(_Family(0, 2), np.where(is_strong, p_values(evidence.pair_z), 1))
        shapes = self._shapes(claims)
        narrows = (shapes[:, 0] > 0) & (shapes[:, 1] == 2) & (pair_q <= FALSE_DISCOVERY_RATE)
        keys = shapes[:, 0] << 32 | shapes[:, 1] << 1 | narrows
        found = []
        for key in np.unique(keys):
            members = np.flatnonzero(keys == key)
            attributes, products = shapes[members[0]].tolist()
            family = _Family(attributes, products, "linked" if narrows[members[0]] else "")
            found.append((family, members, p[members]))
            if family == _Family(0, 2):
                is_shared = is_eligible[members] & (evidence.across_lift[members] >= LEAST_LIFT)
                found.append(
                    (
                        _Family(0, 2, "across"),
                        members,
                        np.where(is_shared, p_values(evidence.across_z[members]), 1),
                    )
                )
        return found

    def _shapes(self, claims: Claims) -> Ints:
        attributes = self.conditions.is_attribute(claims.items).sum(axis=1)
        return np.column_stack([attributes, (claims.items != PAD).sum(axis=1) - attributes])

    def _weights(self, claims: Claims) -> Floats:
        """Return the number of segments that each rule's attributes give. An attribute with many values pays for them alone."""
        return self._values[self.conditions.attribute(claims.items)].prod(axis=1)

    def _size(self, family: _Family) -> float:
        """Count the family's rules, but only one for each choice of attributes."""
        itemsets = (
            self._linked_pairs if family.kind == "linked" else math.comb(len(self._testable), family.products)
        )
        # A pair is the same link both ways, but each product of a longer rule is a consequent of its own.
        rules = min(itemsets * (family.products if family.products > 2 else 1), 10**200)
        return max(float(math.comb(len(self._values) - 1, family.attributes) * rules), 1)

    def _q_values(self, family: _Family, p: Floats) -> Floats:
        """These are Benjamini and Hochberg's, with every rule that was not tested counted as a failure."""
        ranked = self._p_values.get(family, np.empty(0))
        size = self._size(family) / _SHARES.get(family, _SMALL_SHARE)
        scaled = np.append(ranked * size / _say(np.arange(1, len(ranked) + 1)), 1)
        # A rule that is weighed again can differ from itself in the last digits.
        below = np.searchsorted(ranked, p * (1 - 1e-6))
        return np.where(
            p < 1, np.minimum(np.minimum.accumulate(scaled[::-1])[::-1][below], p * size / _say(below + 1)), 1
        )


def _say(rank: Ints) -> Floats:
    """Return a little less than each rank, and half for the first, so that a shop with no pattern seldom gets a finding."""
    return rank * rank / (rank + 1)


def judge_of(baskets: Baskets) -> Judge:
    """Return the judge of these baskets' merchandise, with every usable attribute unless the user has named some."""
    attributes = [each.text for each in with_usable_attributes(baskets.lines).model.attributes]
    lines = merchandise(baskets.lines)
    is_described = len(attributes) == len(lines.model.attributes)
    return _judge(baskets.on(lines if is_described else lines.with_attributes(*attributes)))


@remembered
def _judge(baskets: Baskets) -> Judge:
    return Judge(baskets)


def q_values(p: Floats, family: int) -> Floats:
    """Return Benjamini and Hochberg's q-values, where the rest of a family of this size has failed."""
    order = np.argsort(p)
    scaled = p[order] * family / np.arange(1, len(p) + 1)
    q_value = np.empty(len(p))
    q_value[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return np.minimum(q_value, 1)


def p_values(z: Floats) -> Floats:
    """Return the chance of a standard normal value above each z, or 1 where z is NaN."""
    tails = np.fromiter(map(math.erfc, (z / math.sqrt(2)).tolist()), float, len(z)) / 2
    return np.nan_to_num(tails, nan=1)
