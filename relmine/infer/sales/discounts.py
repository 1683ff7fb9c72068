"""Revenue is what was paid, so a line's discount is taken off an amount that does not allow for it yet."""

import math
from collections import defaultdict
from dataclasses import replace
from enum import Enum
from typing import Any, NamedTuple

import sqlalchemy as sa

from relmine.errors import InputError
from relmine.infer.expressions import resolve
from relmine.infer.extras import can_join
from relmine.infer.fields import Field, as_number
from relmine.infer.model import Model
from relmine.infer.sales import words
from relmine.infer.sales.heads import is_said_of_the_order
from relmine.infer.sales.looking import (
    SAMPLE_LINES,
    adjusted,
    columns_of,
    look,
    readable,
    sale_tables,
    selected,
)
from relmine.infer.sales.order_discounts import UNCLEAR, OrderDiscount, not_taken_off, with_discount
from relmine.options.source import SWITCHED_OFF
from relmine.sources import functions as fn
from relmine.sources.catalog import NUMBERS, Kind, Table

_MOST = 0.9
_FEW = 5


class _Form(Enum):
    SHARE = "a share"
    PERCENT = "a percentage"
    SUM = "a sum for the line"
    PER_UNIT = "a sum for each unit"


class _Line(NamedTuple):
    basket: Any
    amount: float
    units: float
    discount: float
    is_negative: bool
    prices: list[float | None]


def after_discounts(model: Model, notes: list[str]) -> tuple[Model, list[OrderDiscount]]:
    """Apply the lines' discount, and list those that may be the whole order's.

    They are the ones that the user named or, where they named neither one nor the amount, are looked for.
    """
    named = model.asked.discount
    if model.amount is None or (named or "").casefold() == SWITCHED_OFF or (model.asked.amount and not named):
        return model, []
    lines, *orders = sale_tables(model)
    found = (column for table in (lines, *orders) for column in _candidates(model, table))
    columns = _named(model, named) if named else list(found)
    if not columns or not readable(model, model.amount):
        return model, []
    of_orders = []
    is_settled = False
    for column in columns:
        is_spare = is_settled and column.table is lines
        if not named and (is_spare or not can_join(model.scope, column)):
            continue
        has_percent_signs = _has_percent_signs(model, column)
        discount = _number(model, column, has_percent_signs)
        if not (named or readable(model, discount)) or not (sample := _discounted_lines(model, discount)):
            continue
        form = _Form.PERCENT if has_percent_signs else _form(column, sample)
        is_gross = not is_settled and _is_gross(model, sample)
        if column.table in orders or (form is _Form.SUM and _is_the_orders(model, discount, sample)):
            whole = {_Form.SHARE: 1, _Form.PERCENT: 100}.get(form) if form else None
            of_orders.append(OrderDiscount(discount, whole, form is not None, is_gross))
            continue
        is_settled = True
        if not (named or is_gross):
            continue
        if form is None:
            text = not_taken_off(column, UNCLEAR)
            if named:
                raise InputError(text)
            notes.append(text)
            continue
        model = with_discount(model, _net(model, discount, form), column, form.value, notes)
    return model, of_orders


def _named(model: Model, text: str) -> list[Field]:
    """A saved model names the lines' discount and the order's with a comma between them."""
    parts = [] if "(" in text.partition(", ")[0] or model.scope.column(text) else text.split(", ")
    columns = [column for part in parts if (column := model.scope.column(part))]
    return columns if len(columns) == len(parts) > 1 else [resolve(model.scope, text, "discount")]


def _candidates(model: Model, table: Table) -> list[Field]:
    """List the columns that are named like a discount, with those that name the line first."""
    found = [
        column
        for column in columns_of(model, table)
        if column.kind in {*NUMBERS, Kind.TEXT} and words.DISCOUNT.among(words.of_column(column.name))
        if not words.NOT_A_DISCOUNT.among(words.of_column(column.name))
        if not words.DELIVERY.among(words.of_column(column.name))
    ]

    def rank(column: Field) -> tuple[bool, bool]:
        own = words.of_column(column.name)
        return not words.LINE.among(own), not words.SUM.among(own)

    return sorted(found, key=rank)


def _has_percent_signs(model: Model, column: Field) -> bool:
    if column.kind is not Kind.TEXT or column.doubt:
        return False
    is_signed = sa.func.replace(column.sql, "%", "") != column.sql
    return bool(look(model, selected(model, discount=column).where(is_signed).limit(1)))


def _number(model: Model, column: Field, has_percent_signs: bool) -> Field:
    if has_percent_signs:
        digits = sa.func.replace(sa.func.replace(column.sql, "%", ""), ",", ".")
        column = replace(column, sql=sa.func.trim(digits, type_=sa.String))
    number = as_number(column, model.scope.database.mixes_types)
    return replace(number, sql=fn.as_float(number.sql))


