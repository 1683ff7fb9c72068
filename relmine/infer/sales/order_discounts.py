"""A discount on a whole order is shared among its lines, in proportion to their amounts.

Some systems have taken it off the lines already, and only report it. The order's own total tells which kind this is.
"""

from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from relmine.caller import setting, settings
from relmine.errors import InputError
from relmine.infer import names
from relmine.infer.fields import Field
from relmine.infer.model import Model
from relmine.infer.sales import words
from relmine.infer.sales.looking import adjusted, columns_of, look, readable, selected
from relmine.infer.vocabulary import MONEY
from relmine.notes import Routine
from relmine.options.source import SWITCHED_OFF
from relmine.sources import functions as fn
from relmine.sources.catalog import NUMBERS

UNCLEAR = "may be a percentage or a sum"
_SAMPLE_LINES = 500
_MOST = 0.9
_ROUNDING = 0.021
_EXTRAS = "tax shipping delivery freight postage fee tip gratuity service surcharge"
_MOST_EXTRAS = 12
_MOST_ADDED = 3


class OrderDiscount(NamedTuple):
    column: Field
    whole: int | None
    """This is 100 for what looks like a percentage, 1 for a share, and None for a sum of money."""
    is_clear: bool
    """The column's name or values tell which of those it is."""
    is_gross: bool
    """The lines' amounts look like full prices."""


def after_order_discounts(model: Model, discounts: list[OrderDiscount], notes: list[str]) -> Model:
    """Apply the first discount that the user named, or that the orders' totals bear out."""
    if discounts:
        model = replace(model, sales=model.sales._replace(needs_whole_orders=True))
    for column, whole, is_clear, is_gross in discounts:
        totals, extras = _figures(model, column)
        if totals and (shown := _readings(model, column, totals, extras)):
            return _shared(model, column, whole if whole in shown else shown[0], notes)
        if model.asked.discount and not is_clear:
            raise InputError(not_taken_off(column, UNCLEAR))
        is_plain_rate = whole is not None and words.RATE.among(words.of_column(column.name))
        is_due = is_plain_rate and is_gross and not (totals or model.sales.discounts)
        if model.asked.discount or is_due:
            return _shared(model, column, whole, notes)
    doubted = [each.column for each in discounts if each.is_gross]
    if doubted and not model.sales.discounts:
        cause = "belongs to the whole order, and no total shows whether the lines' prices allow for it"
        notes.append(not_taken_off(doubted[0], cause))
    return model


def with_discount(model: Model, amount: Field, column: Field, form: str, notes: list[str]) -> Model:
    notes.append(
        Routine(
            f"Amounts are after {column.text}, read as {form}. {settings(discount=SWITCHED_OFF)} leaves it aside."
        )
    )
    sales = model.sales._replace(discounts=(*model.sales.discounts, column.text))
    given = replace(model.given, discount=", ".join(sales.discounts))
    return replace(model, given=given, amount=amount, sales=sales)


def not_taken_off(column: Field, cause: str) -> str:
    return (
        f"{column.text} is not taken off the amounts, since it {cause}. "
        f"{setting('amount')} takes any SQL expression."
    )


def _figures(model: Model, discount: Field) -> tuple[list[Field], list[Field]]:
    """Return the numbers beside the discount that may be the order's total, and those that may be added to it."""
    columns = columns_of(model, discount.table) if discount.table else []
    numbers = [
        each
        for each in columns
        if each.kind in NUMBERS and each.name != discount.name and not names.is_key(each.name)
        if readable(model, each)
    ]
    totals = [each for each in numbers if names.has(each.name, MONEY | {"paid"})]
    return totals, [each for each in numbers if names.has(each.name, _EXTRAS)]


def _orders(
    model: Model, discount: Field, figures: list[Field], only: "sa.Select[tuple[Any]] | None" = None
) -> "sa.Select[*tuple[Any, ...]]":
    """Select each order's key, the sum of its lines that were sold, its discount and these figures."""
    assert model.amount is not None
    marks = [each.marks for each in model.sales.unsold]
    sold = sa.case(*((each.sql, 0) for each in marks), else_=model.amount.sql) if marks else model.amount.sql
    cells = {f"figure_{n}": each for n, each in enumerate([discount, *figures])}
    lines = selected(model, basket=model.basket, goods=adjusted(model.amount, sold, *marks), **cells)
    rows = (lines if only is None else lines.where(model.basket.sql.in_(only))).subquery("priced_lines")
    own = [sa.func.max(sa.func.abs(fn.as_float(rows.c[name]))).label(name) for name in cells]
    goods = sa.func.sum(rows.c.goods)
    query = sa.select(rows.c.basket, goods.label("goods"), *own).group_by(rows.c.basket)
    return query.having(goods > 0, own[0].element > 0)


def _readings(model: Model, discount: Field, totals: list[Field], extras: list[Field]) -> list[int | None]:
    """Return each `whole` for which a total is the lines less the discount, with or without tax, postage and tips."""
    some = selected(model, basket=model.basket, discount=discount).where(discount.sql != 0)
    baskets = sa.select(some.limit(_SAMPLE_LINES).subquery("discounted").c.basket)
    rows = look(model, _orders(model, discount, [*totals, *extras], baskets))
    if not rows:
        return []
    goods, off, *figures = np.nan_to_num(np.array([row[1:] for row in rows], dtype=float).T)
    stated = np.array(figures[: len(totals)])
    charged = list({each.tobytes(): each for each in figures[len(totals) :] if each.any()}.values())
    additions = [
        sum(each) for n in range(_MOST_ADDED + 1) for each in combinations(charged[:_MOST_EXTRAS], n)
    ]

    def is_stated(paid: NDArray[np.float64]) -> bool:
        # A discount that only waives the postage leaves the lines as they are.
        is_other = abs(stated - goods) >= _ROUNDING
        matches = (is_other & (abs(paid + added - stated) < _ROUNDING) for added in additions)
        return any(each.mean(axis=1).max() >= _MOST for each in matches)

    return [whole for whole in (None, 100, 1) if is_stated(goods - (goods * off / whole if whole else off))]


def _shared(model: Model, discount: Field, whole: int | None, notes: list[str]) -> Model:
    amount = model.amount
    assert amount is not None
    if whole:
        share = sa.func.abs(discount.sql) / whole
    else:
        query = _orders(model, discount, [])
        orders = model.scope.database.keep(
            query, "order_discounts", "Share the orders' discounts", ["basket"]
        )
        # A voucher may also have paid for the postage.
        part = sa.case((orders.c.figure_0 < orders.c.goods, orders.c.figure_0 / orders.c.goods), else_=1)
        own = sa.select(sa.func.max(part)).where(orders.c.basket == model.basket.sql)
        share = own.correlate_except(orders).scalar_subquery()
    net = fn.as_float(amount.sql * (1 - sa.func.coalesce(share, 0)))
    form = "a rate for the whole order" if whole else "a sum that the order's lines share"
    return with_discount(model, adjusted(amount, net, discount, model.basket), discount, form, notes)
