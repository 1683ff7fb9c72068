"""A status or a flag, on the lines or on their order, marks what was cancelled, failed, a draft, a test or deleted."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import sqlalchemy as sa

from relmine.infer.fields import Field, as_text
from relmine.infer.model import Model
from relmine.infer.sales import words
from relmine.infer.sales.heads import is_said_of_the_order
from relmine.infer.sales.looking import among, columns_of, condition, look, readable, sale_tables, selected
from relmine.infer.sales.outcome import Unsold
from relmine.infer.sales.status_codes import code_notes, could_hold_codes
from relmine.sources.catalog import NUMBERS, Kind, Table
from relmine.wording import listed

_MOST_VALUES = 200


def marked_lines(model: Model, notes: list[str]) -> Iterator[Unsold]:
    for table, is_lookup in sale_tables(model, _is_status):
        for column in columns_of(model, table):
            # A date whose order of day and month is in doubt still shows that there is one.
            column = replace(column, doubt=None)
            if _is_flag(column.name):
                found = _flagged(model, table, column)
            elif is_lookup or _is_status(column.name):
                found = _with_status(model, table, column, None if is_lookup else notes)
            else:
                continue
            if found is None:
                continue
            if not readable(model, found.marks):
                notes.append(f"Lines {found.reason} still count, since {table.full_name} cannot be joined.")
            elif not is_lookup and _marks_every_row(model, table, found.marks):
                notes.append(f"There are only lines {found.reason}, so they count.")
            elif table is model.scope.lines and is_said_of_the_order(model, column, found.marks.sql):
                yield found._replace(marks=_whole_baskets(model, found.marks))
            else:
                yield found


def _is_status(name: str) -> bool:
    own = words.of_column(name)
    is_kind_of_sale = words.KIND.among(own) and (words.SALE.among(own) or len(own) == 1)
    return (words.STATUS.among(own) or is_kind_of_sale) and not words.OTHER_SUBJECTS.among(own)


def _is_flag(name: str) -> bool:
    """Tell `is_test` and `cancelled_at` from `test_group` and `cancellation_policy`."""
    own = words.of_column(name)
    allowed = words.UNSOLD, words.FLAG, words.WHEN_OR_WHY, words.SALE, words.LINE
    if not words.UNSOLD.among(own) or not all(any(word in each for each in allowed) for word in own):
        return False
    # An order that began as a quote or a draft keeps the date of that.
    return not (words.WHEN_OR_WHY.among(own) and words.STAGES.among(own))


def _with_status(model: Model, table: Table, column: Field, notes: list[str] | None) -> Unsold | None:
    """Mark the statuses that say that nothing was sold. Where there are codes instead, add a note to any `notes`."""
    may_be_coded = notes is not None and could_hold_codes(model, table, column)
    if not (column.kind in (Kind.TEXT, Kind.OTHER) or (may_be_coded and column.kind in NUMBERS)):
        return None
    text = as_text(column)
    counts = _counts(model, table, text)
    unsold = sorted(value for value in counts if value and _means_unsold(value))
    if not unsold:
        if notes is not None and may_be_coded:
            notes += code_notes(model, column, counts)
        return None
    reason = f"whose {column.text} is {listed(map(repr, unsold), 'or')}"
    return Unsold(condition(text.sql.in_(unsold), column), reason)


def _means_unsold(status: str) -> bool:
    own = words.of_value(status)
    said = (word for before, word in pairwise(["", *own]) if before not in words.NEGATIONS)
    return words.UNSOLD.among(said) and not words.HEDGES.among(own)


def _flagged(model: Model, table: Table, column: Field) -> Unsold | None:
    text = as_text(column)
    values = [value for value in _counts(model, table, text) if value is not None]
    unset = [value for value in values if _is_unset(value)]
    if len(unset) == len(values):
        return None
    is_dated = all(value[:4].isdigit() for value in values if value not in unset)
    if is_dated or words.WHEN_OR_WHY.among(words.of_column(column.name)):
        is_set = text.sql.not_in(unset) if unset else text.sql.is_not(None)
    elif said := [value for value in values if words.plain(value) in words.YES or _means_unsold(value)]:
        is_set = text.sql.in_(said)
    else:
        return None
    return Unsold(condition(is_set, column), f"that {column.text} marks")


def _is_unset(value: str) -> bool:
    text = words.plain(value)
    return not text or text in words.NO or (text[:4] in words.NEVER and not text[4:5].isdigit())


def _counts(model: Model, table: Table, text: Field) -> dict[str | None, int]:
    """Count the rows of the column's commonest values, reading only its own table."""
    value = sa.select(text.sql.label("value")).select_from(table.sql).subquery("cells").c.value
    query = sa.select(value, sa.func.count()).group_by(value).order_by(sa.func.count().desc(), value)
    return dict(look(model, query.limit(_MOST_VALUES)))


def _marks_every_row(model: Model, table: Table, marks: Field) -> bool:
    """A column such as `cancel_date` that every order fills is a deadline, and not an event."""
    others = sa.select(sa.literal(1).label("found")).select_from(table.sql)
    return not look(model, others.where(sa.case((marks.sql, 1), else_=0) == 0).limit(1))


def _whole_baskets(model: Model, marks: Field) -> Field:
    query = selected(model, basket=model.basket).where(marks.sql).distinct()
    baskets = model.scope.database.keep(query, "unsold_orders", "Find the orders that are no sales")
    return among(sa.select(baskets.c.basket), model.basket)
