"""A rule has changed if its association differs between two periods by more than noise.

Its odds ratio is compared, over the one that the model expects. Confidence and lift would not do:
they move whenever the consequent sells better.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints
from relmine.baskets.baskets import Baskets
from relmine.baskets.conditions import Conditions
from relmine.infer.ranges import covered
from relmine.mining.lattice import PAD
from relmine.mining.measures import Contingency
from relmine.significance.claims import LEAST_BASKETS, LEAST_LIFT, Claims
from relmine.significance.describing import contingency
from relmine.significance.verdict import FALSE_DISCOVERY_RATE, Verdicts, judge_of, p_values

_ABSENT = -2
# Each cell of a table gets this much more, so that an empty one has a logarithm.
_PRIOR = 0.5
# An odds ratio multiplies the first two cells of a table, and divides by the others.
_SIGNS = np.array([1, 1, -1, -1])
Keys = Sequence[Sequence[str]]


class Period(NamedTuple):
    counts: Contingency
    log_odds: Floats
    """This and its `variance` are 0 where one of the rule's items is hardly sold."""
    plain_log_odds: Floats
    """This is the table's own log odds ratio, whatever the model expects."""
    variance: Floats
    family_size: Floats
    is_finding: Flags
    expected: Floats
    """This is the two-by-two table that the model expects, with a row for each cell: both, neither, and each alone."""
    lead: Ints
    """This is the place, among a rule's left keys, of the condition whose link with the consequent was measured."""


class Change(NamedTuple):
    """`size` is the factor by which the odds ratio has changed.

    `due` is the count that the second period would have with the first one's link. Both are NaN where a period
    lacks one of the rule's items.
    """

    z: Floats
    q_value: Floats
    size: Floats
    due: Floats
    is_real: Flags
    held_before: Flags
    holds_now: Flags


def measure(baskets: Baskets, lefts: Keys, rights: Keys) -> Period:
    """Count and judge rules that are given by the identities of their items."""
    judge = judge_of(baskets)
    conditions = judge.conditions
    left, right = (_rows(conditions, side) for side in (lefts, rights))
    has_left, has_right = ((rows != _ABSENT).all(axis=1) for rows in (left, right))
    left, right = (np.where(rows == _ABSENT, PAD, rows) for rows in (left, right))
    is_sold = has_left & has_right
    claims = Claims(left, right, conditions.totals(np.hstack([left, right])) * is_sold)
    counts = contingency(conditions, claims)
    counts = counts._replace(left=counts.left * has_left, right=counts.right * has_right)
    verdicts = judge.verdicts(claims.where(is_sold))
    size = len(left)
    period = Period(
        counts,
        log_odds=np.zeros(size),
        plain_log_odds=np.zeros(size),
        variance=np.zeros(size),
        family_size=np.ones(size),
        is_finding=np.zeros(size, bool),
        expected=np.ones((4, size)),
        lead=np.zeros(size, int),
    )
    is_lead = _leads(conditions, verdicts)
    log_odds, variance, expected = _log_odds(conditions, verdicts, is_lead)
    period.lead[is_sold] = is_lead.argmax(axis=1)
    period.log_odds[is_sold] = log_odds
    period.plain_log_odds[is_sold] = np.where(variance > 0, log_odds + _SIGNS @ np.log(expected), 0)
    period.variance[is_sold] = variance
    period.expected[:, is_sold] = expected
    period.family_size[is_sold] = judge.family_sizes(verdicts.claims)
    period.is_finding[is_sold] = verdicts.is_finding
    return period


