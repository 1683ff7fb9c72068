"""A status or a flag, on the lines or on their order, marks what was cancelled, a draft, a test or a return."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import sqlalchemy as sa

from relmine.infer.fields import Field, as_text
from relmine.infer.links import Link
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
    own = sale_tables(model)
    for table in own:
        for column, found in _marks(model, table, None, notes):
            if not readable(model, found.marks):
                notes.append(f"Lines {found.reason} still count, since {table.full_name} cannot be joined.")
            elif _marks_every_row(model, table, found.marks):
                notes.append(f"There are only lines {found.reason}, so they count.")
            elif table is model.scope.lines and is_said_of_the_order(model, column, found.marks.sql):
                yield found._replace(marks=_whole_baskets(model, found.marks))
            else:
                yield found
    links = (link for table in own for link in model.scope.links.of(table))
    for link in (link for link in links if link.parent not in own and _is_status(link.columns[-1])):
        for _, found in _marks(model, link.parent, link, notes):
            if readable(model, found.marks):
                yield found
            else:
                notes.append(
                    f"Lines {found.reason} still count, since {link.parent.full_name} cannot be joined."
                )


def _marks(model: Model, table: Table, link: Link | None, notes: list[str]) -> Iterator[tuple[Field, Unsold]]:
    """Yield what each column marks. A table that spells out statuses comes with the link that leads to it."""
    for column in columns_of(model, table):
        # A date whose order of day and month is in doubt still shows that there is one.
        column = replace(column, doubt=None)
        own = words.of_column(column.name)
        unsold = returned = None
        if _is_flag(column.name):
            unsold = _flagged(model, table, column)
        elif own[:1] == ["is"] and _says_only(own[1:], words.RETURN):
            returned = _flagged(model, table, column)
        elif _says_only(own, words.FINISHED) and table is sale_tables(model)[-1]:
            unsold = _unfinished(model, table, column)
        elif link or _is_status(column.name):
            values = _statuses(model, table, column, None if link else notes)
            unsold = _having(column, filter(_means_unsold, values))
            is_kind = words.KIND.among(words.of_column(link.columns[-1]) if link else own)
            returned = _having(column, _kinds_of_return(values)) if is_kind else None
        if link:
            unsold = unsold and _looked_up(model, link, unsold)
            returned = returned and _looked_up(model, link, returned)
        if unsold:
            yield column, unsold
        if returned and not _is_signed(model, returned.marks):
            yield column, returned


def _looked_up(model: Model, link: Link, found: Unsold) -> Unsold:
    """Mark the lines by their status's key where no join will do, as when each language has a row for it."""
    scope = model.scope
    is_joined = scope.routes[link.parent].path[-1] == link and readable(model, found.marks)
    if is_joined or link.keys[1:]:
        return found
    pointer = scope.field(link.table, link.columns[0])
    key = scope.field(link.parent, link.keys[0])
    if not {pointer.kind, key.kind} <= NUMBERS:
        pointer = as_text(pointer)
        key = as_text(key)
    rows = look(model, sa.select(key.sql, sa.case((found.marks.sql, 1), else_=0).label("marked")).distinct())
    keys = {value for value, marked in rows if marked and value is not None}
    is_translated = any(words.LANGUAGE.among(words.of_column(each.name)) for each in link.parent.columns)
    if not is_translated and any(value in keys and not marked for value, marked in rows):
        return found
    return found._replace(marks=condition(pointer.sql.in_(sorted(keys)), pointer))


def _says_only(own: list[str], wanted: words.Words) -> bool:
    allowed = wanted, words.FLAG, words.SALE, words.LINE
    return wanted.among(own) and all(any(word in each for each in allowed) for word in own)


def _kinds_of_return(kinds: Iterable[str]) -> Iterator[str]:
    spelled = {kind: words.of_value(kind) for kind in kinds}
    if any(map(words.ONE_WAY.among, spelled.values())):
        return
    for kind, own in spelled.items():
        if _says_only(own, words.RETURN) or (words.CREDIT.among(own) and words.NOTE.among(own)):
            yield kind


def _is_signed(model: Model, returns: Field) -> bool:
    """Where returns have negative quantities, a positive line among them is what was taken in exchange."""
    quantity = readable(model, model.quantity)
    if not (quantity and readable(model, returns)):
        return False
    source = model.scope.joined([quantity, returns])
    negative = sa.select(quantity.sql.label("units")).select_from(source).where(returns.sql, quantity.sql < 0)
    return bool(look(model, negative.limit(1)))


def _unfinished(model: Model, table: Table, column: Field) -> Unsold | None:
    """A till keeps the sales that were begun and never rung up. If most are open, the flag is about later work."""
    text = as_text(column)
    counts = {value: rows for value, rows in _counts(model, table, text).items() if value}
    unset = [value for value in counts if words.plain(value) in words.NO]
    finished = sum(rows for value, rows in counts.items() if words.plain(value) in words.YES)
    return _having(column, unset) if sum(counts[value] for value in unset) < finished else None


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


def _statuses(model: Model, table: Table, column: Field, notes: list[str] | None) -> list[str]:
    """List the column's values. Where they are codes, add a note to any `notes`."""
    may_be_coded = notes is not None and could_hold_codes(model, table, column)
    if not (column.kind in (Kind.TEXT, Kind.OTHER) or (may_be_coded and column.kind in NUMBERS)):
        return []
    counts = _counts(model, table, as_text(column))
    values = [value for value in counts if value]
    if notes is not None and may_be_coded and not any(map(_means_unsold, values)):
        notes += code_notes(model, column, counts)
    return values


def _having(column: Field, values: Iterable[str]) -> Unsold | None:
    if not (marked := sorted(values)):
        return None
    reason = f"whose {column.text} is {listed(map(repr, marked), 'or')}"
    return Unsold(condition(as_text(column).sql.in_(marked), column), reason)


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
