"""A ranker puts the offers for baskets in order. Once it is made, it needs no database."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa

from relmine.arrays import Floats, offsets_of, table_of
from relmine.baskets.baskets import Baskets
from relmine.baskets.items import Items
from relmine.baskets.outsized import usual_size
from relmine.baskets.reading import without_large_baskets
from relmine.commands.recommend.offers import (
    DOUBT,
    Queries,
    best_offers,
    learn_history,
    learn_offers,
    trust_in_rules,
)
from relmine.mining.threads import in_parallel, weighted_ranges
from relmine.wording import counted, listed, percent


class Ranker:
    """`items` has each item's number under every name that it goes by, and `customers` each customer's."""

    def __init__(self, baskets: Baskets, with_history: bool) -> None:
        self.notes = []
        if usual := usual_size(baskets):
            baskets = baskets.on(without_large_baskets(baskets.lines, usual))
            self.notes.append(
                f"Learned from baskets of up to {usual} items; the few larger ones would hold most pairs."
            )
        baskets.observer.stage("Learn what goes together")
        items = baskets.items
        self._offers, self._sides = learn_offers(baskets)
        self._history, self.customers = learn_history(baskets, with_history)
        self._side_of = {held: side for side, held in enumerate(self._sides)}
        self._is_product = items.is_product
        self._total = baskets.total
        self._popularity = items.counts / (baskets.total + DOUBT)
        self._trust = trust_in_rules(self._history, self._popularity)
        self._labels = items.labels
        self._item_of = items.by_identity
        self.items = {
            names[item]: item for names in reversed(items.spellings) for item in items.in_order.tolist()
        }

    def rank(
        self, baskets: Sequence[Sequence[int]], customers: Sequence[int], top: int, by_rules: bool = True
    ) -> Floats:
        """Without rules, the ranking is by the customer's own favourites and then by best sellers."""
        met = [self._sides_met(items) for items in baskets]
        sides = np.fromiter((side for own in met for side in own), np.int64)
        queries = Queries(
            offsets_of(np.fromiter(map(len, met), np.int64)), sides, np.array(customers, np.int64)
        )
        offers = self._offers
        if not by_rules:
            offers = offers._replace(offsets=np.minimum(offers.offsets, offers.offsets[1]))
        out = np.zeros((len(baskets), max(1, min(top or len(self._labels), len(self._labels))), 5))
        steps = 5 * np.diff(offsets_of(np.diff(offers.offsets)[sides])[queries.offsets]) + 100
        run = best_offers.sized(int(steps.sum()) + out.size)
        trust = self._trust if by_rules else 1.0
        in_parallel(
            lambda piece: run(offers, self._history, queries, self._popularity, trust, out, *piece),
            weighted_ranges(steps),
        )
        return out

    def table(self, baskets: Sequence[Sequence[int]], customers: Sequence[int], top: int) -> pa.Table:
        ranked = self.rank(baskets, customers, top)
        number, place = np.nonzero(ranked[:, :, 1])
        item, _, side, both, own = (
            ranked[number, place].astype(np.int64).T.tolist() if len(number) else [[]] * 5
        )
        visits = self._history.visits[np.array(customers, int)[number]].tolist()
        return table_of(
            {
                "basket": number,
                "item": [self._labels[n] for n in item],
                "score": ranked[number, place, 1],
                "because": [self._because(*row) for row in zip(item, side, both, own, visits, strict=True)],
            }
        )

    def translated(self, other: Items, numbers: Iterable[int]) -> list[int]:
        """Return our numbers for the items of other baskets, without those that were never seen here."""
        identities = (other.identities[item] for item in numbers)
        return sorted({self._item_of[each] for each in identities if each in self._item_of})

    def known(self, names: Iterable[Any]) -> list[int]:
        return sorted({self.items[name] for name in map(str, names) if name in self.items})

    def _sides_met(self, items: Sequence[int]) -> list[int]:
        products = [item for item in items if self._is_product[item]]
        values = [item for item in items if not self._is_product[item]]
        segments = (part for length in (1, 2, 3) for part in combinations(values, length))
        lefts = (
            tuple(sorted((*segment, *product))) for segment in segments for product in [(), *zip(products)]
        )
        return [0, *(item + 1 for item in products), *filter(None, map(self._side_of.get, lefts))]

    def _because(self, item: int, side: int, both: int, own: int, visits: int) -> str:
        if side:
            left, baskets = (
                [self._labels[n] for n in sorted(self._sides[side], key=self._is_product.__getitem__)],
                self._offers.left_count[side],
            )
            reason = f"{listed(left)} → {self._labels[item]} in {both:,} of {counted(baskets, 'basket')}"
        else:
            reason = (
                f"in {percent(self._popularity[item] * (self._total + DOUBT) / self._total)} of all baskets"
            )
        return f"{reason}; in {own:,} of this customer's {visits:,}" if own else reason
