"""A negative line can undo a sale: one on the same receipt, or a whole order that was placed just before."""

from dataclasses import replace

import sqlalchemy as sa

from relmine.infer.fields import Field, as_text
from relmine.infer.model import Model
from relmine.infer.sales.looking import adjusted, among, look, product_of, readable, selected
from relmine.infer.sales.outcome import Unsold
from relmine.sources import functions as fn
from relmine.sources.catalog import Kind

_HALF_A_CENT = 0.005
# A later credit note is a return: the goods were wanted together, and were bought.
_CREDIT_SECONDS = 3600


def with_reversals(model: Model) -> Model:
    """Return the model without what its negative lines undo."""
    quantity = readable(model, model.quantity)
    amount = (
        readable(model, model.amount) if model.amount and model.amount.tables == {model.scope.lines} else None
    )
    measures = {name: field for name, field in {"quantity": quantity, "amount": amount}.items() if field}
    if not measures:
        return model
    is_negative = sa.or_(*(field.sql < 0 for field in measures.values()))
    negative = selected(model, basket=model.basket, **measures).where(is_negative)
    if not look(model, negative.limit(1)):
        return model
    model = _with_voids(model, measures, sa.select(negative.subquery("negative_lines").c.basket))
    customer = readable(model, model.customer)
    time = readable(model, model.time)
    if quantity and customer and time and time.kind is not Kind.DATE:
        return _with_credit_notes(model, quantity, customer, time)
    return model


def _product(model: Model) -> Field:
    """Tell the products apart by their key or, on a line without one, by the item."""
    key, _ = product_of(model)
    if key is model.item:
        return key
    return adjusted(as_text(key), sa.func.coalesce(as_text(key).sql, as_text(model.item).sql), model.item)


def _with_voids(model: Model, measures: dict[str, Field], suspects: "sa.Select[tuple[object]]") -> Model:
    product = _product(model)
    lines = selected(model, basket=model.basket, product=product, **measures)
    rows = lines.where(model.basket.sql.in_(suspects), product.sql.is_not(None)).subquery("suspect_lines")
    units = sa.func.coalesce(rows.c.quantity, 1) if "quantity" in measures else sa.literal(1)
    by_units = sa.and_(sa.func.min(units) < 0, sa.func.max(units) > 0)
    fates = [(sa.and_(by_units, sa.func.sum(units) <= 0), "void"), (by_units, "corrected")]
    if "amount" in measures:
        # A negative amount that leaves something to pay is a discount.
        is_repaid = sa.func.abs(sa.func.sum(rows.c.amount)) < _HALF_A_CENT
        fates.append((sa.and_(sa.func.min(rows.c.amount) < 0, is_repaid), "void"))
    fate = sa.case(*fates)
    query = sa.select(rows.c.basket, rows.c.product, fate.label("fate")).group_by(
        rows.c.basket, rows.c.product
    )
    voids = model.scope.database.keep(query.having(fate.is_not(None)), "voids", "Find the voided lines")
    found = {each for (each,) in look(model, sa.select(voids.c.fate).distinct())}

    def having(wanted: str) -> Field:
        keys = sa.select(voids.c.basket, voids.c.product).where(voids.c.fate == wanted)
        return among(keys, model.basket, product)

    if "void" in found:
        model = _without(model, Unsold(having("void"), "that cancel each other on one receipt"))
    if "corrected" in found:
        is_taken_back = measures["quantity"].sql < 0
        corrected = having("corrected")
        corrections = replace(corrected, sql=sa.and_(is_taken_back, corrected.sql))
        model = replace(model, sales=model.sales._replace(corrections=corrections))
        if amount := model.amount:
            # Some tills give the sign to the quantity alone.
            signed = sa.case((is_taken_back, -sa.func.abs(amount.sql)), else_=amount.sql)
            model = replace(model, amount=adjusted(amount, signed, measures["quantity"]))
    return model


def _with_credit_notes(model: Model, quantity: Field, customer: Field, time: Field) -> Model:
    """Leave out each order that the same customer's credit note mirrors within the hour."""
    database = model.scope.database
    credited = (
        selected(model, customer=customer, quantity=quantity).where(quantity.sql < 0).subquery("credited")
    )
    lines = selected(
        model, basket=model.basket, customer=customer, time=time, product=_product(model), units=quantity
    )
    rows = lines.where(customer.sql.in_(sa.select(credited.c.customer))).subquery("credited_lines")
    outline = {
        "customer": sa.func.min(rows.c.customer),
        "line_count": sa.func.count(),
        "first_product": sa.func.min(rows.c.product),
        "last_product": sa.func.max(rows.c.product),
        "squares": sa.func.sum(fn.as_float(rows.c.units) * rows.c.units),
    }
    figures = outline | {"units": sa.func.sum(rows.c.units), "time": sa.func.min(rows.c.time)}
    query = sa.select(rows.c.basket, *(figure.label(name) for name, figure in figures.items()))
    orders = database.step(query.group_by(rows.c.basket), "order_outlines")
    credit = orders.alias("credit")
    mirrors = sa.and_(
        *(orders.c[name] == credit.c[name] for name in outline),
        credit.c.units < 0,
        orders.c.units == -credit.c.units,
        orders.c.time <= credit.c.time,
        credit.c.time <= fn.plus_seconds(orders.c.time, sa.literal(_CREDIT_SECONDS)),
    )
    # Where an order was entered twice, the credit note undoes only one of them.
    pairs = sa.select(sa.func.max(orders.c.basket).label("basket")).join_from(orders, credit, mirrors)
    undone = database.keep(pairs.group_by(credit.c.basket), "credited_orders", "Find the credited orders")
    if not look(model, sa.select(undone).limit(1)):
        return model
    marks = among(sa.select(undone.c.basket), model.basket)
    return _without(model, Unsold(marks, "of orders that a credit note cancelled within an hour"))


def _without(model: Model, unsold: Unsold) -> Model:
    return replace(model, sales=model.sales._replace(unsold=(*model.sales.unsold, unsold)))
