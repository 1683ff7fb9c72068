"""The products that describe a customer or basket are chosen, named and counted here."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from relmine.arrays import to_arrow, to_numpy
from relmine.baskets import products
from relmine.baskets.choices import sensible_level
from relmine.baskets.lines import Lines
from relmine.baskets.reading import Selection
from relmine.deferred import deferred
from relmine.features.bought import PREFIX
from relmine.infer.fields import Field
from relmine.infer.sales.charges import is_charge
from relmine.sources import functions as fn

pc = deferred("pyarrow.compute")
sparse = deferred("scipy.sparse")


class Catalogue(NamedTuple):
    """Product n has the value `keys[n]` of `item`, which the database spells `texts[n]`."""

    item: Field
    keys: list[Any]
    texts: pa.ChunkedArray
    names: list[str]

    def selections(self, columns: Sequence[str]) -> dict[str, Selection]:
        """Return the product behind each `bought_…` column among these."""
        keys = {PREFIX + name: key for name, key in zip(self.names, self.keys, strict=True)}
        return {name: Selection({self.item: [keys[name]]}, []) for name in columns if name in keys}


def catalogue_of(lines: Lines, level: str | None, target: Selection | None) -> Catalogue:
    """List the products of this level, or else of the finest whose products are common.

    A group that holds the target is left out, since buying the target is buying from it. So are postage and the like.
    """
    model = lines.model
    level = level or sensible_level(lines)
    coarser = model.extras.level_named(level) if level and level != model.item.text else None
    item, label = (coarser, None) if coarser else (model.item, model.label)
    named = products.with_names(lines, item, label).subquery("catalogue")
    query = sa.select(named.c.item, fn.as_text(named.c.item).label("spelled"), named.c.name)
    if target:
        marked = lines.step("target_lines", item=item, is_target=target.marks(lines))
        own = sa.select(marked.c.item).where(marked.c.is_target == 1, marked.c.item.is_not(None))
        query = query.where(named.c.item.not_in(own.distinct()))
    found = lines.database.fetch(query.order_by(named.c.item), "List the products")
    if not model.given.keep_all_lines:
        is_product = [not is_charge(name) for name in found["name"].to_pylist()]
        found = found.filter(to_arrow(np.array(is_product, bool)))
    keys = found["item"].to_pylist()
    return Catalogue(item, keys, found["spelled"], products.unique_labels(keys, found["name"].to_pylist()))


def baskets_with_each(lines: Lines, catalogue: Catalogue, owner: Field, owners: pa.ChunkedArray) -> Any:
    """Return a sparse table of the baskets that each owner has with each product. `owners` spells their keys."""
    held = lines.select(holder=owner, basket=lines.model.basket, item=catalogue.item).distinct()
    rows = lines.database.step(held, "held_products")
    query = sa.select(
        fn.as_text(rows.c.holder).label("holder_text"),
        fn.as_text(rows.c.item).label("item_text"),
        sa.func.count().label("baskets"),
    )
    found = lines.database.fetch(query.group_by(rows.c.holder, rows.c.item), "Count what each has bought")
    places = pa.table(
        {
            "row": _places(found["holder_text"], owners),
            "column": _places(found["item_text"], catalogue.texts),
            "baskets": found["baskets"],
        }
    ).drop_null()
    row, column, baskets = map(to_numpy, places.columns)
    shape = len(owners), len(catalogue.names)
    return sparse.csr_array((baskets.astype(np.float64), (row, column)), shape=shape)


def _places(texts: pa.ChunkedArray, among: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.index_in(texts.cast(pa.string()), among.cast(pa.string()))
