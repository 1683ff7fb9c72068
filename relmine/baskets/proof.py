"""A self-contained SELECT that counts a rule, for the user to run."""

from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from relmine.baskets.baskets import Baskets
from relmine.baskets.lines import Lines
from relmine.baskets.segments import Segments
from relmine.infer.build import build_model
from relmine.sources import functions as fn

LEFT, RIGHT = "left_side", "right_side"


class Proof:
    """`template` returns `baskets`, `left_count`, `right_count` and `count` once LEFT and RIGHT are filled in."""

    def __init__(self, baskets: Baskets, attributes: Sequence[int]) -> None:
        self._vocabulary, self._attributes, full = baskets.vocabulary, list(attributes), baskets.model
        unused = {each.name for index, each in enumerate(full.attributes) if index not in attributes}
        options = replace(
            full.asked,
            attributes=[full.attributes[index].text for index in attributes],
            bins=[text for text in full.options().bins if text.rpartition("=")[0] not in unused],
        )
        with full.source.self_contained():
            model = build_model(full.source, options)
            lines, self._database = Lines(model), model.scope.database
            rows = lines.step("lines", basket=model.basket, item=model.item)
            segments = Segments(lines).table if attributes else None
        source = rows if segments is None else rows.join(segments, segments.c.basket == rows.c.basket)
        sides = sa.select(
            sa.column(LEFT, sa.Integer).label("on_left"), sa.column(RIGHT, sa.Integer).label("on_right")
        )
        marked = sides.select_from(source).group_by(rows.c.basket).subquery("marked")
        counts = {"left_count": marked.c[0], "right_count": marked.c[1], "count": marked.c[0] * marked.c[1]}
        query = sa.select(
            sa.func.count().label("baskets"), *(fn.count_if(n == 1).label(name) for name, n in counts.items())
        )
        self.template, self.dialect = self._database.compile(query), self._database.sqlglot_dialect

    def mark(self, codes: Sequence[int]) -> str:
        """1 for a basket that holds one of the codes. A side is the product of its conditions' marks."""
        vocabulary = self._vocabulary
        keys = [vocabulary.keys[code] for code in codes]
        is_product = codes[0] in vocabulary.products
        column: fn.Expression = sa.column(
            "item" if is_product else f"value_{self._attributes.index(vocabulary.attribute_of[codes[0]])}"
        )
        return self._database.compile(
            sa.func.max(sa.case((column.in_(keys) if keys[1:] else column == keys[0], 1), else_=0))
        )


def around_sides(template: str) -> tuple[str, str, str]:
    """The text before, between and after the two sides. They come last, after anything that a user wrote."""
    start, _, end = template.rpartition(RIGHT)
    start, _, between = start.rpartition(LEFT)
    return start, between, end