def _discounted_lines(model: Model, discount: Field) -> list[_Line]:
    amount = model.amount
    assert amount is not None
    columns = [
        each for each in columns_of(model, model.scope.lines) if each.kind in NUMBERS and _is_price(each.name)
    ]
    prices = [sa.cast(sa.null(), sa.Integer)] if not columns else [fn.as_float(each.sql) for each in columns]
    quantity = readable(model, model.quantity)
    units = fn.as_float(sa.func.coalesce(quantity.sql, 1) if quantity else sa.literal(1))
    query = selected(model, basket=model.basket, amount=amount, discount=discount)
    query = query.add_columns(*(each.label(f"figure_{n}") for n, each in enumerate([units, *prices])))
    rows = look(model, query.where(discount.sql != 0, amount.sql > 0, units > 0).limit(SAMPLE_LINES))
    return [_Line(basket, paid, count, abs(off), off < 0, own) for basket, paid, off, count, *own in rows]


def _is_price(name: str) -> bool:
    own = words.of_column(name)
    return words.PRICE.among(own) and not words.DISCOUNT.among(own)


def _is_gross(model: Model, sample: list[_Line]) -> bool:
    """An amount is gross if its name says so, or if it is a price times the quantity and no higher price explains it."""
    assert model.amount is not None
    own = words.of_column(model.amount.text)
    if not words.DISCOUNT.among(own):
        # A total before or after tax may be either.
        own = [word for word in own if word not in ("before", "after")]
    if words.AFTER_DISCOUNT.among(own):
        return False
    places = range(len(sample[0].prices))
    if any(_mostly([_is_net_of(line, line.prices[n]) for line in sample]) for n in places):
        return False
    if words.BEFORE_DISCOUNT.among(own) or " * " in model.amount.text:
        return True
    return any(
        _mostly(
            [
                _equal(line.amount, (line.prices[n] or 0) * units)
                for line, units in zip(sample, counts, strict=True)
            ]
        )
        for n in places
        for counts in ([line.units for line in sample], [1.0] * len(sample))
    )


def _is_net_of(line: _Line, price: float | None) -> bool:
    gross = (price or 0) * line.units
    offs = line.discount, line.discount * line.units, gross * line.discount, gross * line.discount / 100
    return not _equal(line.amount, gross) and any(_equal(line.amount, gross - off) for off in offs)


def _equal(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=1e-3, abs_tol=0.011)


def _mostly(outcomes: list[bool]) -> bool:
    return sum(outcomes) >= _MOST * len(outcomes)


def _form(column: Field, sample: list[_Line]) -> _Form | None:
    """Tell what the numbers are from the column's name, or else from their size and from how they follow the amount."""
    own = words.of_column(column.name)
    values = {line.discount for line in sample}
    rate = _Form.SHARE if max(values) <= 1 else _Form.PERCENT
    if words.RATE.among(own) or "%" in column.name:
        return rate
    money = _Form.PER_UNIT if words.PER_UNIT.among(own) and rate is _Form.PERCENT else _Form.SUM
    # Money that is taken off is often written with a minus, and a rate is not.
    if words.SUM.among(own) or max(values) > 100 or all(line.is_negative for line in sample):
        return _Form.PER_UNIT if words.PER_UNIT.among(own) else _Form.SUM
    if len(values) > _FEW and _mostly([_is_round_share(line) for line in sample]):
        return money
    if rate is _Form.SHARE:
        return rate
    if any(2 * value != round(2 * value) for value in values):
        return money
    return rate if any(line.discount > line.amount for line in sample) else None


def _is_round_share(line: _Line) -> bool:
    """Tell whether the discount is 5%, 10%, 15% or the like of the amount."""
    twentieths = round(20 * line.discount / line.amount)
    return twentieths > 0 and _equal(line.discount, line.amount * twentieths / 20)


def _is_the_orders(model: Model, discount: Field, sample: list[_Line]) -> bool:
    """Tell whether the sum is repeated on each line of an order, or written on its first."""
    own = words.of_column(discount.name)
    if words.LINE.among(own):
        return False
    lines_of = defaultdict(list)
    for line in sample:
        lines_of[line.basket].append(line)
    varied = [lines for lines in lines_of.values() if len({line.amount for line in lines}) > 1]
    is_repeated = all(len({line.discount for line in lines}) == 1 for lines in varied)
    # One fixed sum, such as a coupon's, would be the same on any two lines.
    if is_repeated and len({lines[0].discount for lines in varied}) > 1:
        return True
    return words.SALE.among(own) or is_said_of_the_order(model, discount, discount.sql.is_not(None))


def _net(model: Model, discount: Field, form: _Form) -> Field:
    amount = model.amount
    assert amount is not None
    units = sa.func.coalesce(model.quantity.sql, 1) if model.quantity else sa.literal(1)
    off = sa.func.abs(sa.func.coalesce(discount.sql, 0))
    taken = {
        _Form.SHARE: amount.sql * off,
        _Form.PERCENT: amount.sql * off / 100,
        _Form.SUM: sa.case((amount.sql < 0, -off), else_=off),
        _Form.PER_UNIT: off * units,
    }
    return adjusted(amount, fn.as_float(amount.sql - taken[form]), discount)
