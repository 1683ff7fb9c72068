"""Giving each kind of finding its share of a short list, so that matching sets do not fill it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from relmine.arrays import Ints
from relmine.baskets.conditions import Conditions
from relmine.mining.lattice import PAD
from relmine.significance.verdict import Findings

SECTIONS = SEGMENTS, PRODUCTS, SETS = ("segments", "products", "sets")
_SHARES = {SEGMENTS: 0.4, PRODUCTS: 0.4, SETS: 0.2}
_JACCARD = 0.3
_FILLERS = frozenset({"and", "of", "in", "with", "the", "for", "set", "pack", "other"})


class Line(NamedTuple):
    finding: int
    section: str
    family: list[int]
    """The products that the line stands for, if they are a set."""


def arrange(conditions: Conditions, findings: Findings, folds_families: bool) -> list[Line]:
    """The most interesting first, with one line for a family and one for what links two families."""
    claims = findings.claims
    products = [sorted(set(row) - {PAD}) for row in conditions.products(claims.items).tolist()]
    segments = np.sort(conditions.segment(claims.left), axis=1).tolist()
    family_of = _families(conditions, findings) if folds_families else {}
    words = cache(lambda item: _words(conditions.label(item)))
    lines: dict[object, Line] = {}
    for index in np.argsort(-findings.interest, kind="stable").tolist():
        own, segment = products[index], tuple(n for n in segments[index] if n != PAD)
        families = frozenset(family_of.get(item, [item])[0] for item in own)
        if segment:
            line = Line(index, SEGMENTS, [])
        elif len(families) == 1:
            line = Line(index, SETS, family_of[own[0]])
        else:
            has_variants = any(_are_variants(words(a), words(b)) for a, b in combinations(own, 2))
            line = Line(index, SETS if has_variants and folds_families else PRODUCTS, [])
        lines.setdefault((segment, families, len(own) == 1), line)
    return list(lines.values())


def shortlist(sections: Sequence[str], top: int) -> list[int]:
    """The places of the lines to show, by section. Room that one does not need goes to the others, sets last."""
    by_section = {name: [place for place, own in enumerate(sections) if own == name] for name in SECTIONS}
    top = top or len(sections)
    room = {name: min(len(by_section[name]), int(top * _SHARES[name])) for name in SECTIONS}
    for name in (PRODUCTS, SEGMENTS, SETS):
        room[name] = min(len(by_section[name]), room[name] + top - sum(room.values()))
    return [place for name in SECTIONS for place in by_section[name][: room[name]]]


def _families(conditions: Conditions, findings: Findings) -> dict[int, list[int]]:
    """Products that are linked by pairs which seldom come apart; the commonest first."""
    claims = findings.claims
    is_pair = ((claims.left != PAD).sum(axis=1) == 1) & ~conditions.is_attribute(claims.left).any(axis=1)
    pairs: Ints = np.column_stack([claims.left[is_pair].max(axis=1, initial=PAD), claims.right[is_pair, 0]])
    both = claims.baskets[is_pair]
    family_of: dict[int, set[int]] = defaultdict(set)
    for a, b in pairs[
        both >= _JACCARD * (conditions.baskets.items.counts[pairs].sum(axis=1) - both)
    ].tolist():
        joined = family_of[a] | family_of[b] | {a, b}
        family_of.update(dict.fromkeys(joined, joined))
    return {item: sorted(family, reverse=True) for item, family in family_of.items()}


def _words(name: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]{2,}", name.casefold()) if word not in _FILLERS]


def _are_variants(first: list[str], second: list[str]) -> bool:
    """`red lunch bag` and `pink lunch bag`, but not `cat food` and `cat litter`."""
    shared, shortest = len(set(first) & set(second)), min(len(first), len(second))
    return shared > (shortest < 3) or (shortest > 1 and first[-1] == second[-1])
