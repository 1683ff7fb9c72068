"""Products belong to groups, such as their category, from which a rare one can borrow."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Ints
from relmine.baskets.baskets import Baskets
from relmine.baskets.choices import coarser_levels
from relmine.baskets.lines import remembered
from relmine.baskets.merging import combinations

NO_GROUP = -1


class Grouping(NamedTuple):
    """Item n is in the group `group[n]`, which is called `names[group[n]]`."""

    group: Ints
    names: list[str]


@remembered
def groupings_of(baskets: Baskets) -> list[Grouping]:
    """Return the ways in which the source groups the baskets' products, finest first."""
    lines = baskets.lines
    levels = [] if lines.model.levels else coarser_levels(lines, lines.model.item)
    if not levels:
        return []
    named = {f"level_{n}": level for n, level in enumerate(levels)}
    rows = lines.database.rows(combinations(lines, item=lines.model.item, **named), "Group the products")
    number_of = {baskets.items.keys[item]: item for item in baskets.items.products.tolist()}
    found = []
    for column, level in enumerate(levels, start=1):
        pairs = [(number_of[row[0]], row[column]) for row in rows if row[0] in number_of]
        values = sorted({value for _, value in pairs} - {None, ""})
        place = {value: number for number, value in enumerate(values)}
        group = np.full(len(baskets.items), NO_GROUP, np.int32)
        # Of a product's several groups, the last in the alphabet is taken, in whatever order the rows come.
        np.maximum.at(group, [item for item, _ in pairs], [place.get(value, NO_GROUP) for _, value in pairs])
        names = [value if isinstance(value, str) else f"{level.name} {value}" for value in values]
        found.append(Grouping(group, names))
    return found
