"""A sequel is a product that customers buy more after another product than they do before it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from relmine.arrays import Ints
from relmine.baskets.baskets import Baskets
from relmine.baskets.lines import remembered
from relmine.mining.hierarchy import Hierarchy
from relmine.mining.threads import in_parallel
from relmine.observer import Observer
from relmine.significance.sequels_evidence import Pair
from relmine.significance.sequels_fitting import Fitter
from relmine.significance.sequels_history import Histories, Reach, histories_of
from relmine.significance.sequels_screening import MOST_PRODUCTS, common_products, promising_pairs
from relmine.significance.verdict import FALSE_DISCOVERY_RATE, p_values, q_values

_WINDOWS = (30, 60, 90, 180, 365)
_GAPS_IN_WINDOW = 3
# The search ends when so many pairs in a row have stayed under this z.
_PATIENCE = 150
_HOPEFUL_Z = 4.0
_PAIRS_AT_ONCE = 16
# A sequel needs this z on the visits that stronger sequels leave.
_OWN_Z = 2.5


class Sequel(NamedTuple):
    """`count` visits with the antecedent were followed by the consequent, and `count_before` were preceded by it.

    That is on the very next visit if `is_next_visit`, and else on any within the window.
    """

    antecedent: int
    consequent: int
    is_next_visit: bool
    count: int  # type: ignore[assignment]
    count_before: int
    customers: int
    adjusted_lift: float
    median_days: float
    q_value: float


class Search(NamedTuple):
    """The sequels are best first. Of the `common` products, the pairs of the `examined` ones were looked at."""

    sequels: list[Sequel]
    common: int
    examined: Ints


def usual_window(histories: Histories) -> int:
    """Return a round number of days in which a returning customer makes a few visits."""
    gaps = histories.gaps
    needed = _GAPS_IN_WINDOW * np.median(gaps) if len(gaps) else 0
    return next((days for days in _WINDOWS if days >= needed), _WINDOWS[-1])


@remembered
def sequels_of(baskets: Baskets, within: int) -> Search:
    """Return the sequels of all products within so many days, such as the `usual_window`."""
    return search(histories_of(baskets), within, baskets.items.hierarchy, baskets.observer)


def search(histories: Histories, within: int, hierarchy: Hierarchy | None, observer: Observer) -> Search:
    """Test each promising pair on the next visit, which is sharp, and on the whole window, which is patient."""
    observer.stage("Look for what follows each product")
    common = common_products(histories)
    products = common[-MOST_PRODUCTS:]
    if len(products) < 2:
        return Search([], len(common), products)
    window = histories.reach(within)
    reaches = {True: window.nearest(), False: window}
    fitter = Fitter(histories)
    tests: list[tuple[int, int, bool, float]] = []
    for is_next, reach in observer.through("Test what follows each product", list(reaches.items())):
        pairs = promising_pairs(histories, products, reach)
        tests += [
            (first, second, is_next, z) for first, second, z in _tested(fitter, pairs, reach, hierarchy)
        ]
    z = np.array([test[-1] for test in tests])
    q_value = q_values(p_values(z), len(reaches) * len(products) * (len(products) - 1))

    passed: dict[tuple[int, int], list[Sequel]] = {}
    places = np.argsort(-z, kind="stable")[: (q_value <= FALSE_DISCOVERY_RATE).sum()]
    for place in observer.through("Measure the sequels", places.tolist()):
        first, second, is_next, _ = tests[place]
        figures = Pair(fitter, first, second, reaches[is_next]).figures()
        passed.setdefault((first, second), []).append(
            Sequel(first, second, is_next, *figures, float(q_value[place]))
        )
    # A pair that passes both tests is described by the one that accounts for more purchases.
    sequels = [max(both, key=lambda each: each.count - each.count_before) for both in passed.values()]
    sequels = _without_echoes(fitter, reaches, sequels)
    return Search(sorted(sequels, key=lambda each: each.q_value), len(common), products)


def _tested(
    fitter: Fitter, pairs: Ints, reach: Reach, hierarchy: Hierarchy | None
) -> Iterator[tuple[int, int, float]]:
    """Yield the pairs with their z, the most promising first, until a long run of them has shown nothing."""
    rows = pairs.tolist()
    if hierarchy:
        rows = [
            (first, second) for first, second in rows if not hierarchy.related(first, np.array([second]))[0]
        ]
    misses = 0
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        some = rows[start : start + _PAIRS_AT_ONCE]
        found = in_parallel(lambda pair: Pair(fitter, pair[0], pair[1], reach).evidence(), some)
        for (first, second), z in zip(some, found, strict=True):
            yield first, second, z
            misses = 0 if z >= _HOPEFUL_Z else misses + 1
            if misses == _PATIENCE:
                return


def _without_echoes(fitter: Fitter, reaches: dict[bool, Reach], sequels: list[Sequel]) -> list[Sequel]:
    """Drop each sequel that holds only because one of its products shares baskets with that of a stronger one."""
    kept: list[Sequel] = []
    for sequel in sequels:
        leaders = [each.antecedent for each in kept if each.consequent == sequel.consequent]
        followers = [each.consequent for each in kept if each.antecedent == sequel.antecedent]
        pair = Pair(fitter, sequel.antecedent, sequel.consequent, reaches[sequel.is_next_visit])
        if pair.z(leaders, followers) >= _OWN_Z:
            kept.append(sequel)
    return kept
