"""Each basket's size, customer and day, by which counts can be broken down."""

from collections.abc import Sequence

import sqlalchemy as sa

from relmine.baskets.lines import Lines
from relmine.sources import functions as fn
from relmine.sources.functions import Expression

DAYS_PER_MONTH = 32
"""A day's number is `(12 * year + month - 1) * 32 + day`: it rises with time and needs no date arithmetic."""


def basket_profile(lines: Lines) -> sa.FromClause:
    """(basket, size, customer, buyer, time, day). `buyer` numbers the customers from 1, and is 0 for none."""
    model = lines.model
    roles = {name: field for name in ("customer", "time") if (field := getattr(model, name))}
    rows = lines.step("profiled_lines", basket=model.basket, item=model.item, **roles)
    nothing = fn.as_code(sa.null())
    customer, time = (
        sa.func.min(rows.c[name]) if name in roles else nothing for name in ("customer", "time")
    )
    buyer: Expression = sa.literal(0)
    if model.customer:
        rank = sa.func.dense_rank().over(order_by=(sa.case((customer.is_(None), 1), else_=0), customer))
        buyer = sa.case((customer.is_not(None), rank), else_=0)
    day = (12 * fn.year(time) + fn.month(time) - 1) * DAYS_PER_MONTH + fn.day(time) if model.time else nothing
    query = sa.select(
        rows.c.basket,
        fn.count_distinct(rows.c.item).label("size"),
        customer.label("customer"),
        fn.as_code(buyer).label("buyer"),
        time.label("time"),
        fn.as_code(day).label("day"),
    )
    return lines.database.keep(query.group_by(rows.c.basket), "profile", "Profile the baskets", ["basket"])


def position(value: Expression, edges: Sequence[int]) -> Expression:
    """How many of the rising edges the value has reached; 0 for NULL."""
    whens = [(value >= edge, count) for count, edge in enumerate(edges, start=1)]
    return sa.case(*reversed(whens), else_=0) if whens else sa.literal(0)
