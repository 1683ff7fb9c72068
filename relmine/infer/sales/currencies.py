"""Amounts in different currencies have no sum."""

from dataclasses import replace

import sqlalchemy as sa

from relmine.caller import setting, settings
from relmine.infer.expressions import resolve
from relmine.infer.fields import Field, as_text
from relmine.infer.model import Model
from relmine.infer.sales import words
from relmine.infer.sales.looking import columns_of, look, readable, sale_tables
from relmine.infer.times import boundary
from relmine.options.source import SWITCHED_OFF
from relmine.sources.catalog import Kind
from relmine.wording import listed


def in_one_currency(model: Model, notes: list[str]) -> Model:
    """Return the model without an amount if the lines that count are in several currencies."""
    named = model.asked.currency
    if model.amount is None or (named or "").casefold() == SWITCHED_OFF:
        return model
    for column in [resolve(model.scope, named, "currency")] if named else _candidates(model, model.amount):
        if len(found := _currencies(model, column)) > 1:
            reason = (
                f"{column.text} holds {listed(found)}, and amounts in different currencies have no sum. "
                f"Choose one with {setting('where')}, or convert them in {setting('amount')} and add "
                f"{settings(currency=SWITCHED_OFF)}."
            )
            notes.append(f"There is no revenue: {reason}")
            return replace(model, amount=None, sales=model.sales._replace(why_no_amount=reason))
    return model


def _candidates(model: Model, amount: Field) -> list[Field]:
    if words.CONVERTED.among(words.of_column(amount.text)):
        return []
    tables = sale_tables(model)
    tables += [table for table in model.scope.forward if table in amount.tables and table not in tables]
    return [
        column
        for table in tables
        for column in columns_of(model, table)
        if column.kind in (Kind.TEXT, Kind.INTEGER, Kind.OTHER) and _is_currency(column.name)
        if readable(model, column)
    ]


def _is_currency(name: str) -> bool:
    own = words.of_column(name)
    others = words.CONVERTED, words.RATE, words.SUM, words.PRICE, words.OTHER_SUBJECTS
    return words.CURRENCY.among(own) and not any(each.among(own) for each in others)


def _currencies(model: Model, column: Field) -> list[str]:
    given = model.given
    fields = [column, *(each.marks for each in model.sales.unsold)]
    keeps = [sa.case((each.marks.sql, 1), else_=0) == 0 for each in model.sales.unsold]
    if model.where:
        fields.append(model.where)
        keeps.append(model.where.sql)
    if model.time and (given.since or given.until):
        fields.append(model.time)
        keeps += [model.time.sql >= boundary(str(given.since), given)] if given.since else []
        keeps += [model.time.sql < boundary(str(given.until), given)] if given.until else []
    query = sa.select(as_text(column).sql.label("currency")).select_from(model.scope.joined(fields))
    found = look(model, query.where(*keeps).distinct())
    return sorted({(text or "").strip().upper() for (text,) in found} - {""})
