"""A visit is all that one customer bought on one day, and a history is a customer's visits in order."""

from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from relmine.arrays import Flags, Ints
from relmine.baskets.baskets import Baskets
from relmine.baskets.lines import remembered
from relmine.baskets.purchases import Purchases, purchases_of
from relmine.mining.sparse import Sparse, lengths, sparse, with_values
from relmine.wording import counted


class Reach(NamedTuple):
    """Each visit is compared with so many of the same customer's visits `ahead` of it, and so many `behind` it."""

    ahead: Ints
    behind: Ints

    def nearest(self) -> "Reach":
        """Keep only the next visit and the one before."""
        return Reach(np.minimum(self.ahead, 1), np.minimum(self.behind, 1))


class Histories(NamedTuple):
    """Each row is a visit, by customer and then by day. `bought` has a 1 for each product, by its number.

    Customers count from 0, and days from the first in the data. Customer n's visits begin at `starts[n]`.
    """

    bought: Sparse
    customer: Ints
    day: Ints
    starts: Ints
    last_day: int
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, purchases: Purchases) -> "Histories":
        day = np.floor(purchases.day).astype(np.int64)
        day -= day[0] if len(day) else 0
        days = int(day.max(initial=0)) + 1
        known = np.flatnonzero((purchases.buyer > 0) & (lengths(purchases.bought) > 0))
        keys, visit = np.unique(
            purchases.buyer[known].astype(np.int64) * days + day[known], return_inverse=True
        )
        bought = sparse(visit, known, 1, (len(keys), purchases.total)) @ purchases.bought
        _, starts, customer = np.unique(keys // days, return_index=True, return_inverse=True)
        return cls(
            with_values(bought, np.ones_like(bought.data)),
            customer,
            keys % days,
            np.append(starts, len(keys)),
            days - 1,
            purchases.notes,
        )

    @property
    def visits(self) -> Ints:
        """Return each customer's number of visits."""
        return np.diff(self.starts)

    @property
    def gaps(self) -> Ints:
        """Return the days between all visits and the same customers' next ones."""
        is_return: Flags = np.diff(self.customer) == 0
        return np.diff(self.day)[is_return]

    def size_bands(self) -> Ints:
        """Put the visits into bands by their number of products, three bands to each doubling."""
        return np.rint(3 * np.log2(lengths(self.bought))).astype(np.int64)

    def reach(self, days: int) -> Reach:
        days = min(days, self.last_day)
        # The customers are set so far apart in time that none reaches another.
        moment = self.customer * (2 * self.last_day + 1) + self.day
        place = np.arange(len(moment))
        ahead = np.searchsorted(moment, moment + days, side="right") - place - 1
        return Reach(ahead, place - np.searchsorted(moment, moment - days))


@remembered
def histories_of(baskets: Baskets) -> Histories:
    """Return the histories of the known customers. The baskets must have dates."""
    purchases = purchases_of(baskets)
    rows = baskets.rows
    query = sa.select(sa.func.count()).select_from(rows).where(rows.c.buyer > 0, rows.c.day.is_(None))
    [(undated,)] = baskets.database.rows(query, "Count the baskets without a date")
    if not undated:
        return Histories.of(purchases)
    # The purchases put such baskets at the start of the first day, where they would pass for first orders.
    dated = purchases.where(np.flatnonzero(purchases.day >= np.floor(purchases.day[0]) + 1))
    note = f"Left out {counted(undated, 'basket')} without a date, and the first day's."
    return Histories.of(dated._replace(notes=(*dated.notes, note)))
