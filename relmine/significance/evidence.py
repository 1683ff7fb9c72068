"""Each condition of a rule is weighed by itself, and the rule is as good as its weakest.

A product must be linked with the consequent among the baskets that meet the other conditions. An attribute
must strengthen that link or, in a rule with no other product, raise the consequent's share.
"""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.baskets.conditions import Conditions
from relmine.deferred import deferred
from relmine.mining.lattice import PAD
from relmine.significance import excess
from relmine.significance.claims import LEAST_LIFT, Claims, stacked
from relmine.significance.context import GROUPS
from relmine.significance.excess import Excess
from relmine.significance.measuring import LinkRows, Measurer, SegmentRows
from relmine.significance.sums import OTHERS, REGULARS, WITHIN_REGULARS

stats = deferred("scipy.stats")

# With fewer products, a basket's size says too much about what it holds, so the plain lift is used.
FEWEST_TO_FIT = 5
# An effect of two standard errors is halved on the logarithmic scale, and one of ten loses 4%.
_SHRINKAGE = 4.0
_CLAIMS_PER_PASS = 200_000


class Evidence(NamedTuple):
    """`z` is the evidence within customers. `raw_lift` is the size of the effect, and `error` that of its logarithm.

    They are of the `weakest` condition. Both are NaN where a product is too rare to be modelled.
    """

    z: Floats
    raw_lift: Floats
    error: Floats
    weakest: Ints
    excess: Floats
    own_lift: Floats
    """This is what is left of the lift once each regular's tastes are allowed for."""
    regular_z: Floats
    """This is the evidence from the regulars alone."""
    across_z: Floats
    across_lift: Floats
    """For a pair, these say how far the same customers buy both on different trips."""
    pair_z: Floats
    pair_lift: Floats
    """For a rule of attributes and a pair, these are of the pair alone."""
    pair_error: Floats
    beyond_z: Floats
    """For three products or more, this is the evidence that the others strengthen each one's link."""
    lead_lift: Floats
    lead_error: Floats
    """These are of the commonest product on the left, given the other conditions. Without one, they are of the weakest."""

    @property
    def lift(self) -> Floats:
        return shrunk(self.raw_lift, self.error)

    def where(self, chosen: Ints | slice) -> "Evidence":
        return Evidence(*(each[chosen] for each in self))


class _Linked(NamedTuple):
    """These are the same links' excess by the usual chances, within customers, and within regulars alone."""

    usual: Excess
    within: Excess
    regulars: Excess


def shrunk(lift: Floats, error: Floats) -> Floats:
    """Pull a lift towards 1 by as much as it is uncertain, since a finding was picked partly for being lucky."""
    logarithm = np.log(np.maximum(lift, 1e-9))
    return np.where(lift == 0, 0, np.exp(logarithm**3 / (logarithm**2 + _SHRINKAGE * error**2 + 1e-12)))


def plain_lift(conditions: Conditions, claims: Claims) -> Floats:
    """Return the least factor by which a product on each rule's left side raises its confidence."""
    confidence = claims.baskets / np.maximum(conditions.totals(claims.left), 1)
    least = np.full(len(confidence), np.inf)
    for column, products in enumerate(conditions.products(claims.left).T):
        own = np.flatnonzero(products != PAD)
        others = np.delete(claims.left[own], column, axis=1)
        without = conditions.totals(np.hstack([others, claims.right[own]])) / conditions.totals(others)
        least[own] = np.minimum(least[own], confidence[own] / without)
    return least


