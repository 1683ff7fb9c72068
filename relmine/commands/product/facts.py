"""A product is described by facts, each of which is a sentence with the figures behind it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from relmine.arrays import table_of, to_arrow
from relmine.baskets.items import Items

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


def table_of_facts(items: Items, facts: Sequence[Fact]) -> pa.Table:
    others = np.array([fact.item for fact in facts], np.int64)
    known = others[others != NO_ITEM]
    place = to_arrow(np.cumsum(others != NO_ITEM) - 1, others != NO_ITEM)
    figures = {name: np.array([getattr(fact, name) for fact in facts], float) for name in Fact._fields[3:]}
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
