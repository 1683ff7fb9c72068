"""A product is no longer on sale once the catalogue marks it as retired, or its sales have stopped."""

import numpy as np

from relmine.arrays import Flags
from relmine.baskets.baskets import Baskets
from relmine.baskets.items import Items
from relmine.baskets.merging import combinations
from relmine.baskets.purchases import Purchases
from relmine.mining import sparse
from relmine.wording import counted, listed

_LEAST_PAUSE_DAYS = 14
_LONGEST_PAUSE_DAYS = 180
# A product that is still on sale would pause for so long by chance once in a thousand times.
_MISSED_SALES = 7


def is_marked_retired(baskets: Baskets) -> Flags:
    """Return, for each item, whether the products' table says that it is no longer sold."""
    lines = baskets.lines
    found = np.zeros(len(baskets.items), bool)
    if (mark := lines.model.extras.retired) is None or lines.model.levels:
        return found
    rows = combinations(lines, item=lines.model.item, mark=mark)
    marks = lines.database.rows(rows, "Find the retired products")
    # A category is retired only if all its products are.
    keys = {key for key, own in marks if own} - {key for key, own in marks if not own}
    return np.array([key in keys for key in baskets.items.keys], bool) & baskets.items.is_product


def has_stopped_selling(purchases: Purchases) -> Flags:
    """Return, for each item, whether it has gone unsold for longer than its own pace of sales can explain."""
    bought = purchases.bought
    rows = sparse.rows_of(bought)
    first = np.full(bought.shape[1], purchases.total, np.int32)
    last = np.zeros(bought.shape[1], np.int32)
    np.minimum.at(first, bought.indices, rows)
    np.maximum.at(last, bought.indices, rows)
    if not purchases.total:
        return np.zeros(len(last), bool)
    # Time is counted in baskets, so that days when the shop is closed miss no sales.
    missed = (
        (purchases.counts - 1) * (purchases.total - 1 - last) / np.maximum(last - first, purchases.total / 50)
    )
    pause = purchases.day[-1] - purchases.day[last]
    return (pause > _LONGEST_PAUSE_DAYS) | ((pause > _LEAST_PAUSE_DAYS) & (missed > _MISSED_SALES))


def retired_notes(items: Items, is_retired: Flags) -> list[str]:
    retired = np.flatnonzero(is_retired & items.is_product)[::-1]
    if not len(retired):
        return []
    examples = listed(items.label_array(retired[:3]).to_pylist())
    which = examples if len(retired) <= 3 else f"{counted(len(retired), 'product')}, such as {examples}"
    return [f"Not offered, being retired or no longer selling: {which}."]
