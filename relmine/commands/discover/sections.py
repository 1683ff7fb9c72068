"""Findings are ranked by what they could gain, and those about one group of products share a line."""

from collections import Counter, defaultdict
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints
from relmine.baskets.conditions import Conditions
from relmine.deferred import deferred
from relmine.mining.lattice import PAD
from relmine.significance.context import ATTRIBUTES
from relmine.significance.describing import amount_per_basket
from relmine.significance.verdict import Judge, Verdicts

if TYPE_CHECKING:
    from relmine.significance import substitution_company
else:
    substitution_company = deferred("relmine.significance.substitution_company")

SECTIONS = PRODUCTS, SEGMENTS, SAME_CUSTOMERS, SETS = ("products", "segments", "same_customers", "sets")
# Of the baskets with either product of a pair, at least these shares hold both.
_JACCARD_OF_SETS = 0.3
_JACCARD_OF_VARIANTS = 0.2
Families = dict[int, list[int]]


class Line(NamedTuple):
    finding: int
    section: str
    family: list[int]
    """These are the products that the line stands for, if they are a set or share their customers."""
    likewise: list[int]
    """The same holds in these other stores, or at these other times."""


def arrange(judge: Judge, findings: Verdicts, folds_families: bool) -> list[Line]:
    """Return the lines, best first. A family gets one, and so does whatever links two families."""
    conditions = judge.conditions
    claims = findings.claims
    gains = _gains(conditions, findings)
    order = np.argsort(-gains, kind="stable")
    products = [sorted(set(row) - {PAD}) for row in conditions.products(claims.items).tolist()]
    segments = [sorted(set(row) - {PAD}) for row in conditions.segment(claims.left).tolist()]
    is_pair = (
        ((claims.items != PAD).sum(axis=1) == 2)
        & ~conditions.is_attribute(claims.left).any(axis=1)
        & folds_families
    )
    is_link = is_pair & ~findings.is_same_customers
    variants = _variants(conditions, _close_pairs(conditions, findings, is_link, _JACCARD_OF_VARIANTS))
    set_of = _sets(np.vstack([_close_pairs(conditions, findings, is_link, _JACCARD_OF_SETS), variants]))
    variant_pairs = set(map(tuple, variants.tolist()))
    shared = order[(is_pair & findings.is_same_customers)[order]]
    audience_of = _audiences([products[place] for place in shared.tolist()])
    lines: dict[object, Line] = {}
    for place in order.tolist():
        own = products[place]
        segment = segments[place]
        family_of = audience_of if findings.is_same_customers[place] else set_of
        families = frozenset(family_of.get(item, [item])[0] for item in own)
        family = family_of[own[0]] if len(families) == 1 < len(own) and not segment else []
        if segment:
            section = SEGMENTS
        elif findings.is_same_customers[place]:
            section = SAME_CUSTOMERS
        else:
            has_variants = not variant_pairs.isdisjoint(combinations(own, 2))
            section = SETS if len(family) > 2 or has_variants else PRODUCTS
        occasion = _occasion(judge, segment)
        key = occasion or tuple(segment), families, len(own) == 1, section == SAME_CUSTOMERS
        line = lines.setdefault(key, Line(place, section, family if section != PRODUCTS else [], []))
        if occasion and own == products[line.finding] and segment != segments[line.finding]:
            line.likewise.extend(segment)
    return _ranked(list(lines.values()), gains, products)


def _occasion(judge: Judge, segment: list[int]) -> str | None:
    """Return the attribute's name if the segment is just a store or a time."""
    if len(segment) != 1:
        return None
    attribute = int(judge.conditions.attribute(np.array(segment))[0])
    return (
        judge.baskets.items.attributes[attribute]
        if judge.measurer.expectation.kin[attribute] != ATTRIBUTES
        else None
    )


def _gains(conditions: Conditions, findings: Verdicts) -> Floats:
    """Return the extra sales, or else the extra baskets, at the low end of each finding's interval.

    They are weighted by the share of the rule's baskets that are extra, since acting on a weak link moves little.
    """
    lift = np.maximum(findings.interval[0], 1.001)
    extra = findings.expected_baskets * (lift - 1) * (1 - 1 / lift)
    if conditions.baskets.model.amount:
        return extra * np.maximum(np.nan_to_num(amount_per_basket(conditions, findings.claims)), 1e-9)
    return extra


def _ranked(lines: list[Line], gains: Floats, products: list[list[int]]) -> list[Line]:
    """Order lines that come by falling gain. Those about one product overlap, so the nth counts for one nth of its gain."""
    seen: Counter[int | str] = Counter()
    worth = {}
    for line in lines:
        # That variants sell together is one piece of news, whichever they are.
        own: list[int | str] = [*products[line.finding]]
        if line.section == SETS:
            own.append(SETS)
        seen.update(own)
        worth[line.finding] = gains[line.finding] / max(seen[subject] for subject in own)
    return sorted(lines, key=lambda line: -worth[line.finding])


def _close_pairs(conditions: Conditions, findings: Verdicts, is_pair: Flags, jaccard: float) -> Ints:
    """Return the pairs of products that seldom come apart, each with its rarer product first."""
    claims = findings.claims.where(is_pair)
    pairs: Ints = np.column_stack([claims.left.max(axis=1), claims.right.max(axis=1)])
    either = conditions.items.counts[pairs].sum(axis=1) - claims.baskets
    return np.sort(pairs[claims.baskets >= jaccard * either], axis=1)


def _variants(conditions: Conditions, pairs: Ints) -> Ints:
    """Return the pairs that keep the same company, as two colours of a lunch bag do and pasta and sauce do not."""
    return pairs[substitution_company.keep_same_company(conditions.baskets, pairs)] if len(pairs) else pairs


def _sets(pairs: Ints) -> Families:
    """Return the products that these pairs link, the commonest first."""
    family_of: dict[int, set[int]] = defaultdict(set)
    for a, b in pairs.tolist():
        joined = family_of[a] | family_of[b] | {a, b}
        family_of.update(dict.fromkeys(joined, joined))
    return {item: sorted(family, reverse=True) for item, family in family_of.items()}


def _audiences(pairs: list[list[int]]) -> Families:
    """Grow a group from each of the best pairs, by every product that shares its customers with most of the group."""
    partners = defaultdict(list)
    for a, b in pairs:
        partners[a].append(b)
        partners[b].append(a)
    family_of: Families = {}
    for a, b in pairs:
        if a in family_of or b in family_of:
            continue
        family = [a, b]
        for product in dict.fromkeys(partners[a] + partners[b]):
            is_free = product not in family_of and product not in family
            if is_free and 2 * len(set(partners[product]).intersection(family)) > len(family):
                family.append(product)
        family_of |= dict.fromkeys(family, family)
    return family_of
