"""Saying so when a few huge baskets drive a result."""

import numpy as np
import sqlalchemy as sa

from relmine.arrays import Ints
from relmine.mining.counter import Groups
from relmine.mining.search import Search
from relmine.sources import functions as fn
from relmine.wording import counted, pasteable, percent

_FEW, _MOST_PAIRS = 0.03, 0.6
# Fewer items than this is no wholesale invoice, however small the other baskets are.
_LARGE = 30


def usual_size(search: Search) -> int | None:
    """The size beyond which a few baskets hold most pairs; None where none do."""
    sizes = search.census.sizes
    larger, their_pairs = (np.cumsum(column[::-1])[::-1] for column in (sizes, sizes * _pairs_of(len(sizes))))
    few = np.flatnonzero(larger <= max(1, _FEW * search.total))
    least = max(int(few[0]), _LARGE + 1) if len(few) else len(sizes)
    drives = (
        not search.hierarchy
        and least < len(sizes)
        and search.total >= 10
        and their_pairs[least] >= _MOST_PAIRS * their_pairs[0]
    )
    return least - 1 if drives else None


def outsized_note(search: Search) -> str | None:
    if (usual := usual_size(search)) is None:
        return None
    sizes = search.census.sizes
    pairs = sizes * _pairs_of(len(sizes))
    by_size = f"--max-basket-size {usual}"
    if marker := _marker(search, float(pairs.sum())):
        item, share = marker
        baskets, name = int(search.census.counts[item]), search.label(item)
        way_out = f"{pasteable('--exclude-baskets-with', name)} leaves them out; {by_size} leaves out all large ones"
        which = f"with {name}"
    else:
        baskets, share = int(sizes[usual + 1 :].sum()), pairs[usual + 1 :].sum() / pairs.sum()
        which, way_out = f"of more than {usual} items", f"{by_size} leaves them out"
    return (
        f"The {counted(baskets, 'basket')} {which} ({percent(baskets / search.total)} of all) "
        f"supply {percent(share)} of all pairs, and drive the result. {way_out}."
    )


def _marker(search: Search, all_pairs: float) -> tuple[int, float] | None:
    """An item, such as a kind of postage, that the huge baskets share and few others hold."""
    counts, baskets = search.census.counts, search.baskets
    sizes = search.census.sizes[::-1]
    # No item in fewer baskets could hold so many pairs, even if its baskets were the very largest.
    too_few = np.cumsum(sizes * _pairs_of(len(sizes))[::-1]) < _MOST_PAIRS * all_pairs
    least = max(10, sizes[too_few].sum())
    items = np.flatnonzero(search.is_product & (counts >= least) & (counts <= 2 * _FEW * search.total))[
        -2000:
    ]
    if not len(items):
        return None
    lines = baskets.lines.step("measured_lines", basket=baskets.model.basket, item=baskets.model.item)
    sized = sa.select(lines.c.basket, fn.count_distinct(lines.c.item).label("number")).group_by(
        lines.c.basket
    )
    groups = Groups(baskets.database.step(sized, "basket_sizes"), len(search.census.sizes), are_sizes=True)
    with search.observer.aside():
        tally = search.counter.count(items[:, None], by=groups)
    shares = np.bincount(tally.itemset, tally.baskets * _pairs_of(groups.size)[tally.group]) / all_pairs
    shares *= np.bincount(tally.itemset, tally.baskets * (tally.group > _LARGE)) >= 0.8 * counts[items]
    best = int(np.argmax(shares))
    return (int(items[best]), float(shares[best])) if shares[best] >= _MOST_PAIRS else None


def _pairs_of(size_count: int) -> Ints:
    size = np.arange(size_count, dtype=np.float64)
    return size * (size - 1) / 2
