"""A network shows a few of the best pairs, with linked products side by side."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

_MOST_LINKED = 28
_LINKS_PER_PRODUCT = 3
_STARTING_LINKS = 8


def links_among(rules: Sequence[Mapping[str, Any]]) -> dict[tuple[str, str], float]:
    """Choose the pairs to draw, with their lifts: the first few, those that touch them, then any others that fit."""
    pairs = {
        (min(own), max(own)): rule.get("adjusted_lift") or rule["lift"]
        for rule in rules
        if len(own := rule["antecedent"] + rule["consequent"]) == 2 and not rule["segment"]
    }
    links: dict[tuple[str, str], float] = {}
    degrees: Counter[str] = Counter()
    for must_touch in (True, False):
        for pair, lift in list(pairs.items())[: 10 * _MOST_LINKED]:
            strangers = sum(name not in degrees for name in pair)
            if must_touch and strangers == 2 and len(links) >= _STARTING_LINKS:
                continue
            is_crowded = max(degrees[name] for name in pair) >= _LINKS_PER_PRODUCT
            if pair not in links and not is_crowded and len(degrees) + strangers <= _MOST_LINKED:
                links[pair] = lift
                degrees.update(pair)
    return links


def groups_of(links: list[tuple[str, str]]) -> list[list[str]]:
    """Return the groups of linked products, largest first, each in an order that keeps its arcs short."""
    neighbours: dict[str, list[str]] = {}
    for a, b in links:
        neighbours.setdefault(a, []).append(b)
        neighbours.setdefault(b, []).append(a)
    groups: list[list[str]] = []
    for start in sorted(neighbours, key=lambda name: len(neighbours[name])):
        if all(start not in group for group in groups):
            group = [start]
            for name in group:
                group += [other for other in neighbours[name] if other not in group]
            groups.append(group)
    return sorted(groups, key=len, reverse=True)
