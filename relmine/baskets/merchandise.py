"""Findings and recommendations are about merchandise, so they leave out postage, fees and the like."""

from typing import Any

import numpy as np
import sqlalchemy as sa

from relmine.baskets import products
from relmine.baskets.baskets import Baskets
from relmine.baskets.lines import Charges, Lines, remembered
from relmine.baskets.reading import without_charges
from relmine.caller import setting
from relmine.infer.fields import Field
from relmine.infer.sales.charges import is_charge, may_be_carrier_bag
from relmine.infer.sales.looking import product_of
from relmine.sources.catalog import Kind
from relmine.wording import listed

# A charge that shapes a result is among the commonest items.
_MOST_NAMES = 2_000
# A line of carrier bags costs less than this share of the average line.
_CARRIER_BAG_PRICE = 0.15


@remembered
def merchandise(lines: Lines, *named: str) -> Lines:
    """Return the lines without charges, except for those that the user has named."""
    if lines.charges is not None or not _may_have_charges(lines):
        return lines
    model = lines.model
    labels = dict([(model.item, model.label), product_of(model)])
    catalogues = {
        item: catalogue_of(lines, item, label)
        for item, label in labels.items()
        if (label or item.kind is Kind.TEXT) and not (model.levels and item is model.item)
    }
    keys: dict[Field, tuple[Any, ...]] = {}
    names: set[str] = set()
    has_charges = False
    for item, catalogue in catalogues.items():
        charges = _charges_in(lines, item, labels[item])
        has_charges |= bool(charges)
        spared = products.matching(catalogue, named)[0] if charges and named else []
        if spared and item is model.item and item is not product_of(model)[0] and charges.keys() & spared:
            # A group of charges that the user asks about needs its products.
            return _without(lines, (), ())
        if unwanted := sorted(charges.keys() - spared):
            keys[item] = tuple(unwanted)
            names |= {charges[key] for key in unwanted}
    return _without(lines, tuple(keys.items()), tuple(sorted(names))) if has_charges else lines


def kept_charges_notes(baskets: Baskets, min_count: int) -> list[str]:
    """Return a note that names the frequent items that are not merchandise, if there are any."""
    if not _may_have_charges(baskets.lines):
        return []
    items = baskets.items
    frequent = np.flatnonzero(items.is_product & (items.counts >= min_count))[::-1][:_MOST_NAMES]
    charges = [name for name in items.label_array(frequent).to_pylist() if is_charge(name)]
    if not charges:
        return []
    return [
        f"Kept what is not merchandise: {listed(charges, most=5)}. discover and recommend leave that out; "
        f"here {setting('exclude')} does."
    ]


def _may_have_charges(lines: Lines) -> bool:
    given = lines.model.given
    return not given.keep_all_lines and given.layout != "table"


@remembered
def _without(lines: Lines, keys: tuple[tuple[Field, tuple[Any, ...]], ...], names: tuple[str, ...]) -> Lines:
    """Questions that leave out the same charges get the same lines, and so share all that is worked out from them."""
    return without_charges(lines, Charges({item: list(own) for item, own in keys}, list(names)))


@remembered
def _charges_in(lines: Lines, item: Field, label: Field | None) -> dict[Any, str]:
    return {
        key: name
        for key, name in catalogue_of(lines, item, label)
        if is_charge(name) or (may_be_carrier_bag(name) and _is_sold_like_a_carrier_bag(lines, item, key))
    }


def _is_sold_like_a_carrier_bag(lines: Lines, item: Field, key: Any) -> bool:
    """A carrier bag costs next to nothing. Without prices, a product is taken for one, but a whole category is not."""
    model = lines.model
    if model.amount is None or model.amount.doubt:
        return item is product_of(model)[0]
    rows = lines.step("priced_bags", item=item, amount=model.amount)
    query = sa.select(sa.func.avg(sa.case((rows.c.item == key, rows.c.amount))), sa.func.avg(rows.c.amount))
    [(own, usual)] = lines.database.rows(query, "Look at the price of bags")
    return not own or bool(own < _CARRIER_BAG_PRICE * usual)


@remembered
def catalogue_of(lines: Lines, item: Field, label: Field | None) -> list[tuple[Any, ...]]:
    """Return the key and the name of each of these items."""
    with lines.database.observer.aside():
        return lines.database.rows(products.with_names(lines, item, label), "List the items")
