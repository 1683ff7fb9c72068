"""Every product's page gets the offers that go with that product, and no offer gets too many pages."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from relmine.arrays import Flags, Floats, Ints, offsets_of, table_of
from relmine.baskets.baskets import Baskets
from relmine.baskets.groupings import NO_GROUP, Grouping, groupings_of
from relmine.baskets.lines import remembered
from relmine.baskets.purchases import purchases_of
from relmine.baskets.retired import has_stopped_selling, is_marked_retired, retired_notes
from relmine.commands.recommend.links import affordable
from relmine.commands.recommend.partners import Partners, Voting
from relmine.commands.recommend.reasons import pair_reason
from relmine.mining import sparse
from relmine.mining.sparse import Sparse
from relmine.wording import counted, percent

_MOST_PAGES = 0.1
# A sibling in the finest group, or in the next, scores this much of its share of the baskets.
_SIBLING_SCORES = (1e-2, 1e-3)
# A page has this many times as many candidates as places, in case some have their fill of pages.
_SPARE = 3
_MOST_INHERITED = 50
_PARTNER, _BORROWED, _BEST_SELLER, _CHANCE = ("partner", "borrowed", "best seller", "may be chance")


class Pages(NamedTuple):
    table: pa.Table
    notes: list[str]


class _Entries(NamedTuple):
    """An entry's `origin` is its place among the partners, or -1 for a sibling in the finest group, -2 in the next."""

    page: Ints
    item: Ints
    score: Floats
    origin: Ints

    def where(self, chosen: Ints) -> "_Entries":
        return _Entries(*(column[chosen] for column in self))


@remembered
def product_pages(baskets: Baskets, top: int) -> Pages:
    """Return the best `top` offers for each product, or all for 0. The best seller's page comes first."""
    purchases = affordable(purchases_of(baskets))
    items = baskets.items
    is_retired = items.is_product & (is_marked_retired(baskets) | has_stopped_selling(purchases))
    baskets.observer.stage("Weigh each customer's baskets")
    voting = Voting(purchases, items.is_product & ~is_retired, baskets.observer)
    shares = purchases.counts * ~is_retired / max(purchases.total, 1)
    most = _SPARE * top or len(items)
    groupings = groupings_of(baskets)[: len(_SIBLING_SCORES)]
    sources: list[tuple[Grouping, Partners]] = []
    for grouping in reversed(groupings):
        inherited = _inherited(grouping.group, len(grouping.names), sources)
        sources.insert(0, (grouping, voting.of_groups(grouping, inherited, min(most, _MOST_INHERITED))))
    partners = voting.of_products(_inherited(np.arange(len(items)), len(items), sources), most)
    baskets.observer.stage("Fill each product's page")
    entries = _Entries(
        sparse.rows_of(partners.score),
        partners.score.indices,
        partners.score.data,
        np.arange(partners.score.nnz),
    )
    for depth, grouping in enumerate(groupings if top else ()):
        entries = _with_siblings(entries, partners, grouping, depth, shares, most)
    entries = entries.where(np.lexsort((-entries.item, -entries.score, -entries.page)))
    entries = entries.where(_shared_out(entries, top))
    page = entries.page
    item = entries.item
    because = np.empty(len(page), object)
    is_partner = entries.origin >= 0
    because[is_partner] = _reasons(baskets, partners, entries.origin[is_partner], sources)
    for depth, grouping in enumerate(groupings):
        own = np.flatnonzero(entries.origin == -1 - depth)
        because[own] = [
            f"also in {grouping.names[grouping.group[each]]}; in {percent(shares[each])} of all baskets"
            for each in item[own].tolist()
        ]
    evidence = _evidence(entries, partners)
    table = table_of(
        {
            "for": items.label_array(page),
            "for_key": items.key_array(page),
            "rank": _ranks(page, np.ones(len(page), bool)),
            "item": items.label_array(item),
            "item_key": items.key_array(item),
            "score": entries.score.astype(float),
            "evidence": evidence.tolist(),
            "because": because.tolist(),
        }
    )
    gaps = _weakness_notes(page, evidence == _CHANCE, len(items.products))
    return Pages(table, [*purchases.notes, *retired_notes(items, is_retired), *gaps])


def _evidence(entries: _Entries, partners: Partners) -> NDArray[np.str_]:
    """Name what each offer rests on. The first kind that fits is taken."""
    cells = entries.page, entries.item
    kinds = {
        _BEST_SELLER: entries.origin < 0,
        _CHANCE: sparse.at(partners.excess, *cells) <= 0,
        _BORROWED: sparse.at(partners.is_own, *cells) == 0,
    }
    return np.select(list(kinds.values()), list(kinds), _PARTNER)


def _weakness_notes(page: Ints, is_chance: Flags, products: int) -> Iterator[str]:
    """Say how many offers may be chance, and how many pages have nothing better or nothing at all."""
    filled = int(np.count_nonzero(np.bincount(page)))
    if is_chance.any():
        text = f"Of {counted(len(page), 'offer')}, {is_chance.sum():,} may be chance, as the evidence column says."
        if weak := filled - int(np.count_nonzero(np.bincount(page[~is_chance]))):
            text += f" There is nothing better for {counted(weak, 'product')}."
        yield text
    if filled < products:
        yield f"There is no offer at all for {counted(products - filled, 'product')}."


