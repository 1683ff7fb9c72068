"""Slow and obviously right: baskets are sets, and everything is counted by looking at all of them."""

from collections import Counter
from fractions import Fraction
from itertools import combinations
from math import sqrt


def itemsets(baskets, min_count, max_length=None):
    seen = Counter(
        frozenset(subset)
        for basket in baskets
        for length in range(1, min(len(basket), max_length or len(basket)) + 1)
        for subset in combinations(basket, length)
    )
    return {itemset: count for itemset, count in seen.items() if count >= min_count}


def rules(baskets, min_count, min_confidence, max_length=None):
    """Items with an equals sign are attributes."""

    def holding(items, known=()):
        return sum(
            items <= basket and set(known) <= {i.partition("=")[0] for i in basket if "=" in i}
            for basket in baskets
        )

    def ratio(above, below):
        return above / below if below else None

    found, total = {}, len(baskets)
    for itemset, both in itemsets(baskets, min_count, max_length).items():
        for item in itemset:
            left, right = itemset - {item}, {item}
            if "=" in item or not left or Fraction(both, holding(left)) < min_confidence:
                continue
            segment = {each for each in left if "=" in each}
            products, known = left - segment, [each.partition("=")[0] for each in segment]
            a, b = holding(left), holding(right)
            found[left, item] = {
                "count": both,
                "support": both / total,
                "confidence": both / a,
                "lift": (both / a) / (b / total),
                "correlation": ratio(both * total - a * b, sqrt(a * (total - a) * b * (total - b))),
                "baseline_confidence": holding(products | right, known) / holding(products, known),
                "others_confidence": ratio(
                    holding(products | right, known) - both, holding(products, known) - a
                ),
                "segment_lift": (both / a) / (holding(segment | right) / holding(segment)),
            }
    return found
