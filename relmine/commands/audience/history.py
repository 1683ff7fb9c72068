"""What the known customers have bought is fetched as arrays, in which the customers are numbered from 0."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from relmine.arrays import Floats, Ints, to_numpy
from relmine.baskets.baskets import Baskets
from relmine.baskets.keys import kind_in_source, typed
from relmine.baskets.lines import remembered
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind


class Orders(NamedTuple):
    """Each array has one entry for each of some baskets. Days count from 1970."""

    customer: Ints
    day: Ints
    amount: Floats

    def between(self, start: float, stop: float) -> "Orders":
        """Return the orders from the day `start` on and before the day `stop`."""
        kept = (self.day >= start) & (self.day < stop)
        return Orders(self.customer[kept], self.day[kept], self.amount[kept])

    def counts(self, customers: int) -> Ints:
        return np.bincount(self.customer, minlength=customers)

    def totals(self, customers: int) -> Floats:
        return np.bincount(self.customer, self.amount, customers).astype(float)

    def last_days(self, customers: int) -> Floats:
        """Return the day of each customer's last order, which is minus infinity without any."""
        last = np.full(customers, -np.inf)
        np.maximum.at(last, self.customer, self.day.astype(float))
        return last


class Purchases(NamedTuple):
    """Each array has one entry for each day on which a customer bought a product."""

    customer: Ints
    product: Ints
    day: Ints


class History(NamedTuple):
    """`own` has the orders that hold the campaign's item, and `others` the purchases of all other products."""

    customers: int
    products: int
    orders: Orders
    own: Orders
    others: Purchases
    first_day: int
    end: int
    """This is the day after the last order."""


def history_of(baskets: Baskets, item: int) -> History:
    first, last = _first_and_last_day(baskets)
    purchases = _purchases(baskets)
    kept = ~np.isin(purchases.product, _relatives(baskets, item))
    return History(
        customers=len(customer_keys(baskets)),
        products=len(baskets.items),
        orders=_all_orders(baskets),
        own=orders_with(baskets, item),
        others=Purchases(*(column[kept] for column in purchases)),
        first_day=first,
        end=last + 1,
    )


@remembered
def customer_keys(baskets: Baskets) -> pa.Array:
    """Return the customers' keys in the order of their numbers. Walk-ins and guests are not among them."""
    rows = baskets.rows
    query = sa.select(rows.c.buyer, rows.c.customer).where(rows.c.buyer > 0).distinct().order_by(rows.c.buyer)
    keys = baskets.database.fetch(query, "List the customers")["customer"].combine_chunks()
    assert baskets.model.customer is not None
    kind = kind_in_source(baskets.model.customer)
    # A data frame stores whole keys as floats when some are missing, but no mailing tool knows customer 17850.0.
    return typed(keys, Kind.INTEGER if kind is Kind.FLOAT else kind)


def has_revenue(baskets: Baskets) -> bool:
    model = baskets.model
    return bool(model.amount and not model.amount.doubt and not model.sales.why_no_amount)


def orders_with(baskets: Baskets, item: int, *conditions: fn.Expression) -> Orders:
    """Fetch the customers' orders that hold the item, with what it cost, if they meet the conditions on `rows`."""
    database = baskets.database
    rows = baskets.rows
    code = int(baskets.items.place[item])
    held = database.step(baskets.coding.held(), "held")
    holds_item = rows.c.basket.in_(sa.select(held.c.basket).where(held.c.item == code))
    query = sa.select(rows.c.buyer, _day(baskets)).where(rows.c.buyer > 0, holds_item, *conditions)
    amount: fn.Expression = sa.literal(0)
    if has_revenue(baskets):
        priced = database.step(baskets.coding.amounts(), "priced")
        sums = sa.select(priced.c.basket, sa.func.sum(fn.as_float(priced.c.amount)).label("amount"))
        spent = database.step(sums.where(priced.c.item == code).group_by(priced.c.basket), "spent")
        query = query.outerjoin_from(rows, spent, spent.c.basket == rows.c.basket)
        amount = sa.func.coalesce(spent.c.amount, 0)
    return _orders(database.fetch(query.add_columns(amount.label("amount")), "Fetch the item's orders"))


def _orders(table: pa.Table) -> Orders:
    return Orders(
        to_numpy(table["buyer"], np.int32) - 1,
        to_numpy(table["day"], np.int32),
        to_numpy(table["amount"], np.float64),
    )


@remembered
def _first_and_last_day(baskets: Baskets) -> tuple[int, int]:
    rows = baskets.rows
    query = sa.select(sa.func.min(rows.c.day), sa.func.max(rows.c.day)).where(rows.c.buyer > 0)
    [(first, last)] = baskets.database.rows(query, "Find the first and last day")
    return first or 0, last or 0


def _day(baskets: Baskets) -> fn.Expression:
    """A basket without a date is taken to be old: it still shows that its customer is not new."""
    first, _ = _first_and_last_day(baskets)
    return sa.func.coalesce(baskets.rows.c.day, first).label("day")


@remembered
def _all_orders(baskets: Baskets) -> Orders:
    rows = baskets.rows
    query = sa.select(rows.c.buyer, _day(baskets), sa.literal(0).label("amount")).where(rows.c.buyer > 0)
    return _orders(baskets.database.fetch(query, "Fetch the customers' orders"))


@remembered
def _purchases(baskets: Baskets) -> Purchases:
    rows = baskets.rows
    held = baskets.database.step(baskets.coding.held(), "held")
    query = sa.select(rows.c.buyer, held.c.item, _day(baskets)).distinct()
    query = query.join_from(held, rows, rows.c.basket == held.c.basket)
    products = baskets.coding.products
    query = query.where(rows.c.buyer > 0, held.c.item.between(products.start, products.stop - 1))
    table = baskets.database.fetch(query, "Fetch what each customer bought")
    buyer, code, day = (to_numpy(column, np.int32) for column in table.columns)
    return Purchases(buyer - 1, baskets.counter.census.rank[code], day)


def _relatives(baskets: Baskets, item: int) -> list[int]:
    """Return the item and, in a taxonomy, those above and below it, which would give its buyers away."""
    hierarchy = baskets.items.hierarchy
    if hierarchy is None:
        return [item]
    every = np.arange(len(baskets.items))
    return [item, *every[hierarchy.related(item, every)].tolist()]
