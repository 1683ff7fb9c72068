"""A visit is a basket together with who bought it, where and when."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from relmine.arrays import Floats, Ints, concatenated_ranges, offsets_of, to_numpy
from relmine.mining.bitmap.fetch import hashes, locate
from relmine.mining.bitmap.part import Part

CIRCUMSTANCES = ("buyer", "store", "day", "hour")
NO_DAY = -(2**30)


class Visits(NamedTuple):
    """Basket b holds `items[starts[b]:ends[b]]`. The baskets are in order of buyer, and then of a fixed draw.

    Buyers and stores count from 1, and are 0 where unknown. Days count from 1970, or are NO_DAY. A basket's
    `draw` is a number from 0 to 1 that depends only on its key, so that a sample is the same however it is taken.
    """

    items: Ints
    starts: Ints
    ends: Ints
    buyer: Ints
    store: Ints
    day: Ints
    hour: Ints
    draw: Floats

    def where(self, chosen: Ints | slice) -> "Visits":
        return Visits(self.items, *(column[chosen] for column in self[1:]))


def compacted(first_day: int, least_draw: float, visits: Visits) -> list[Visits]:
    """Return the visits from this day and draw on, with their items end to end, as a list that adds to others."""
    chosen = visits.where(np.flatnonzero((visits.day >= first_day) & (visits.draw >= least_draw)))
    sizes = chosen.ends - chosen.starts
    offsets = offsets_of(sizes)
    items = chosen.items[concatenated_ranges(chosen.starts, sizes)]
    return [chosen._replace(items=items, starts=offsets[:-1], ends=offsets[1:])]


def visits_of(part: Part, number_of_code: Ints, rows: pa.Table) -> Visits:
    """Join a part's baskets to their rows, which have the key `basket` and the CIRCUMSTANCES, and may repeat."""
    index = part.index
    numbers = number_of_code[part.census.code]
    # A part ranks the items by its own counts. The room between its baskets holds leftovers, hence the clipping.
    is_own_order = bool((numbers == np.arange(len(numbers))).all())
    items = index.items if is_own_order else numbers.take(index.items, mode="clip")
    baskets, found = locate(part.keys, rows["basket"])
    circumstances = np.zeros((len(CIRCUMSTANCES), len(part.keys)), np.int32)
    for column, name in zip(circumstances, CIRCUMSTANCES, strict=True):
        column[baskets] = to_numpy(rows[name], np.int32)[found]
    mixed = hashes(part.keys)
    order = np.argsort(circumstances[0].astype(np.uint64) << np.uint64(32) | mixed)
    buyer, store, day, hour = circumstances
    return Visits(items, index.starts, index.ends, buyer, store, day, hour, mixed / 2**32).where(order)
