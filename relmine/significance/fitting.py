"""One model gives the odds that a basket holds a product: a factor for the basket, times a term for each level."""

import operator
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple, TypeVar

import numpy as np

from relmine.arrays import Flags, Floats, Ints, Singles, offsets_of
from relmine.baskets.baskets import Baskets
from relmine.baskets.visits import Ask
from relmine.mining.bitmap.visits import Visits
from relmine.mining.threads import even_ranges, in_parallel, weighted_ranges
from relmine.observer import Observer
from relmine.significance import kernels
from relmine.significance.context import (
    ATTRIBUTES,
    CALENDAR,
    FACTORS,
    GROUPS,
    SIZE_BANDS,
    STORE,
    STORE_FACTOR,
    Context,
)
from relmine.significance.kinds_of_stores import kinds_of_stores

_ROUNDS = 5
_ATTRIBUTE_ROUNDS = 2
_RIDGE = 1.0
_LARGEST_STEP = 1.5
_LEAST_PER_VALUE = 20
# A factor has terms for its largest levels, up to this many in all over the products.
_TERMS_PER_FACTOR = 4_000_000
# Beyond this many pairs of a basket and a product, what each level is expected to hold is summed over a sample.
SAMPLE_CELLS = 16_000_000
_SAMPLE_PER_LEVEL = 40
_BATCH_BASKETS = 1 << 17
_BATCHES_AT_ONCE = 4
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Expectation:
    """`row_of[level]` is a level's row of `terms`, or -1. The size bands also keep how often each product was `seen`."""

    context: Context
    base: Singles
    terms: Singles
    row_of: Ints
    kin: list[str]
    """This is the group of factors that each attribute is part of, such as the calendar for the weekday."""
    seen: Ints
    baskets: Floats
    sizes: Floats

    @property
    def groups(self) -> tuple[str, ...]:
        """These are the groups of factors that have any terms."""
        offsets = self.context.offsets
        fitted = [
            factor
            for factor in range(self.context.factor_count)
            if (self.row_of[offsets[factor] : offsets[factor + 1]] >= 0).any()
        ]
        own = {
            self.context.group_of(factor) if factor < len(FACTORS) else self.kin[factor - len(FACTORS)]
            for factor in fitted
        }
        return tuple(group for group in GROUPS if group in own)

    def chances(self, sizes: Ints, levels: Ints, groups: Collection[str]) -> Singles:
        """Return each basket's chance of holding each product, going by these groups of factors."""
        is_used = [self.context.group_of(factor) in groups for factor in range(levels.shape[1])]
        rows = _filled_up(self.row_of[levels[:, is_used]])
        chances = np.empty((len(sizes), len(self.base)), np.float32)
        kernels.fill_chances(self.base, self.terms, rows, sizes, np.empty(len(sizes), np.float32), chances)
        return chances


class _Survey(NamedTuple):
    """This is how often each level holds each product, with a weighted sample of baskets."""

    seen: Ints
    rows: Ints
    sizes: Ints
    weights: Singles

    def plus(self, other: "_Survey") -> "_Survey":
        return _Survey(self.seen + other.seen, *map(np.concatenate, zip(self[1:], other[1:], strict=True)))


def fit(baskets: Baskets, context: Context, ask: Ask) -> Expectation:
    """Fit the terms by Newton's steps with a ridge, one factor at a time. The attributes get what the others leave."""
    counts, totals = ask(partial(_count_levels, context), operator.add)
    row_of, factor_of_row = _levels_with_terms(context, counts)
    counts = counts[row_of[:-1] >= 0]
    totals = totals[row_of[:-1] >= 0]
    is_band = factor_of_row == 0
    share = SAMPLE_CELLS / len(context.products) / totals[is_band].sum()
    survey = ask(
        partial(_survey, context, row_of, share, np.append(_SAMPLE_PER_LEVEL / counts, 0)), _Survey.plus
    )
    kin = [
        _kin(each.source is None, survey, len(FACTORS) + n) for n, each in enumerate(baskets.model.attributes)
    ]
    shares = np.minimum(survey.seen[is_band].sum(axis=0) / counts[is_band].sum(), 1 - 1e-4)
    fitter = _Fitter(
        (shares / (1 - shares)).astype(np.float32), survey, totals, factor_of_row == STORE_FACTOR
    )
    fitter.fit(list(range(len(FACTORS))), _ROUNDS, baskets.observer)
    fitter.fit(
        [len(FACTORS) + n for n, group in enumerate(kin) if group == ATTRIBUTES],
        _ATTRIBUTE_ROUNDS,
        Observer(),
    )
    bands = survey.seen[is_band], counts[is_band], totals[is_band]
    return Expectation(context, fitter.base, fitter.terms, row_of, kin, *bands)