def weigh(measurer: Measurer, claims: Claims, groups: tuple[str, ...] = GROUPS) -> Evidence:
    """Weigh rules by these groups of factors. With several consequents, each is weighed and the weakest counts."""
    owner, left, y = _single_consequents(measurer.conditions, claims)
    is_modelled = np.append(measurer.context.column_of >= 0, False)
    known = np.flatnonzero(
        is_modelled[y]
        & (
            measurer.conditions.is_attribute(left)
            | (left == PAD)
            | is_modelled[np.minimum(left, len(is_modelled) - 1)]
        ).all(axis=1)
    )
    if len(measurer.context.products) < 2:
        known = known[:0]
    found = np.full((len(Evidence._fields), len(y)), np.nan)
    for start in range(0, len(known), _CLAIMS_PER_PASS):
        some = known[start : start + _CLAIMS_PER_PASS]
        found[:, some] = _weigh(measurer, left[some], y[some], groups)
    every = np.full((len(found), len(claims.left)), np.nan)
    # Later entries overwrite earlier ones, so the weakest comes last.
    order = np.argsort(-found[0], kind="stable")
    every[:, owner[order]] = found[:, order]
    evidence = Evidence(*every)
    return evidence._replace(weakest=np.nan_to_num(evidence.weakest, nan=PAD).astype(np.int32))


def _single_consequents(conditions: Conditions, claims: Claims) -> tuple[Ints, Ints, Ints]:
    """Return rules with one product on the right, and the claim that each is part of.

    An attribute on the right is linked with a product on the left just as it would be the other way round.
    """
    parts = []
    for y in claims.right.T:
        forward = np.flatnonzero((y != PAD) & ~conditions.is_attribute(y))
        parts.append((forward, claims.left[forward], y[forward]))
        for x in conditions.products(claims.left).T:
            back = np.flatnonzero(conditions.is_attribute(y) & (x != PAD))
            parts.append((back, np.column_stack([conditions.segment(claims.left[back]), y[back]]), x[back]))
    owners, lefts, rights = (
        zip(*parts, strict=True) if parts else ([claims.baskets], [claims.left], [claims.baskets])
    )
    return np.concatenate(owners), np.sort(stacked(lefts), axis=1), np.concatenate(rights)


def _weigh(measurer: Measurer, left: Ints, y: Ints, groups: tuple[str, ...]) -> Evidence:
    conditions = measurer.conditions
    rule, column = np.nonzero(left != PAD)
    x = left[rule, column]
    others = np.where(left[rule] == x[:, None], PAD, left[rule])
    lead = conditions.products(left).max(axis=1)[rule]
    is_product = ~conditions.is_attribute(x)
    is_linked = lead != PAD

    # Each condition has the link that it is part of, and that link in wider baskets to compare with.
    partner = np.where(is_product, x, lead)
    inside = np.where(left[rule] == partner[:, None], PAD, left[rule])
    without_attribute = np.where(inside == x[:, None], conditions.known(inside), inside)
    wider = np.where(is_product[:, None], conditions.segment(others), without_attribute)
    given = np.vstack([rows[is_linked] for rows in (inside, wider, np.full_like(inside, PAD))])
    # The rest of the wider baskets are compared with a part of them, so their sums must be of the same kind.
    has_part = (inside != PAD).any(axis=1)[is_linked]
    links = LinkRows(
        given, np.tile(has_part, 3), np.tile(partner[is_linked], 3), np.tile(y[rule][is_linked], 3)
    )
    segments = SegmentRows(left[rule][~is_linked], x[~is_linked], y[rule][~is_linked])
    measure = _exactly if len(measurer.context.products) < FEWEST_TO_FIT else _by_the_model
    (own, rest, pair), across, by_segment = measure(measurer, links, segments, groups)

    def by_condition(of_products: Floats, of_attributes: Floats, of_segments: Floats | float) -> Floats:
        values = np.empty(len(x))
        values[is_linked] = np.where(is_product[is_linked], of_products, of_attributes)
        values[~is_linked] = of_segments
        return values

    def least(values: Floats) -> Ints:
        """Return each rule's condition with the lowest value."""
        order = np.lexsort([values, rule])
        return order[np.searchsorted(rule, np.arange(len(left)))]

    usual = own.usual.beyond(rest.usual)
    within = own.within.beyond(rest.within)
    # The customers' own terms quieten heavy buyers, but can also take up what sets a segment apart. Either test will do.
    z = by_condition(own.within.z, np.maximum(usual.z, within.z), by_segment.z)
    lift = by_condition(own.usual.lift, usual.lift, by_segment.lift)
    error = by_condition(own.usual.error, usual.error, by_segment.error)
    beyond_z = by_condition(
        np.where(usual.lift >= LEAST_LIFT, within.z, 0), np.full_like(within.z, np.inf), np.inf
    )
    smallest = least(shrunk(lift, error))
    weakest = np.where(shrunk(lift, error)[smallest] < LEAST_LIFT, smallest, least(z))
    leading = np.where(is_linked[weakest], least((x != lead).astype(float)), weakest)

    def of_link(values: Floats) -> Floats:
        return by_condition(values, values, np.nan)[smallest]

    return Evidence(
        z=z[least(z)],
        raw_lift=lift[smallest],
        error=error[smallest],
        weakest=x[weakest],
        excess=by_condition(own.usual.excess, usual.excess, by_segment.excess)[smallest],
        own_lift=by_condition(own.within.lift, within.lift, np.nan)[smallest],
        regular_z=of_link(own.regulars.z),
        across_z=of_link(across.z),
        across_lift=of_link(across.lift),
        pair_z=of_link(pair.within.z),
        pair_lift=of_link(pair.usual.lift),
        pair_error=of_link(pair.usual.error),
        beyond_z=beyond_z[least(beyond_z)],
        lead_lift=lift[leading],
        lead_error=error[leading],
    )


