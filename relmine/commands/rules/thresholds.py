"""These functions look for an item level and thresholds that give rules. Whatever is suggested has been tried."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from relmine.arrays import Floats
from relmine.baskets.baskets import Baskets
from relmine.baskets.choices import coarser_levels
from relmine.baskets.reading import with_item
from relmine.commands.itemsets.computation import LEAST_COUNT, min_count
from relmine.commands.rules import RuleOptions
from relmine.commands.rules.finding import find_rules
from relmine.errors import BudgetError
from relmine.mining.lattice import Lattice
from relmine.mining.measures import evaluate, fraction
from relmine.mining.rules import RuleNodes

_ENOUGH_RULES = 10
_TOO_MANY_RULES = 2000
# A suggestion should run quickly, too.
_TRIAL_MEMORY = 300 * 2**20


class Suggestion(NamedTuple):
    """With this item level and these changes to the command's options, there are so many rules."""

    item: str | None
    changes: dict[str, Any]
    rules: int


def suggest(baskets: Baskets, options: RuleOptions, or_as_given: bool = False) -> Suggestion | None:
    """Return a way to get rules, or None where no pair is in ten baskets at any level."""
    options = replace(options, trace=False)
    if baskets.total < LEAST_COUNT:
        return None
    floor = _support(baskets, LEAST_COUNT) if min_count(baskets, options) < LEAST_COUNT else {}
    levels: list[tuple[str | None, Baskets]] = [(None, baskets)]
    best = _tried(None, baskets, options, floor) if or_as_given else None
    if best and best.rules >= _ENOUGH_RULES:
        return best
    for level in coarser_levels(baskets.lines, baskets.model.item):
        levels.append((level.text, baskets.on(with_item(baskets.lines, level.text))))
        best = max(
            filter(None, [best, _tried(*levels[-1], options, floor)]), key=lambda s: s.rules, default=None
        )
        if best and best.rules >= _ENOUGH_RULES:
            break
    relaxed = (
        _tried(item, each, options, changes) for item, each in levels for changes in _relaxed(each, options)
    )
    return best or next(filter(None, relaxed), None)


def pair_rules(baskets: Baskets, options: RuleOptions, count: int) -> tuple[Lattice, RuleNodes]:
    """Return the rules of two items that pass every filter but those on their measures."""
    kept = ("include", "antecedent", "consequent", "segment_only", "max_support")
    pairs = RuleOptions(
        **{name: getattr(options, name) for name in kept}, min_count=count, max_length=2, min_confidence=0
    )
    return find_rules(baskets, baskets.search(_TRIAL_MEMORY), pairs)


def lower_counts(count: int, least: int) -> Iterator[int]:
    while count > least:
        yield count
        count //= 3
    yield least


def _relaxed(baskets: Baskets, options: RuleOptions) -> Iterator[dict[str, Any]]:
    """Yield changes to try: a lower support if that is enough, else a lower confidence as well."""
    fallback: list[dict[str, Any]] = []
    with suppress(BudgetError):
        for count in lower_counts(min_count(baskets, options), LEAST_COUNT):
            support = {} if count == min_count(baskets, options) else _support(baskets, count)
            lattice, rules = pair_rules(baskets, options, min_count(baskets, replace(options, **support)))
            confidences = np.sort(evaluate("confidence", rules.contingency(lattice)))[::-1]
            if len(confidences) == 0:
                continue
            confidence = min(float(options.min_confidence), _rounded_down(confidences[:_ENOUGH_RULES]))
            unfiltered = dict.fromkeys(options.given().keys() & {"min_lift", "min_correlation"})
            fallback = [
                support | {"min_confidence": confidence},
                support | unfiltered | {"min_confidence": confidence},
            ]
            if confidence == options.min_confidence or len(confidences) >= 20 * _ENOUGH_RULES:
                break
    yield from fallback


def _tried(
    item: str | None, baskets: Baskets, options: RuleOptions, changes: dict[str, Any]
) -> Suggestion | None:
    for length in (2 if options.max_length == 1 else options.max_length, 3, 2):
        shortened: dict[str, Any] = changes | ({} if length == options.max_length else {"max_length": length})
        with suppress(BudgetError):
            lattice, rules = find_rules(baskets, baskets.search(_TRIAL_MEMORY), replace(options, **shortened))
            counts = lattice.count[rules.both]
            if len(counts) > _TOO_MANY_RULES:
                higher = _support(baskets, int(np.sort(counts)[-_TOO_MANY_RULES // 10]))
                kept = counts[counts >= min_count(baskets, replace(options, **higher))]
                if _ENOUGH_RULES <= len(kept) < len(counts):
                    shortened |= higher
                    counts = kept
            return Suggestion(item, shortened, len(counts)) if len(counts) else None
    return None


def _support(baskets: Baskets, count: int) -> dict[str, Any]:
    """Return a threshold as a round share near the count, or the count itself where it is small."""
    share = float(f"{count / baskets.total:.1g}")
    if count < 5 * LEAST_COUNT or math.ceil(fraction(share) * baskets.total) < LEAST_COUNT:
        return {"min_support": None, "min_count": count}
    return {"min_support": share, "min_count": None}


def _rounded_down(confidences: Floats) -> float:
    least = float(confidences.min())
    return math.floor(least * 20) / 20 or math.floor(least * 100) / 100