def compare(before: Period, after: Period) -> Change:
    """The bar allows for every rule of the shape, since the thresholds picked these for being lucky."""
    difference = after.log_odds - before.log_odds
    # A model of few customers takes part of a link for their stores' tastes, so the counts must show the change too.
    plain = after.plain_log_odds - before.plain_log_odds
    shown = np.clip(plain, np.minimum(difference, 0), np.maximum(difference, 0))
    z = shown / np.sqrt(np.maximum(before.variance + after.variance, 1e-9))
    family_size = np.maximum(before.family_size, after.family_size)
    q_value = np.minimum(2 * p_values(np.abs(z)) * family_size, 1)
    is_real = q_value <= FALSE_DISCOVERY_RATE
    is_real &= np.abs(shown) >= np.log(LEAST_LIFT)
    is_real &= np.where(z > 0, after.is_finding, before.is_finding)
    # Where one period lacks an item, only enough baskets in the other show that something has changed.
    # Where it has the item, but too seldom to measure a link, the link may have been there all along.
    for lacking, other in ((before, after), (after, before)):
        due = other.counts.both * lacking.counts.total / other.counts.total
        is_absent = (lacking.counts.left == 0) | (lacking.counts.right == 0)
        is_real &= (lacking.variance > 0) | (is_absent & (due >= 2 * LEAST_BASKETS))
    is_measured = (before.variance > 0) & (after.variance > 0)
    # The links of two different conditions would differ in any shop.
    is_real &= ~is_measured | (before.lead == after.lead)
    size = np.where(is_measured, np.exp(difference), np.nan)
    unchanged = np.where(is_measured, count_at(after.expected, before.log_odds), np.nan)
    return Change(z, q_value, size, unchanged, is_real, before.is_finding, after.is_finding)


def count_at(cells: Floats, log_odds: Floats) -> Floats:
    """Return the count of both that raises each table's log odds ratio by so much, and keeps its margins."""
    both, neither, x_alone, y_alone = cells
    odds = np.exp(log_odds) * both * neither / (x_alone * y_alone)
    # Moving s baskets gives (both + s)(neither + s) = odds (x_alone - s)(y_alone - s), which is a quadratic.
    linear = both + neither + odds * (x_alone + y_alone)
    constant = both * neither - odds * x_alone * y_alone
    moved = -2 * constant / (linear + np.sqrt(np.maximum(linear**2 - 4 * (1 - odds) * constant, 0)))
    return np.maximum(both + moved - _PRIOR, 0)


def _rows(conditions: Conditions, sides: Keys) -> Ints:
    item_of = dict(conditions.items.by_identity)
    values = [key for key in item_of if key.startswith("value:")]
    for key in {key for side in sides for key in side if key.startswith("value:")} - item_of.keys():
        name, _, span = key.partition("=")
        own = [other for other in values if other.partition("=")[0] == name]
        if parts := covered(span, [other.partition("=")[2] for other in own]):
            item_of[key] = conditions.union([item_of[own[index]] for index in parts], key)
    width = max(map(len, sides))
    return np.array(
        [[item_of.get(key, _ABSENT) for key in side] + [PAD] * (width - len(side)) for side in sides],
        np.int32,
    )


def _leads(conditions: Conditions, verdicts: Verdicts) -> Flags:
    """Mark the commonest product on each rule's left side or, where it has none, its weakest condition."""
    left = verdicts.claims.left
    product = conditions.products(left).max(axis=1)
    return left == np.where(product == PAD, verdicts.evidence.weakest, product)[:, None]


def _log_odds(conditions: Conditions, verdicts: Verdicts, is_lead: Flags) -> tuple[Floats, Floats, Floats]:
    """Compare the two-by-two table of each rule's lead with the expected one, which is returned too."""
    claims = verdicts.claims
    evidence = verdicts.evidence
    x = np.where(is_lead, claims.left, PAD)
    others = np.where(is_lead, PAD, claims.left)
    known = conditions.known(x)
    total, with_x, with_y = (
        conditions.totals(np.hstack([others, *more])) for more in ([known], [x], [known, claims.right])
    )

    def cells(both: Floats) -> Floats:
        return np.maximum([both, total - with_x - with_y + both, with_x - both, with_y - both], 0) + _PRIOR

    observed = cells(claims.baskets)
    with np.errstate(all="ignore"):
        expected = np.where(claims.baskets > 0, claims.baskets / evidence.lead_lift, with_x * with_y / total)
    table = cells(np.minimum(expected, np.minimum(with_x, with_y)))
    log_odds = _SIGNS @ np.log(observed / table)
    # This many of the rule's baskets count as one, because they come from the same customers.
    clustering = np.maximum(evidence.lead_error**2 * claims.baskets, 1)
    variance = clustering * (1 / observed).sum(axis=0)
    is_known = np.isfinite(log_odds + variance)
    return np.where(is_known, log_odds, 0), np.where(is_known, variance, 0), table