def _inherited(group: Ints, groups: int, sources: list[tuple[Grouping, Partners]]) -> Sparse:
    """Give each group the partners of the finest coarser group that its best seller is in."""
    found = sparse.sparse(group[:0], group[:0], 0, (groups, len(group)))
    members = np.flatnonzero(group != NO_GROUP)
    seller = np.zeros(groups, np.int64)
    seller[group[members]] = members
    is_waiting = np.ones(groups, bool)
    for grouping, partners in sources:
        parent = grouping.group[seller]
        heirs = np.flatnonzero(is_waiting & (parent != NO_GROUP))
        found += sparse.sparse(heirs, parent[heirs], 1, (groups, len(grouping.names))) @ partners.excess
        is_waiting[heirs] = False
    return found


def _with_siblings(
    entries: _Entries, partners: Partners, grouping: Grouping, depth: int, shares: Floats, most: int
) -> _Entries:
    """Add its group's best sellers to each page that has few clear partners, in place of those that could be chance."""
    size = len(shares)
    is_clear = (entries.origin < 0) | (sparse.at(partners.excess, entries.page, entries.item) > 0)
    members = np.flatnonzero(grouping.group != NO_GROUP)
    short = members[np.bincount(entries.page[is_clear], minlength=size)[members] < most // _SPARE]
    sellers = sparse.sparse(grouping.group[members], members, shares[members], (len(grouping.names), size))
    found = sparse.best_of_rows(sellers, most)[grouping.group[short]]
    page = short[sparse.rows_of(found)]
    score = found.data * _SIBLING_SCORES[depth]
    added = _Entries(page, found.indices, score, np.full(len(page), -1 - depth))
    clear = sparse.sparse(entries.page[is_clear], entries.item[is_clear], 1, (size, size))
    added = added.where((page != added.item) & (sparse.at(clear, page, added.item) == 0))
    is_replaced = (
        sparse.at(sparse.sparse(added.page, added.item, 1, (size, size)), entries.page, entries.item) > 0
    )
    return _Entries(*map(np.concatenate, zip(entries.where(~is_replaced), added, strict=True)))


def _ranks(page: Ints, is_counted: Flags) -> Ints:
    """Number the counted entries of each page from 1. A page's entries are together."""
    running = offsets_of(is_counted)
    is_first = np.diff(page, prepend=-1) != 0
    return running[1:] - np.maximum.accumulate(np.where(is_first, running[:-1], 0))


def _shared_out(entries: _Entries, top: int) -> Flags:
    """Choose each page's best entries. An item that is on too many pages stays on those where it scores highest."""
    page, item, score, _ = entries
    is_left = np.ones(len(page), bool)
    if not top:
        return is_left
    # In a small catalogue an even share would be more than a tenth already.
    limit = max(int(_MOST_PAGES * np.count_nonzero(np.bincount(page))), _SPARE * top)
    while True:
        is_chosen = is_left & (_ranks(page, is_left) <= top)
        crowded = np.flatnonzero(np.bincount(item[is_chosen]) > limit)
        if not len(crowded):
            return is_chosen
        # It keeps only these pages, so that it does not come back on others as their places free up.
        own = np.flatnonzero(np.isin(item, crowded))
        is_left[own] = False
        own = own[is_chosen[own]]
        is_left[own[sparse.places(item[own], score[own]) < limit]] = True


def _reasons(
    baskets: Baskets, partners: Partners, offered: Ints, sources: list[tuple[Grouping, Partners]]
) -> list[str]:
    """Give the count of the product's own baskets or, where it borrowed the offer, that of the group that lent it."""
    labels = baskets.items.labels
    page = sparse.rows_of(partners.score)[offered]
    item = partners.score.indices[offered]
    reasons = np.empty(len(offered), object)
    is_waiting = partners.is_own.data[offered] == 0
    for grouping, lent in sources:
        asking = np.flatnonzero(is_waiting & (grouping.group[page] != NO_GROUP))
        cells = grouping.group[page[asking]], item[asking]
        is_last = grouping is sources[-1][0]
        asking = asking[
            (sparse.at(lent.baskets, *cells) > 0) & (is_last | (sparse.at(lent.is_own, *cells) > 0))
        ]
        # Many pages borrow the same offer, so each reason is spelled once.
        keys, place = np.unique(
            grouping.group[page[asking]].astype(np.int64) * len(labels) + item[asking], return_inverse=True
        )
        groups, partner = np.divmod(keys, len(labels))
        counts = sparse.at(lent.baskets, groups, partner).astype(np.int64)
        texts = [
            f"{labels[own]} is with other {grouping.names[group]} in {counted(both, 'basket')}"
            if grouping.group[own] == group
            else pair_reason(grouping.names[group], labels[own], both, lent.held[group])
            for group, own, both in zip(groups.tolist(), partner.tolist(), counts.tolist(), strict=True)
        ]
        reasons[asking] = np.array(texts, object)[place]
        is_waiting[asking] = False
    rest = np.flatnonzero(np.equal(reasons, np.array(None)))
    figures = (
        page[rest],
        item[rest],
        partners.baskets.data[offered[rest]].astype(np.int64),
        partners.held[page[rest]],
    )
    reasons[rest] = [
        pair_reason(labels[first], labels[second], both, held)
        for first, second, both, held in zip(*(each.tolist() for each in figures), strict=True)
    ]
    return reasons.tolist()
