"""One self-contained SELECT that counts a rule, for the user to run."""

from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from relmine.model.baskets import Baskets
from relmine.model.build import build_model
from relmine.model.lines import Lines
from relmine.model.segments import Segments
from relmine.sources import functions as fn
from relmine.sources.functions import Expression

Side = Sequence[Sequence[int]]
"""Conditions, each as the codes of which a basket must hold one."""


def proof(baskets: Baskets, left: Side, right: Side) -> tuple[str, str]:
    """The statement and its dialect. It returns `baskets`, `left_count`, `right_count` and `count`."""
    vocabulary, full = baskets.vocabulary, baskets.model
    first_product = vocabulary.products.start
    used = sorted(
        {int(vocabulary.attribute_of[codes[0]]) for codes in (*left, *right) if codes[0] < first_product}
    )
    unused = {each.name for index, each in enumerate(full.attributes) if index not in used}
    options = replace(
        full.asked,
        attributes=[full.attributes[index].text for index in used],
        bins=[text for text in full.options().bins if text.rpartition("=")[0] not in unused],
    )
    with full.source.self_contained():
        model = build_model(full.source, options)
        lines, database = Lines(model), model.scope.database
        rows = lines.step("lines", basket=model.basket, item=model.item)
        products = sorted({codes[0] for codes in (*left, *right) if codes[0] >= first_product})
        marks = (
            sa.func.max(sa.case((rows.c.item == vocabulary.keys[code], 1), else_=0)).label(f"has_{number}")
            for number, code in enumerate(products, start=1)
        )
        marked = database.step(sa.select(rows.c.basket, *marks).group_by(rows.c.basket), "marked")
        segments = Segments(lines) if used else None

    def holds(codes: Sequence[int]) -> Expression:
        if segments is None or codes[0] >= first_product:
            return marked.c[1 + products.index(codes[0])] == 1
        return segments.label(used.index(vocabulary.attribute_of[codes[0]])).in_(
            [vocabulary.keys[n] for n in codes]
        )

    counts = {"left_count": left, "right_count": right, "count": [*left, *right]}
    query = sa.select(
        sa.func.count().label("baskets"),
        *(fn.count_if(sa.and_(*map(holds, side))).label(name) for name, side in counts.items()),
    ).select_from(
        marked.join(segments.table, segments.table.c.basket == marked.c.basket) if segments else marked
    )
    return database.compile(query), database.sqlglot_dialect
