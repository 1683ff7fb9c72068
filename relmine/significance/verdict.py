"""Which rules are real: the test, the correction for how many could have been tried, and the attributes."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints
from relmine.mining.lattice import PAD
from relmine.significance.cells import ALWAYS
from relmine.significance.testing import Bar, Claims, Evidence, Tester

FALSE_DISCOVERY_RATE = 0.05
LEAST_LIFT = 1.2
STANDS = Bar(3.0, LEAST_LIFT)
"""What a rule that has passed must still reach when another explanation is tried."""
_WORTH_TESTING = Bar(2.0, 1.15)
_COULD_PASS = Bar(1.6, LEAST_LIFT)
_MOST_VALUES_TO_ALLOW_FOR = 100


class Findings(NamedTuple):
    claims: Claims
    evidence: Evidence
    q_value: Floats

    def where(self, chosen: Ints) -> "Findings":
        return Findings(
            self.claims.where(chosen),
            Evidence(*(each[chosen] for each in self.evidence)),
            self.q_value[chosen],
        )

    @property
    def extra_baskets(self) -> Floats:
        return self.claims.baskets * (1 - 1 / self.evidence.lift)

    @property
    def interest(self) -> Floats:
        """Large for a strong effect in many baskets; leverage alone would put milk and bread first."""
        return self.claims.baskets * np.log(self.evidence.lift) - self.extra_baskets


def judge(
    tester: Tester, claims: Claims, floor: int, fates: Counter[str], about: int = 0
) -> tuple[Findings, Ints]:
    """The rules that pass, and their places among the claims. `fates` counts why the others fell."""
    grid, stage = tester.grid, tester.baskets.observer.stage
    places = np.arange(len(claims.left))

    def keep(passes: Flags, reason: str) -> None:
        nonlocal places
        fates[reason] += int((~passes).sum())
        places = places[passes]

    stage("Allow for basket size")
    keep(
        tester.weakest(claims, grid.cells(by_customer=False), _WORTH_TESTING).reaches(_WORTH_TESTING), "weak"
    )
    stage("Test the rules")
    evidence = evidence_of(tester, claims.where(places), _COULD_PASS)
    p_value = np.where(evidence.lift >= LEAST_LIFT, p_values(evidence.z), 1.0)
    q_value = _q_values(p_value, *families(tester, claims.where(places), floor, about))
    findings = Findings(claims.where(places), evidence, q_value).where(
        passes := q_value <= FALSE_DISCOVERY_RATE
    )
    keep(passes, "chance")
    stage("Allow for the attributes")
    keep(passes := explaining_attribute(tester, findings.claims) == PAD, "confounded")
    return findings.where(passes), places


def evidence_of(tester: Tester, claims: Claims, bar: Bar | None = None) -> Evidence:
    """Counting by period costs more, so it is done only where a product was not always on sale."""
    cells = tester.grid.cells
    evidence = tester.weakest(claims, cells(by_customer=True), bar)
    again = np.flatnonzero(evidence.reaches(bar)) if bar else np.arange(len(evidence.z))
    if len(again := again[tester.on_sale(claims.where(again)) != ALWAYS]):
        found = tester.weakest(claims.where(again), cells(by_customer=True, by_period=True), bar)
        evidence.z[again], evidence.lift[again] = found
    return evidence


def explaining_attribute(tester: Tester, claims: Claims) -> Ints:
    """For each rule of products alone, an attribute within whose values it fails; else PAD."""
    explained = np.full(len(claims.left), PAD)
    is_plain = ~tester.conditions.is_attribute(claims.items).any(axis=1)
    for attribute in range(len(tester.baskets.items.attributes)):
        values = len(tester.baskets.items.values_of(attribute))
        alive = np.flatnonzero(is_plain & (explained == PAD))
        if len(alive) and 0 < values <= _MOST_VALUES_TO_ALLOW_FOR:
            cells = tester.grid.cells_by(attribute)
            # Finer groups cost a little power, so only a clear loss counts as failing.
            bar = STANDS._replace(z=2.0)
            explained[alive[~tester.weakest(claims.where(alive), cells, bar).reaches(bar)]] = attribute
    return explained


def p_values(z: Floats) -> Floats:
    return np.fromiter((math.erfc(value / math.sqrt(2)) / 2 for value in z.tolist()), float, len(z))


def families(tester: Tester, claims: Claims, floor: int, about: int = 0) -> tuple[Ints, Floats]:
    """Each rule's shape, and how many rules of that shape the frequent single items could form.

    `about` is how many of its products were named beforehand.
    """
    baskets = tester.baskets
    is_frequent = baskets.items.counts >= floor
    products = int((baskets.items.is_product & is_frequent).sum())
    segments = np.ones(1)
    for values in np.bincount(
        baskets.items.attribute_of[is_frequent & baskets.items.is_named & ~baskets.items.is_product]
    ):
        segments = np.convolve(segments, [1, values])
    attributes = tester.conditions.is_attribute(claims.items).sum(axis=1)
    left, right = ((tester.conditions.products(side) != PAD).sum(axis=1) for side in claims[:2])
    shapes, shape = np.unique(np.column_stack([attributes, left, right]), axis=0, return_inverse=True)
    sizes = [
        segments[min(a, len(segments) - 1)]
        * math.comb(max(products - about, 0), max(p + q - about, 0))
        * math.comb(p + q, q)
        for a, p, q in shapes.tolist()
    ]
    return shape.ravel(), np.maximum(np.array(sizes, float), 1)[shape.ravel()]


def _q_values(p_value: Floats, shape: Ints, family_size: Floats) -> Floats:
    """Benjamini and Hochberg's, within each shape; the rules that were not tested count as failures."""
    q_value = np.ones(len(p_value))
    for own in np.unique(shape):
        members = np.flatnonzero(shape == own)
        members = members[np.argsort(p_value[members])]
        scaled = (
            p_value[members] * np.maximum(family_size[members], len(members)) / np.arange(1, len(members) + 1)
        )
        q_value[members] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)
    return q_value
