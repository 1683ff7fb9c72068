"""These are the plain figures of every product: its baskets, buyers and sales, in all and period by period."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from relmine.arrays import Floats, Ints
from relmine.baskets.baskets import Baskets
from relmine.baskets.lines import remembered
from relmine.commands.product.facts import Fact
from relmine.mining.counter import Groups
from relmine.sources import functions as fn
from relmine.wording import counted, day_text, money, percent

_MOST_PERIODS = 40
_LONGEST_BY_WEEK = 120
_FIRST_MONDAY = 4
_FEWEST_CUSTOMERS = 5
_LEAST_OF_USUAL = 0.1
# A period stands out if its share is this many times the others', and this many standard errors above them.
_PEAK_RATIO = 1.5
_PEAK_Z = 5
# A product was not on sale in a stretch that would otherwise have had this many of its baskets.
_MISSED_BASKETS = 10


class Sales(NamedTuple):
    """The arrays have a row for each item, and those `by_period` a column for each of the `periods`."""

    periods: list[str]
    unit: str
    baskets_by_period: Ints
    """This has no rows: it counts all the shop's baskets."""
    counts_by_period: Ints
    revenue_by_period: Floats | None
    revenue: Floats | None
    customers: Ints
    all_customers: int
    place: Ints
    """Each product has its place from 1 up, by sales or else by baskets."""
    groups: Groups
    shown: slice
    """The periods are these of the `groups`."""


@remembered
def sales_of(baskets: Baskets) -> Sales:
    size = len(baskets.items)
    products = np.flatnonzero(baskets.items.is_product)
    periods, unit, number = _periods(baskets)
    # The last group has the baskets without a date.
    number = sa.func.coalesce(number, len(periods))
    groups = baskets.groups(number, len(periods) + 1)
    tally = baskets.count(products[:, None], groups, bool(baskets.model.amount))
    cells = products[tally.itemset], tally.group
    counts = np.zeros((size, len(periods) + 1), np.int64)
    counts[cells] = tally.baskets
    revenue = np.zeros(counts.shape)
    revenue[cells] = 0 if tally.amount is None else tally.amount
    # A sum that is too large for a float is unknown.
    has_revenue = bool(baskets.model.amount) and np.isfinite(revenue).all()
    numbered = sa.select(fn.as_code(number).label("number")).select_from(baskets.rows).subquery("numbered")
    listing = sa.select(numbered.c.number, sa.func.count()).group_by(numbered.c.number)
    totals = dict(baskets.database.rows(listing, "Count each period's baskets"))
    sizes = np.array([totals.get(period, 0) for period in range(len(periods))], np.int64)
    # The data may begin or end with a few hours of a period, whose share would only mislead.
    full = np.flatnonzero(sizes >= _LEAST_OF_USUAL * np.median(sizes)) if periods else [0, -1]
    shown = slice(full[0], full[-1] + 1)
    measure = revenue.sum(axis=1) if has_revenue else baskets.items.counts
    return Sales(
        periods[shown],
        unit,
        sizes[shown],
        counts[:, shown],
        revenue[:, shown] if has_revenue else None,
        revenue.sum(axis=1) if has_revenue else None,
        _customers(baskets, products, baskets.by_buyer),
        baskets.by_buyer.size - 1,
        np.searchsorted(np.sort(-measure[products]), -measure) + 1,
        groups,
        shown,
    )


def sales_facts(baskets: Baskets, item: int) -> Iterator[Fact]:
    sales = sales_of(baskets)
    items = baskets.items
    count = int(items.counts[item])
    share = count / baskets.total
    text = f"It is in {counted(count, 'basket')}, {percent(share)} of all"
    # A handful of customers could be pointed at.
    if sales.customers[item] >= _FEWEST_CUSTOMERS:
        text += f", and {sales.customers[item]:,} of the {counted(sales.all_customers, 'known customer')} bought it"
    place = f"number {sales.place[item]:,} of {len(items.products):,}"
    if sales.revenue is None:
        yield Fact("sales", f"{text}. That makes it {place}.", count=count, share=share)
    else:
        revenue = float(sales.revenue[item])
        text += f". Its sales are {money(revenue)}, which makes it {place}."
        yield Fact("sales", text, count=count, share=share, revenue=revenue)
    yield from _over_time(sales, item)


