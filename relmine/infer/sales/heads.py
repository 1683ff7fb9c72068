"""Some exports write an order's own cells on only one of its lines, which is here called its head."""

from dataclasses import replace

import sqlalchemy as sa

from relmine.infer.fields import Field, without_blanks
from relmine.infer.model import Model
from relmine.infer.sales import words
from relmine.infer.sales.looking import SAMPLE_LINES, columns_of, look, selected
from relmine.sources.functions import Expression

_NEARLY_ALL = 0.9


def is_said_of_the_order(model: Model, column: Field, says: Expression) -> bool:
    """Tell whether the orders have heads, and the condition on this column of the lines holds only there."""
    if words.LINE.among(words.of_column(column.name)) or not (head := _head_column(model)):
        return False
    elsewhere = selected(model, basket=model.basket).where(says, head.sql.is_(None))
    return not look(model, elsewhere.limit(1))


def _head_column(model: Model) -> Field | None:
    """Find a column that nearly every basket fills, and none on more than one line."""
    columns = [without_blanks(replace(each, doubt=None)) for each in columns_of(model, model.scope.lines)]
    cells = {f"cell_{n}": column for n, column in enumerate(columns)}
    sample = selected(model, basket=model.basket, **cells).limit(SAMPLE_LINES).subquery("sample")
    filled = sa.select(*(sa.func.count(sample.c[name]).label(name) for name in cells))
    baskets = look(model, filled.group_by(sample.c.basket).having(sa.func.count() > 1))
    for column, counts in zip(columns, zip(*baskets, strict=True), strict=False):
        if max(counts) == 1 and sum(counts) >= _NEARLY_ALL * len(counts):
            return column
    return None
