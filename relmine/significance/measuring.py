"""Links and segments are given as rows of conditions, and measured together in one pass over the baskets."""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints, distinct, distinct_rows
from relmine.baskets.conditions import Conditions
from relmine.baskets.visits import visits_in_parts
from relmine.caller import setting
from relmine.errors import InputError
from relmine.mining.lattice import PAD
from relmine.significance import excess, link_sums, raking
from relmine.significance.claims import stacked
from relmine.significance.context import GROUPS, Context
from relmine.significance.excess import Excess
from relmine.significance.fitting import Expectation, fit
from relmine.significance.screening import products_to_model
from relmine.significance.sums import Segments, Slots, plus, residual_sums


class LinkRows(NamedTuple):
    """Each link is between the products x and y, in the baskets that hold its padded row of `given` conditions."""

    given: Ints
    is_centred: Flags
    x: Ints
    y: Ints


class SegmentRows(NamedTuple):
    """Each is a product y in the baskets that hold the conditions `inside`, of which x is the one being tested."""

    inside: Ints
    x: Ints
    y: Ints


class Measurer:
    """The model is fitted when it is first needed."""

    def __init__(self, conditions: Conditions, products: Ints | None = None) -> None:
        if conditions.items.hierarchy:
            raise InputError(
                f"the test needs one level of items. Give {setting('item')} one column; only rules and itemsets take several."
            )
        self.conditions = conditions
        self.baskets = conditions.baskets
        self.context = Context.of(
            self.baskets, products_to_model(self.baskets) if products is None else products
        )

    @cached_property
    def expectation(self) -> Expectation:
        ask = visits_in_parts(self.baskets)
        self.baskets.observer.stage("Fit what each basket is expected to hold")
        return fit(self.baskets, self.context, ask)

    @cached_property
    def factors(self) -> tuple[Floats, Floats]:
        """These scale each item's expected counts, for the usual chances and for those within customers."""
        by_column = raking.factors(self.expectation, visits_in_parts(self.baskets))
        return by_column[0][self.context.column_of], by_column[1][self.context.column_of]

    def measure(
        self, links: LinkRows, segments: SegmentRows, groups: tuple[str, ...] = GROUPS
    ) -> tuple[Floats, Excess]:
        """Return the links' sums by layer, and the segments' excess, going by these groups of factors."""
        if not (len(links.x) or len(segments.x)):
            return np.zeros((3, 0, link_sums.LINK_SUMS)), Excess(*np.zeros((4, 0)))
        conditions = self.conditions
        wholes = np.where(
            segments.inside == segments.x[:, None], conditions.known(segments.inside), segments.inside
        )
        slots, slot_of = self._slots(
            np.concatenate([links.x, links.y]), [links.given, segments.inside, wholes]
        )
        pairs = np.sort(slot_of[np.column_stack([links.x, links.y])], axis=1)
        is_centred = (links.is_centred | (links.given != PAD).any(axis=1) | (groups != GROUPS)).astype(
            np.int32
        )
        rows, place = distinct_rows(
            np.hstack([np.sort(slot_of[links.given], axis=1), is_centred[:, None], pairs])
        )
        is_product = np.zeros(slots.total + 1, bool)
        is_product[slots.of_item[conditions.items.is_product]] = True
        is_product[PAD] = False
        given = np.ascontiguousarray(rows[:, :-3])
        wanted = link_sums.Links(given, is_product[given].sum(axis=1), *rows.T[-3:].copy())
        kin = np.array([*self.expectation.kin, ""])[conditions.attribute(segments.x)]
        lists = {
            group: self._segments(slot_of, segments, wholes, np.flatnonzero(kin == group), group)
            for group in sorted(set(kin))
        }
        self.baskets.observer.stage("Test the rules")
        listings = [each for each, _, _ in lists.values()]
        question = partial(
            residual_sums, self.expectation, groups, slots, wanted, listings, self.baskets.observer
        )
        by_link, *by_segment = visits_in_parts(self.baskets)(question, plus)
        found = np.zeros((4, len(segments.x)))
        for (group, (listed, row, column)), sums in zip(lists.items(), by_segment, strict=True):
            whole = listed.whole[row]
            found[:, kin == group] = excess.of_segments(
                sums[row, :, column], sums[whole, :, column], sums[row, :, -1], sums[whole, :, -1]
            )
        return by_link[:, place], Excess(*found)

    def _slots(self, linked: Ints, rows: list[Ints]) -> tuple[Slots, Ints]:
        """Give each condition that is used a slot, the linked products first. The lookup's last entry is for PAD."""
        conditions = self.conditions
        item_count = len(conditions.items)
        products = distinct(linked)
        used = distinct(np.concatenate([each.ravel() for each in rows]))
        unions = used[used >= item_count]
        members = [np.array(conditions.members(union)) for union in unions.tolist()]
        others = np.setdiff1d(np.concatenate([used[(used != PAD) & (used < item_count)], *members]), products)
        ordered = np.concatenate([products, others, unions]).astype(np.int64)
        slot_of = np.full(max(item_count, used.max(initial=0) + 1) + 1, PAD, np.int32)
        slot_of[ordered] = np.arange(len(ordered))
        slots = Slots(
            slot_of[:item_count],
            self.context.column_of[products],
            [slot_of[own] for own in members],
            len(ordered),
        )
        return slots, slot_of

    def _segments(
        self, slot_of: Ints, segments: SegmentRows, wholes: Ints, chosen: Ints, group: str
    ) -> tuple[Segments, Ints, Ints]:
        """List the chosen segments with their wholes. Also return each one's row and column in the sums."""
        inside = np.sort(slot_of[segments.inside[chosen]], axis=1)
        whole = np.sort(slot_of[wholes[chosen]], axis=1)
        pairs, row = distinct_rows(np.hstack([inside, whole]))
        inside, whole = np.hsplit(pairs, 2)
        whole_rows, whole_of = distinct_rows(whole)
        whole_of = len(pairs) + np.concatenate([whole_of, np.arange(len(whole_rows))])
        columns, column = np.unique(self.context.column_of[segments.y[chosen]], return_inverse=True)
        return Segments(stacked([inside, whole_rows]), whole_of, columns, group), row, column
