"""A key for each line shows which rows were loaded twice, and which are only a part of another line."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sa

from relmine.caller import settings
from relmine.infer.fields import Field, as_text, without_blanks
from relmine.infer.model import Model
from relmine.infer.sales import words
from relmine.infer.sales.looking import (
    SAMPLE_LINES,
    adjusted,
    among,
    columns_of,
    condition,
    look,
    product_of,
    readable,
    selected,
)
from relmine.infer.sales.outcome import Unsold
from relmine.sources import functions as fn
from relmine.wording import counted

_MOST = 0.8


def child_rows(model: Model) -> Unsold | None:
    """Find the rows without a price that name another line as their parent, as a chosen variant does."""
    columns = columns_of(model, model.scope.lines)
    parents = [each for each in columns if words.PARENT.among(words.of_column(each.name)) and not each.doubt]
    if not parents or not (amount := readable(model, model.amount)):
        return None
    for parent in parents:
        for key in _named_like_line_keys(model):
            lines = selected(model, basket=model.basket, line=as_text(key)).subquery("parent_lines")
            is_child = among(sa.select(lines), model.basket, as_text(parent))
            is_unpriced = sa.func.coalesce(amount.sql, 0) == 0
            rows = selected(model, basket=model.basket, amount=amount).where(is_unpriced, is_child.sql)
            if look(model, rows.limit(1)):
                # Once the column is known to point at lines, it is enough that it is filled.
                has_parent = sa.and_(
                    as_text(parent).sql.not_in(["", "0"]), as_text(parent).sql != as_text(key).sql
                )
                marks = condition(sa.and_(has_parent, is_unpriced), parent, amount)
                return Unsold(marks, f"that have no price and belong to the line in {parent.text}")
    return None


def without_copies(model: Model, notes: list[str]) -> Field | None:
    """Return an amount under which a line that was loaded several times counts once.

    Nothing tells one copy from another, so each gets its share. A basket holds an item once in any case.
    """
    key = _line_key(model)
    if key is None:
        return model.amount
    amount = readable(model, model.amount)
    alike = {"product": product_of(model)[0], "quantity": readable(model, model.quantity), "amount": amount}
    alike |= {"time": readable(model, model.time)}
    known = {name: field for name, field in alike.items() if field}
    rows = selected(model, basket=model.basket, line=key, **known).subquery("keyed_lines")
    # Lines that share a key and differ otherwise are no copies.
    agree = (
        sa.func.coalesce(sa.func.min(rows.c[name]) == sa.func.max(rows.c[name]), sa.true()) for name in known
    )
    query = sa.select(rows.c.basket, rows.c.line, sa.func.count().label("copies"))
    query = query.where(rows.c.basket.is_not(None), rows.c.line.is_not(None)).group_by(
        rows.c.basket, rows.c.line
    )
    query = query.having(sa.func.count() > 1, *agree)
    repeated = model.scope.database.keep(query, "repeated_lines", "Find the rows that were loaded twice")
    found = look(model, sa.select(repeated.c.copies, sa.func.count()).group_by(repeated.c.copies))
    if not found:
        return model.amount
    extra = sum((copies - 1) * lines for copies, lines in found)
    notes.append(
        f"Left out {counted(extra, 'line')} that the source holds more than once, with the same basket and "
        f"{key.text}. {settings(keep_all_lines=True)} keeps them."
    )
    if amount is None:
        return model.amount
    keys = sa.select(repeated.c.basket, repeated.c.line)
    cases = [(among(keys.where(repeated.c.copies == n), model.basket, key).sql, n) for n, _ in sorted(found)]
    return adjusted(amount, amount.sql / fn.as_float(sa.case(*cases, else_=1)), model.basket)


def _named_like_line_keys(model: Model) -> list[Field]:
    taken = {*model.given.basket, *model.given.levels, product_of(model)[0].text}
    taken |= {field.text for field in model.roles.values() if field}
    allowed = words.LINE, words.LINE_NUMBER, words.NUMBER, words.SALE, words.FLAG
    found = []
    for column in columns_of(model, model.scope.lines):
        own = words.of_column(column.name)
        is_named = own == ["id"] or words.LINE.among(own) or words.LINE_NUMBER.among(own)
        is_plain = all(any(word in each for each in allowed) for word in own)
        if is_named and is_plain and own != ["item"] and column.text not in taken and not column.doubt:
            found.append(column)
    return found


def _line_key(model: Model) -> Field | None:
    """Find a column that numbers the lines, unless the database itself keeps it from repeating."""
    for column in _named_like_line_keys(model):
        if any(set(key) <= {column.name, *model.given.basket} for key in model.scope.lines.keys):
            continue
        key = without_blanks(as_text(column) if model.scope.database.collates else column)
        sample = selected(model, basket=model.basket, line=key, product=product_of(model)[0])
        if _numbers_lines(look(model, sample.where(key.sql.is_not(None)).limit(SAMPLE_LINES))):
            return key
    return None


def _numbers_lines(sample: list[tuple[Any, ...]]) -> bool:
    """A line's key tells a basket's products apart, and either starts anew in each basket or is in only one."""
    lines_of = defaultdict(set)
    for basket, line, _ in sample:
        lines_of[basket].add(line)
    lines = sum(map(len, lines_of.values()))
    if lines == len(lines_of) or lines < 0.98 * len(set(sample)):
        return False
    is_global = len({line for _, line, _ in sample}) == lines
    starts = [min(map(str, own), key=lambda text: (len(text), text)) for own in lines_of.values()]
    return is_global or max(map(starts.count, set(starts))) >= _MOST * len(starts)
