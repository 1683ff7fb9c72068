"""A few huge baskets can hold most of all pairs, and so drive a result."""

import numpy as np

from relmine.arrays import Floats
from relmine.baskets.baskets import Baskets
from relmine.caller import settings
from relmine.infer.sales.charges import is_charge
from relmine.mining.counter import Groups
from relmine.notes import Routine
from relmine.sources import functions as fn
from relmine.wording import counted, percent

# The huge baskets are at most this share of all baskets, and hold at least this share of all pairs.
_FEW = 0.03
_MOST_PAIRS = 0.6
# Fewer items than this is no wholesale invoice, however small the other baskets are.
_LARGE = 30
_MOST_MARKERS = 2000


def usual_size(baskets: Baskets) -> int | None:
    """Return the size beyond which a few baskets hold most pairs, or None where none do."""
    sizes = baskets.sizes
    larger = np.cumsum(sizes[::-1])[::-1]
    few = np.flatnonzero(larger <= max(1, _FEW * baskets.total))
    if baskets.items.hierarchy or baskets.total < 10 or not len(few):
        return None
    least = max(int(few[0]), _LARGE + 1)
    pairs = sizes * _pairs_by_size(baskets)
    return least - 1 if least < len(sizes) and pairs[least:].sum() >= _MOST_PAIRS * pairs.sum() else None


def allowed_for_notes(baskets: Baskets) -> list[str]:
    """Return a note about the huge baskets, if there are such, for a result that allows for each basket's size."""
    if (usual := usual_size(baskets)) is None:
        return []
    count = counted(int(baskets.sizes[usual + 1 :].sum()), "basket")
    way_out = settings(max_basket_size=usual)
    return [
        Routine(
            f"The {count} of more than {usual} items hold most pairs, which is allowed for. {way_out} leaves them out."
        )
    ]


def outsized_notes(baskets: Baskets) -> list[str]:
    """Return a note about the huge baskets and how to leave them out, if there are such."""
    if (usual := usual_size(baskets)) is None:
        return []
    pairs = baskets.sizes * _pairs_by_size(baskets)
    by_size = settings(max_basket_size=usual)
    if marker := _marker(baskets, pairs):
        item, share = marker
        name = baskets.items.labels[item]
        count = int(baskets.items.counts[item])
        which = f"with {name}"
        way_out = (
            f"{settings(exclude_baskets_with=name)} leaves them out; {by_size} leaves out all large ones"
        )
    else:
        count = int(baskets.sizes[usual + 1 :].sum())
        share = pairs[usual + 1 :].sum() / pairs.sum()
        which = f"of more than {usual} items"
        way_out = f"{by_size} leaves them out"
    return [
        f"The {counted(count, 'basket')} {which} ({percent(count / baskets.total)} of all) "
        f"supply {percent(share)} of all pairs, and drive the result. {way_out}."
    ]


def _marker(baskets: Baskets, pairs: Floats) -> tuple[int, float] | None:
    """Find a charge, such as a kind of postage, that the huge baskets share and few others hold.

    A product is never named: a huge basket holds many by chance, and none tells what kind of order it is.
    """
    counts = baskets.items.counts
    # No item in fewer baskets could hold so many pairs, even if its baskets were the very largest.
    least = max(10, baskets.sizes[::-1][np.cumsum(pairs[::-1]) < _MOST_PAIRS * pairs.sum()].sum())
    is_possible = baskets.items.is_product & (counts >= least) & (counts <= 2 * _FEW * baskets.total)
    items = np.flatnonzero(is_possible)[-_MOST_MARKERS:]
    items = items[np.array([is_charge(name) for name in baskets.items.label_array(items).to_pylist()], bool)]
    if not len(items):
        return None
    sized = baskets.lines.per_basket("measured_lines", number=(fn.count_distinct, baskets.model.item))
    groups = Groups(baskets.database.step(sized, "basket_sizes"), len(baskets.sizes), are_sizes=True)
    with baskets.observer.aside():
        tally = baskets.count(items[:, None], by=groups)
    shares = np.bincount(tally.itemset, tally.baskets * _pairs_by_size(baskets)[tally.group]) / pairs.sum()
    shares *= np.bincount(tally.itemset, tally.baskets * (tally.group > _LARGE)) >= 0.8 * counts[items]
    best = int(np.argmax(shares))
    return (int(items[best]), float(shares[best])) if shares[best] >= _MOST_PAIRS else None


def _pairs_by_size(baskets: Baskets) -> Floats:
    size = np.arange(len(baskets.sizes), dtype=np.float64)
    return size * (size - 1) / 2