def _by_the_model(
    measurer: Measurer, links: LinkRows, segments: SegmentRows, groups: tuple[str, ...]
) -> tuple[list[_Linked], Excess, Excess]:
    """Return the links inside, in the rest of the wider baskets and as plain pairs; the pairs across trips; the segments."""
    sums, by_segment = measurer.measure(links, segments, groups)
    inside, wider, pair = np.split(sums, 3, axis=1)
    factors = np.ones((2, inside.shape[1]))
    if len(links.x):
        factors[:] = [(each[links.x] * each[links.y])[: inside.shape[1]] for each in measurer.factors]

    def linked(layers: Floats) -> _Linked:
        return _Linked(
            excess.of_links(layers[OTHERS] + layers[REGULARS]).scaled(factors[0]),
            excess.of_links(layers[OTHERS] + layers[WITHIN_REGULARS]).scaled(factors[1]),
            excess.of_links(layers[WITHIN_REGULARS]).scaled(factors[1]),
        )

    return (
        list(map(linked, (inside, wider - inside, pair))),
        excess.across_trips(pair[OTHERS] + pair[REGULARS]),
        by_segment,
    )


def _exactly(
    measurer: Measurer, links: LinkRows, segments: SegmentRows, groups: tuple[str, ...]
) -> tuple[list[_Linked], Excess, Excess]:
    """Do as `_by_the_model` does, but with each link's plain two-by-two table and Fisher's exact test."""
    sides: tuple[list[Ints], ...] = ([], [links.x], [links.y], [links.x, links.y])
    counts = np.array([measurer.conditions.totals(np.column_stack([links.given, *more])) for more in sides])
    inside, wider, pair = np.split(counts, 3, axis=1)

    def linked(table: Ints) -> _Linked:
        total, with_x, with_y, both = table
        expected = with_x * (with_y / np.maximum(total, 1))
        tail = stats.hypergeom.sf(both - 1, np.maximum(total, 1), with_x, with_y)
        z = np.clip(stats.norm.isf(tail), -37, 37)
        plain = expected * (1 - with_x / np.maximum(total, 1)) * (1 - with_y / np.maximum(total, 1))
        # This is the variance under which the excess has the exact test's z.
        variance = np.where(
            (z > 0) & (both > expected), ((both - expected) / np.maximum(z, 1e-9)) ** 2, plain
        )
        found = Excess(both - expected, expected, variance, variance)
        return _Linked(found, found, found)

    by_segment = measurer.measure(LinkRows(*(each[:0] for each in links)), segments, groups)[1]
    return (
        list(map(linked, (inside, wider - inside, pair))),
        Excess(*np.zeros((4, inside.shape[1]))),
        by_segment,
    )
