"""A product is described by facts, each of which is a sentence with the figures behind it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from relmine.arrays import table_of, to_arrow
from relmine.baskets.items import Items
from relmine.mining.lattice import PAD

TOPICS = {
    "sales": "Sales",
    "who": "Who buys it",
    "when": "When and where",
    "goes_with": "What goes with it",
    "substitutes": "What replaces it",
    "next": "What follows it",
    "repeats": "How it repeats",
}
NO_ITEM = -1
_FIGURES = ("count", "share", "adjusted_lift", "revenue", "days", "q_value")


class Fact(NamedTuple):
    """A figure that a fact lacks is NaN. `count` is the `share` of some baskets or customers."""

    topic: str
    sentence: str
    item: int = NO_ITEM
    """This is the other product that the sentence is about."""
    count: float = np.nan  # type: ignore[assignment]
    share: float = np.nan
    adjusted_lift: float = np.nan
    revenue: float = np.nan
    days: float = np.nan
    q_value: float = np.nan
    rule: tuple[int, ...] = ()
    """A finding has its `rule_key` here, and then the number of customers behind it and in its segment."""
    people: float = np.nan
    people_in_segment: float = np.nan
    is_silence: bool = False
    """Such a fact says only that there is nothing to say."""


def rule_key(conditions: Sequence[int], right: int) -> tuple[int, ...]:
    """Return what tells a rule from others: its conditions, with the right side last. A pair is one rule both ways."""
    left = sorted(set(conditions) - {PAD, right})
    return tuple(sorted([*left, right])) if len(left) == 1 else (*left, right)


def table_of_facts(items: Items, facts: Sequence[Fact]) -> pa.Table:
    others = np.array([fact.item for fact in facts], np.int64)
    known = others[others != NO_ITEM]
    place = to_arrow(np.cumsum(others != NO_ITEM) - 1, others != NO_ITEM)
    figures = {name: np.array([getattr(fact, name) for fact in facts], float) for name in _FIGURES}
    counts = figures.pop("count")
    return table_of(
        {
            "topic": [fact.topic for fact in facts],
            "sentence": [fact.sentence for fact in facts],
            "item": items.label_array(known).take(place),
            "item_key": items.key_array(known).take(place),
            "count": to_arrow(np.nan_to_num(counts).astype(np.int64), np.isfinite(counts)),
            **figures,
        }
    )
