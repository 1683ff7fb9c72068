"""Testing rules: each condition in turn, among the baskets that meet the others."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints
from relmine.baskets.conditions import Conditions
from relmine.mining.lattice import PAD
from relmine.mining.threads import in_parallel, weighted_ranges
from relmine.significance.cells import ALWAYS, Cells, grid_of
from relmine.significance.residuals import Entries, Tests, score

# Bounds the memory of one tally.
_ENTRIES_PER_BATCH = 12_000_000


class Claims(NamedTuple):
    """Rules as padded rows of conditions."""

    left: Ints
    right: Ints
    baskets: Ints

    def where(self, chosen: Ints) -> "Claims":
        return Claims(self.left[chosen], self.right[chosen], self.baskets[chosen])

    @property
    def items(self) -> Ints:
        return np.hstack([self.left, self.right])


class Evidence(NamedTuple):
    z: Floats
    lift: Floats
    """Adjusted for basket size."""

    def reaches(self, bar: "Bar") -> Flags:
        return (self.z >= bar.z) & (self.lift >= bar.lift)


class Bar(NamedTuple):
    z: float
    lift: float


class Tester:
    def __init__(self, conditions: Conditions) -> None:
        self.conditions = conditions
        self.baskets = conditions.baskets
        self.grid = grid_of(self.baskets)

    def weakest(
        self, claims: Claims, cells: Cells, bar: Bar | None = None, aside: Ints | None = None
    ) -> Evidence:
        """Of each rule's weakest condition. A rule is not tested further once it misses the bar.

        `aside` has a row for each rule, whose baskets are left out.
        """
        conditions = self.conditions
        # Attributes fail most often, so they go first.
        order = np.argsort(
            np.where(claims.left == PAD, 2, ~conditions.is_attribute(claims.left)), axis=1, kind="stable"
        )
        claims = claims._replace(left=np.take_along_axis(claims.left, order, axis=1))
        evidence = Evidence(*np.full((2, len(claims.left)), np.inf))
        for column in range(claims.left.shape[1]):
            alive = np.flatnonzero((claims.left[:, column] != PAD) & (evidence.reaches(bar) if bar else True))
            found = self.condition(
                claims.where(alive), column, cells, None if aside is None else aside[alive]
            )
            for so_far, own in zip(evidence, found, strict=True):
                so_far[alive] = np.minimum(so_far[alive], own)
        return evidence

    def condition(self, claims: Claims, column: int, cells: Cells, aside: Ints | None = None) -> Evidence:
        z, both, extra = self.scores(claims, column, cells, aside).T
        return Evidence(z, np.where(both - extra > 1e-9, both / np.maximum(both - extra, 1e-9), 1.0))

    def scores(self, claims: Claims, column: int, cells: Cells, aside: Ints | None = None) -> Floats:
        """For the condition in this column of each rule: z, the baskets that hold the rule, and the extra ones."""
        conditions = self.conditions
        x, others = claims.left[:, column : column + 1], np.delete(claims.left, column, axis=1)
        known, no_y = conditions.known(x), np.full_like(claims.right, PAD)
        parts = np.stack(
            [np.hstack([others, a, b]) for b in (no_y, claims.right) for a in (known, x)], axis=1
        )
        rows = parts[:, None]
        if aside is not None:
            beside = np.broadcast_to(aside[:, None], (len(aside), 4, aside.shape[1]))
            rows = np.stack(
                [np.dstack([parts, extra]) for extra in (np.full_like(beside, PAD), beside)], axis=1
            )
        on_sale = self.on_sale(claims) if cells.periods > 1 else np.full(len(x), ALWAYS)
        held = (conditions.products(others) != PAD).sum(axis=1) + (claims.right != PAD).sum(axis=1) - 1
        is_product = ~conditions.is_attribute(x[:, 0])
        out = np.zeros((len(x), 3))
        order = np.lexsort([on_sale, known[:, 0], *others.T])
        # Tests share their larger parts, so these add little to the rule's own baskets.
        entries = 4 * np.minimum(claims.baskets[order], cells.groups.size)
        for start, stop in weighted_ranges(entries + 1, 1 + int(entries.sum()) // _ENTRIES_PER_BATCH):
            batch = order[start:stop]
            out[batch] = self._score(rows[batch], on_sale[batch], held[batch], is_product[batch], cells)
        return out

    def on_sale(self, claims: Claims) -> Ints:
        products = self.conditions.products(claims.items)
        masks = self._on_sale
        if len(unseen := np.unique(products[masks[products] < 0])):
            masks[unseen] = self.grid.on_sale(unseen)
        return np.bitwise_and.reduce(masks[products], axis=1)

    @cached_property
    def _on_sale(self) -> Ints:
        return np.append(np.full(len(self.baskets.items), -1), ALWAYS)

    def _score(self, rows: Ints, on_sale: Ints, held: Ints, is_product: Flags, cells: Cells) -> Floats:
        tally, place = self.conditions.tally(rows.reshape(-1, rows.shape[-1]), cells.groups)
        numbers = tally.group.astype(np.uint32)
        rest = numbers // cells.strata
        cluster = rest // cells.periods
        period = (rest - cluster * cells.periods).astype(np.int8)
        entries = Entries(
            tally.offsets, cluster, period, numbers - rest * cells.strata, tally.baskets.astype(np.int32)
        )
        tests = Tests(place.reshape(rows.shape[:-1]), on_sale, held, is_product)
        clusters = cells.groups.size // (cells.periods * cells.strata)
        steps = 10 * (np.diff(tally.offsets)[tests.terms].sum(axis=(1, 2)) + 5 * cells.strata) + clusters
        run, out, sizes = score.sized(int(steps.sum())), np.empty((len(rows), 3)), self.grid.size_groups
        in_parallel(
            lambda piece: run(entries, tests, sizes, clusters, cells.strata, out, *piece),
            weighted_ranges(steps),
            self.baskets.observer,
        )
        return out