def _over_time(sales: Sales, item: int) -> Iterator[Fact]:
    counts = sales.counts_by_period[item]
    totals = sales.baskets_by_period
    if len(counts) < 2 or not counts.any():
        return
    first, last = np.flatnonzero(counts)[[0, -1]]
    share = counts.sum() / totals[first : last + 1].sum()
    where = "in the week of" if sales.unit == "week" else "in"
    for end, outside, word in ((first, totals[:first], "first"), (last, totals[last + 1 :], "last")):
        if share * outside.sum() >= _MISSED_BASKETS and counts.sum() >= _MISSED_BASKETS:
            yield Fact("sales", f"It was {word} sold {where} {sales.periods[end]}.")
    rest = totals[first : last + 1].sum() - totals
    usual = (counts.sum() - counts) / np.maximum(rest, 1)
    z = 2 * (np.sqrt(counts) - np.sqrt(usual * totals)) / np.sqrt(1 + totals / np.maximum(rest, 1))
    shares = counts / np.maximum(totals, 1)
    stands_out = (z >= _PEAK_Z) & (shares >= _PEAK_RATIO * usual) & (rest > 0)
    if stands_out.any():
        peak = int(np.argmax(shares * stands_out))
        text = (
            f"It peaked {where} {sales.periods[peak]}, with {percent(shares[peak])} of baskets "
            f"against {percent(usual[peak])} otherwise."
        )
        yield Fact("sales", text, count=counts[peak], share=shares[peak])


def _customers(baskets: Baskets, products: Ints, buyers: Groups) -> Ints:
    if buyers.size == 1:
        return np.zeros(len(baskets.items), np.int64)
    tally = baskets.count(products[:, None], buyers)
    return np.bincount(products[tally.itemset[tally.group > 0]], minlength=len(baskets.items))


def _periods(baskets: Baskets) -> tuple[list[str], str, fn.Expression]:
    """Return the periods' names, their unit, and each basket's period: weeks, or months, or longer in a long history."""
    rows = baskets.rows
    [(first, last)] = baskets.database.rows(
        sa.select(sa.func.min(rows.c.day), sa.func.max(rows.c.day)), "Find the period"
    )
    if first is None:
        return [], "", rows.c.day
    start, end = (date(1970, 1, 1) + timedelta(days=day) for day in (first, last))
    if last - first <= _LONGEST_BY_WEEK:
        monday = first - (first - _FIRST_MONDAY) % 7
        days = (start + timedelta(days=day - first) for day in range(monday, last + 1, 7))
        return (
            [day_text(day.isoformat()) for day in days],
            "week",
            fn.quotient(fn.as_integer(rows.c.day - monday), 7),
        )
    months = [12 * day.year + day.month - 1 for day in (start, end)]
    length = next((n for n in (1, 3) if months[1] - months[0] < n * _MOST_PERIODS), 12)
    numbers = range(months[0] // length, months[1] // length + 1)
    firsts = [date(n * length // 12, n * length % 12 + 1, 1) for n in numbers]
    unit, names = {
        1: ("month", [f"{day:%B %Y}" for day in firsts]),
        3: ("quarter", [f"Q{day.month // 3 + 1} {day.year}" for day in firsts]),
        12: ("year", [str(day.year) for day in firsts]),
    }[length]
    month = fn.as_integer(fn.year(rows.c.time) * 12 + fn.month(rows.c.time) - 1)
    return names, unit, fn.quotient(month, length) - numbers.start