class _Fitter:
    def __init__(self, base: Singles, survey: _Survey, totals: Floats, is_store: Flags) -> None:
        self.base = base
        self.terms = np.ones((len(survey.seen) + 1, len(base)), np.float32)
        self._survey = survey
        self._totals = totals
        self._scales = np.empty(len(survey.sizes), np.float32)
        self._fitted: list[int] = []
        kinds = kinds_of_stores(survey.seen[is_store], totals[is_store])
        self._kinds = np.zeros((len(kinds), len(is_store)), np.float32)
        self._kinds[:, is_store] = kinds
        # The ridge pulls a store's terms towards those of its kind, and all others towards none.
        self._log_terms_of_kinds = np.zeros((len(kinds), len(base)), np.float32)

    def fit(self, factors: list[int], rounds: int, observer: Observer) -> None:
        """Fit these factors on top of those that have been fitted."""
        factors = [factor for factor in factors if (self._survey.rows[:, factor] >= 0).any()]
        self._fitted += factors
        rows = _filled_up(self._survey.rows[:, self._fitted])
        orders = {factor: np.argsort(self._survey.rows[:, factor], kind="stable") for factor in factors}
        for done in range(rounds if factors else 0):
            observer.advance(done / rounds)
            self._balance(rows)
            for factor in factors:
                self._step(rows, self._fitted.index(factor), orders[factor])

    def _balance(self, rows: Ints) -> None:
        def balance(piece: tuple[int, int]) -> None:
            some = slice(*piece)
            scratch = np.empty((1, len(self.base)), np.float32)
            kernels.fill_chances(
                self.base, self.terms, rows[some], self._survey.sizes[some], self._scales[some], scratch
            )

        in_parallel(balance, even_ranges(0, len(rows), len(rows) * len(self.base)))

    def _step(self, rows: Ints, factor: int, order: Ints) -> None:
        survey = self._survey
        order = order[rows[order, factor] >= 0]
        own = rows[order, factor]
        levels = slice(own[0], own[-1] + 1)
        bounds = offsets_of(np.bincount(own - levels.start))
        sums = np.zeros((levels.stop, 2, len(self.base)), np.float32)

        def expect(piece: tuple[int, int]) -> None:
            chosen = order[bounds[piece[0]] : bounds[piece[1]]]
            odds = np.empty_like(self.base)
            kernels.expect_by_level(
                self.base, self.terms, rows, self._scales, survey.weights, chosen, factor, odds, sums
            )

        in_parallel(expect, weighted_ranges(np.diff(bounds) * len(self.base)))
        # A level's sample stands for exactly as many purchases as the level has.
        sampled = np.bincount(own - levels.start, (survey.weights * survey.sizes)[order])
        has_sample = sampled[:, None] > 0
        scale = (self._totals[levels] / np.maximum(sampled, 1)).astype(np.float32)[:, None]
        surplus = (survey.seen[levels].astype(np.float32) - scale * sums[levels, 0]) * has_sample
        spread = scale * sums[levels, 1]
        logarithms = np.log(self.terms[levels])
        shared: Singles | float = 0.0
        if (kinds := self._kinds[:, levels]).any():
            logarithms -= kinds.T @ self._log_terms_of_kinds
            # What a store's own term will take up is no evidence about its kind.
            say = _RIDGE / (spread + _RIDGE)
            step = _newton(
                kinds @ (say * (surplus + spread * logarithms)),
                kinds @ (say * spread),
                self._log_terms_of_kinds,
            )
            self._log_terms_of_kinds += step
            shared = kinds.T @ step
            surplus -= spread * shared
        self.terms[levels] *= np.exp(shared + _newton(surplus, spread, logarithms) * has_sample)


