"""Finding an item level and thresholds that give rules. Whatever is suggested has been tried."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from relmine.arrays import Floats
from relmine.baskets.levels import coarser_levels
from relmine.commands.rules import RuleOptions
from relmine.errors import BudgetError
from relmine.mining.lattice import Lattice
from relmine.mining.measures import evaluate, fraction
from relmine.mining.rules import Rules, mine_rules
from relmine.mining.search import Search

LEAST_COUNT = 10
_ENOUGH_RULES, _TOO_MANY_RULES = 10, 2000
# A suggestion should run quickly, too.
_TRIAL_MEMORY = 300 * 2**20


class Suggestion(NamedTuple):
    item: str | None
    changes: dict[str, Any]
    """To the command's own options."""
    rules: int


def suggest(search: Search, options: RuleOptions, or_as_given: bool = False) -> Suggestion | None:
    """None where no pair is in ten baskets at any level."""
    options = replace(options, trace=False)
    if search.total < LEAST_COUNT:
        return None
    floor = _support(search, LEAST_COUNT) if search.min_count(options) < LEAST_COUNT else {}
    searches: list[tuple[str | None, Search]] = [(None, search)]
    best = _tried(None, search, options, floor) if or_as_given else None
    if best and best.rules >= _ENOUGH_RULES:
        return best
    for item in coarser_levels(search.baskets.lines):
        searches.append((item, search.changed(item=item, label=None)))
        best = max(
            filter(None, [best, _tried(*searches[-1], options, floor)]), key=lambda s: s.rules, default=None
        )
        if best and best.rules >= _ENOUGH_RULES:
            break
    relaxed = (
        _tried(item, each, options, changes) for item, each in searches for changes in _relaxed(each, options)
    )
    return best or next(filter(None, relaxed), None)


def pair_rules(search: Search, options: RuleOptions, min_count: int) -> tuple[Lattice, Rules]:
    """The rules of two items that pass every filter but those on their measures."""
    unconstrained: dict[str, Any] = dict.fromkeys(
        ("min_support", "min_length", "closed", "maximal", "generators")
    )
    with _briefly(search):
        return mine_rules(
            search, replace(options.unmeasured(), min_count=min_count, max_length=2, **unconstrained)
        )


def lower_counts(min_count: int, least: int) -> Iterator[int]:
    while min_count > least:
        yield min_count
        min_count //= 3
    yield least


def _relaxed(search: Search, options: RuleOptions) -> Iterator[dict[str, Any]]:
    """A lower support if that is enough, else a lower confidence as well."""
    fallback: list[dict[str, Any]] = []
    with suppress(BudgetError):
        for count in lower_counts(search.min_count(options), LEAST_COUNT):
            support = {} if count == search.min_count(options) else _support(search, count)
            lattice, rules = pair_rules(search, options, search.min_count(replace(options, **support)))
            confidences = np.sort(evaluate("confidence", rules.contingency(lattice)))[::-1]
            if len(confidences) == 0:
                continue
            confidence = min(float(options.min_confidence), _rounded_down(confidences[:_ENOUGH_RULES]))
            unfiltered = dict.fromkeys(options.given().keys() - options.unmeasured().given().keys())
            fallback = [
                support | {"min_confidence": confidence},
                support | unfiltered | {"min_confidence": confidence},
            ]
            if confidence == options.min_confidence or len(confidences) >= 20 * _ENOUGH_RULES:
                break
    yield from fallback


def _tried(
    item: str | None, search: Search, options: RuleOptions, changes: dict[str, Any]
) -> Suggestion | None:
    for length in (2 if options.max_length == 1 else options.max_length, 3, 2):
        shortened: dict[str, Any] = changes | ({} if length == options.max_length else {"max_length": length})
        with suppress(BudgetError), _briefly(search):
            lattice, rules = mine_rules(search, replace(options, **shortened))
            counts = lattice.count[rules.both]
            if len(counts) > _TOO_MANY_RULES:
                higher = _support(search, int(np.sort(counts)[-_TOO_MANY_RULES // 10]))
                kept = counts[counts >= search.min_count(replace(options, **higher))]
                if _ENOUGH_RULES <= len(kept) < len(counts):
                    shortened, counts = shortened | higher, kept
            return Suggestion(item, shortened, len(counts)) if len(counts) else None
    return None


@contextmanager
def _briefly(search: Search) -> Iterator[None]:
    memory, search.memory = search.memory, min(search.memory, _TRIAL_MEMORY)
    try:
        yield
    finally:
        search.memory = memory


def _support(search: Search, count: int) -> dict[str, Any]:
    """A round share near the count, or the count itself where it is small."""
    share = float(f"{count / search.total:.1g}")
    if count < 5 * LEAST_COUNT or math.ceil(fraction(share) * search.total) < LEAST_COUNT:
        return {"min_support": None, "min_count": count}
    return {"min_support": share, "min_count": None}


def _rounded_down(confidences: Floats) -> float:
    least = float(confidences.min())
    return math.floor(least * 20) / 20 or math.floor(least * 100) / 100
