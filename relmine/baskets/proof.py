"""A proof is a SELECT that counts a rule in the source, for the user to run."""

from collections.abc import Sequence

import sqlalchemy as sa

from relmine.baskets.baskets import Baskets
from relmine.baskets.reading import standalone
from relmine.baskets.segments import Segments
from relmine.sources import functions as fn

_LEFT = "left_side"
_RIGHT = "right_side"


class Proof:
    """`template` returns `baskets`, `left_count`, `right_count` and `count` once the rule's two sides are filled in."""

    def __init__(self, baskets: Baskets, attributes: Sequence[int]) -> None:
        self._items = baskets.items
        self._attributes = list(attributes)
        model = baskets.model
        lines = standalone(baskets.lines)
        self._database = lines.database
        rows = lines.step("lines", basket=model.basket, item=model.item)
        source: sa.FromClause = rows
        if attributes:
            segments = Segments.of(lines, [model.attributes[n] for n in attributes]).table()
            source = rows.join(segments, segments.c.basket == rows.c.basket)
        sides = sa.select(
            sa.column(_LEFT, sa.Integer).label("on_left"), sa.column(_RIGHT, sa.Integer).label("on_right")
        )
        on_left, on_right = sides.select_from(source).group_by(rows.c.basket).subquery("marked").c
        counts = {"left_count": on_left, "right_count": on_right, "count": on_left * on_right}
        figures = (fn.count_if(mark == 1).label(name) for name, mark in counts.items())
        self.template = self._database.standalone(sa.select(sa.func.count().label("baskets"), *figures))
        self.dialect = self._database.sqlglot_dialect

    def mark(self, items: Sequence[int]) -> str:
        """Return SQL that is 1 for a basket with one of the items. A side is the product of its conditions' marks."""
        keys = [self._items.keys[item] for item in items]
        column: fn.Expression = sa.column("item")
        if not self._items.is_product[items[0]]:
            column = sa.column(f"value_{self._attributes.index(self._items.attribute_of[items[0]])}")
        is_held = column.in_(keys) if len(keys) > 1 else column == keys[0]
        return self._database.compile(sa.func.max(sa.case((is_held, 1), else_=0)))


def around_sides(template: str) -> tuple[str, str, str]:
    """Return the text before, between and after the two sides. They come last, after anything that a user wrote."""
    start, _, end = template.rpartition(_RIGHT)
    start, _, between = start.rpartition(_LEFT)
    return start, between, end
