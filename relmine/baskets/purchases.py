"""Questions about what each customer bought, and in which order, need the baskets in memory as one table."""

from datetime import date, timedelta
from functools import partial
from operator import add
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import sqlalchemy as sa
from scipy.sparse import csr_array

from relmine.arrays import Floats, Ints, concatenated_ranges, offsets_of
from relmine.baskets.baskets import Baskets
from relmine.baskets.lines import remembered
from relmine.baskets.visits import visits_in_parts
from relmine.mining.bitmap.visits import NO_DAY, Visits, compacted
from relmine.mining.sparse import Sparse, kept
from relmine.wording import counted, day_text

# This covers the tables that are derived from the purchases, too.
_BYTES_PER_LINE = 100
_MOST_LINES = 30_000_000


class Purchases(NamedTuple):
    """Each row is a basket, oldest first. The columns of `bought` and `described` are the items' numbers.

    `bought` has a 1 for each product, and `described` for each attribute value. Buyers and stores count from 1, and
    are 0 for none. Days count from 1970; a basket without a date has the first, and where none has one all have 0.
    """

    bought: Sparse
    described: Sparse
    buyer: Ints
    day: Floats
    store: Ints
    notes: tuple[str, ...] = ()

    @property
    def total(self) -> int:
        return len(self.buyer)

    @property
    def counts(self) -> Ints:
        """Return the number of baskets with each product."""
        return np.bincount(self.bought.indices, minlength=self.bought.shape[1])

    def where(self, chosen: Ints | slice) -> "Purchases":
        return Purchases._make([*(column[chosen] for column in self[:-1]), self.notes])


@remembered
def purchases_of(baskets: Baskets, most_lines: int = _MOST_LINES) -> Purchases:
    """Return all baskets or, where they are too many, the latest that fit."""
    share = min(most_lines, baskets.memory / _BYTES_PER_LINE) / max(baskets.coding.most_held, 1)
    first_day, least_draw = _limits(baskets, share) if share < 1 else (NO_DAY, 0.0)
    parts: list[Visits] = visits_in_parts(baskets)(partial(compacted, first_day, least_draw), add)
    sizes = np.concatenate([part.ends - part.starts for part in parts])
    buyer, store, day, hour, draw = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("buyer", "store", "day", "hour", "draw")
    )
    order = np.lexsort((draw, hour, day))
    items = np.concatenate([part.items for part in parts])
    items = items[concatenated_ranges(offsets_of(sizes)[order], sizes[order])].astype(np.int32)
    held = csr_array(
        (np.ones(len(items), np.float32), items, offsets_of(sizes[order]).astype(np.int32)),
        shape=(len(order), len(baskets.items)),
    )
    is_product = baskets.items.is_product[held.indices]
    is_value = baskets.items.is_named[held.indices] & ~is_product
    is_dated = day != NO_DAY
    day = np.maximum(day, day[is_dated].min() if is_dated.any() else 0)
    notes = [_part_note(len(order), first_day, least_draw)] if len(order) < baskets.total else []
    return Purchases(
        kept(held, is_product),
        kept(held, is_value),
        buyer[order],
        (day + hour / 24)[order],
        store[order],
        tuple(notes),
    )


@remembered
def customer_keys(baskets: Baskets) -> pa.Array:
    """Return the customers' keys, with their own type. Buyer n has the place n - 1."""
    rows = baskets.rows
    query = sa.select(rows.c.customer, rows.c.buyer).where(rows.c.buyer > 0).distinct().order_by(rows.c.buyer)
    return baskets.database.fetch(query, "List the customers")[0].combine_chunks()


def _limits(baskets: Baskets, share: float) -> tuple[int, float]:
    """Return the first day and the least draw that leave this share of the baskets."""
    day = baskets.rows.c.day
    query = sa.select(day, sa.func.count()).where(day.is_not(None)).group_by(day).order_by(day.desc())
    days, counts = np.array(baskets.database.rows(query, "Count each day's baskets"), int).reshape(-1, 2).T
    fitting = days[np.cumsum(counts) <= share * baskets.total]
    return (int(fitting[-1]), 0.0) if len(fitting) > 1 else (NO_DAY, 1 - share)


def _part_note(total: int, first_day: int, least_draw: float) -> str:
    which = f"a sample of {counted(total, 'basket')}"
    if not least_draw:
        since = day_text((date(1970, 1, 1) + timedelta(days=first_day)).isoformat())
        which = f"the {counted(total, 'basket')} since {since}"
    return f"The data is large, so this rests on {which}, and counts only those."