def _filled_up(rows: Ints) -> Ints:
    """Return the baskets' rows of terms with as many more columns of -1 as the kernels need."""
    groups = max(1, -(-rows.shape[1] // kernels.LEVELS_AT_ONCE))
    filled = np.full((len(rows), groups * kernels.LEVELS_AT_ONCE), -1, np.int32)
    filled[:, : rows.shape[1]] = rows
    return filled


def _newton(surplus: Singles | Floats, spread: Singles | Floats, logarithms: Singles) -> Singles:
    return np.clip((surplus - _RIDGE * logarithms) / (spread + _RIDGE), -_LARGEST_STEP, _LARGEST_STEP)


def _count_levels(context: Context, visits: Visits) -> Floats:
    """Return the number of baskets of each level, and the sum of their sizes."""

    def of_batch(batch: Visits) -> Floats:
        sums = np.zeros((2, context.offsets[-1] + 1))
        sizes, levels = context.describe(batch)
        for total, weights in zip(sums, ((sizes > 0).astype(float), sizes.astype(float)), strict=True):
            for column in levels.T:
                found = np.bincount(column + 1, weights)
                total[: len(found)] += found
        return sums[:, 1:]

    return _over_batches(visits, of_batch, operator.add)


def _over_batches(
    visits: Visits, work: Callable[[Visits], Answer], plus: Callable[[Answer, Answer], Answer]
) -> Answer:
    """Add up the answers for batches of the visits, in order. Taking a few at a time bounds the memory."""
    starts = range(0, max(len(visits.starts), 1), _BATCH_BASKETS)
    batches = [visits.where(slice(start, start + _BATCH_BASKETS)) for start in starts]
    rounds = (batches[first : first + _BATCHES_AT_ONCE] for first in range(0, len(batches), _BATCHES_AT_ONCE))
    return reduce(plus, (answer for some in rounds for answer in in_parallel(work, some)))


def _levels_with_terms(context: Context, counts: Floats) -> tuple[Ints, Ints]:
    """Return each level's row of terms, with a last entry for no level, and each row's factor."""
    has_term = np.zeros(len(counts), bool)
    fewest = [least for _, least in FACTORS.values()]
    most = max(_TERMS_PER_FACTOR // len(context.products), SIZE_BANDS)
    for factor in range(context.factor_count):
        start, stop = context.offsets[factor : factor + 2]
        largest = start + np.argsort(-counts[start:stop], kind="stable")[:most]
        largest = largest[counts[largest] >= (fewest[factor] if factor < len(fewest) else _LEAST_PER_VALUE)]
        # A level that every basket has says nothing.
        has_term[largest] = factor == 0 or counts[largest] < counts[:SIZE_BANDS].sum()
    row_of = np.append(np.where(has_term, np.cumsum(has_term) - 1, -1), -1).astype(np.int32)
    return row_of, np.searchsorted(context.offsets, np.flatnonzero(has_term), "right") - 1


def _survey(context: Context, row_of: Ints, share: float, least_shares: Floats, visits: Visits) -> _Survey:
    """A basket's chance of being sampled is `share` times its size, or the least share of its smallest level."""

    def of_batch(batch: Visits) -> _Survey:
        seen = np.zeros((len(least_shares) - 1, len(context.products)), np.int32)
        sizes, levels = context.describe(batch)
        rows = row_of[levels]
        kernels.count_by_level(*batch[:3], context.column_of, rows, seen)
        chance = np.minimum(np.maximum(share * sizes, least_shares[rows].max(axis=1)), 1)
        chosen = (sizes > 0) & (batch.draw < chance)
        return _Survey(seen, rows[chosen], sizes[chosen], (1 / chance[chosen]).astype(np.float32))

    return _over_batches(visits, of_batch, _Survey.plus)


def _kin(is_calendar: bool, survey: _Survey, factor: int) -> str:
    """An attribute is the store's if knowing the store removes nine tenths of the errors in guessing it."""
    if is_calendar:
        return CALENDAR
    pairs = survey.rows[:, [STORE_FACTOR, factor]].astype(np.int64)
    stores, values = pairs[(pairs >= 0).all(axis=1)].T
    cells, counts = np.unique(stores << 32 | values, return_counts=True)
    commonest = np.zeros(len(survey.seen), np.int64)
    np.maximum.at(commonest, cells >> 32, counts)
    errors = len(values) - np.bincount(values).max(initial=0)
    return STORE if len(values) - commonest.sum() < errors / 10 else ATTRIBUTES
