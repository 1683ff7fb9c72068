"""The arithmetic of the test of one condition x against a consequent y. docs/discover.md explains it."""

from typing import NamedTuple

import numpy as np

from relmine.arrays import Flags, Floats, Ints
from relmine.mining.jit import Loop
from relmine.significance.sizes import ROUNDS, SizeGroups

ALL, X, Y, BOTH = range(4)


class Entries(NamedTuple):
    """A tally whose cells are taken apart."""

    offsets: Ints
    cluster: Ints
    period: Ints
    stratum: Ints
    baskets: Ints


class Tests(NamedTuple):
    terms: Ints
    """The itemsets whose baskets are ALL, X, Y and BOTH; in a second layer, those that are set aside from them."""
    on_sale: Ints
    """A bit for each period that counts."""
    held: Ints
    """How many products the other conditions take up."""
    is_product: Flags


@Loop
def score(
    entries: Entries,
    tests: Tests,
    sizes: SizeGroups,
    clusters: int,
    strata: int,
    out: Floats,
    start: int,
    stop: int,
) -> None:
    """Writes each test's z, its baskets with both x and y, and how many of those are extra.

    It is fastest where tests with the same ALL follow each other.
    """
    offsets, cluster, period, stratum, baskets = entries
    plain, weighted, anonymous = np.zeros((4, strata)), np.zeros((4, strata)), np.zeros((4, strata))
    factor, weight, residual = np.zeros((4, strata)), np.zeros(clusters), np.zeros(clusters)
    layers = tests.terms.shape[1]
    for test in range(start, stop):
        terms, on_sale = tests.terms[test], tests.on_sale[test]
        is_new = test == start or on_sale != tests.on_sale[test - 1]
        for layer in range(layers):
            is_new = is_new or terms[layer, ALL] != tests.terms[test - 1, layer, ALL]
        if is_new:
            weight[:] = 0
            for layer in range(layers):
                for at in range(offsets[terms[layer, ALL]], offsets[terms[layer, ALL] + 1]):
                    weight[cluster[at]] += (1 - 2 * layer) * baskets[at] * (on_sale >> period[at] & 1)
            for own in range(clusters):
                weight[own] = 1 / np.sqrt(weight[own]) if own and weight[own] > 1 else 1.0

        for part in range(ALL if is_new else X, 4):
            plain[part], weighted[part], anonymous[part] = 0, 0, 0
            for layer in range(layers):
                for at in range(offsets[terms[layer, part]], offsets[terms[layer, part] + 1]):
                    count = (1 - 2 * layer) * baskets[at] * (on_sale >> period[at] & 1)
                    plain[part, stratum[at]] += count
                    weighted[part, stratum[at]] += count * weight[cluster[at]]
                    if cluster[at] == 0:
                        anonymous[part, stratum[at]] += count

        both = extra = excess = variance = by_chance = 0.0
        for s in range(strata):
            size = s % len(sizes.mean)
            factor[:, s] = 0
            if plain[ALL, s] < 1 or (tests.is_product[test] and sizes.largest[size] < tests.held[test] + 2):
                continue
            # Fixing a basket's size makes any two products compete for its places.
            rivalry, crowding, places = 0.0, 1.0, sizes.mean[size] - tests.held[test]
            spread = sizes.spread[size] * places / max(sizes.mean[size], 1.0)
            if tests.is_product[test] and spread > sizes.variance[size]:
                rivalry = (1 - sizes.variance[size] / spread) / spread
            n, x, y, xy = (
                plain[ALL, s],
                plain[X, s] / plain[ALL, s],
                plain[Y, s] / plain[ALL, s],
                plain[BOTH, s],
            )
            # Bundles crowd the other products out of some baskets, and so into the same ones.
            if tests.is_product[test] and places >= 2:
                others = min(
                    max(sizes.bundles[size] * places / sizes.mean[size] - xy / n, 0.0), 0.95 * (places // 2)
                )
                free, unevenness = places - 2 * others, 4 * others * (1 - others / (places // 2))
                crowding = max(1.0, (1 - 1 / free + unevenness / free**2) / (1 - 1 / places))
            meeting, bundled = crowding * (1 - min(0.5, (1 - x) * (1 - y) * rivalry)), 0.0
            # A pair that fills the smallest baskets would hide in its own shares there.
            for _ in range(ROUNDS if tests.is_product[test] and places < 3.5 and xy > n / 4 else 0):
                bundled = max(xy / n - meeting * (x - bundled) * (y - bundled), 0.0)
            both += xy
            extra += n * bundled if bundled else xy - n * x * y * meeting
            n, x, y = weighted[ALL, s], weighted[X, s] / weighted[ALL, s], weighted[Y, s] / weighted[ALL, s]
            excess += weighted[BOTH, s] - n * x * y * crowding * (1 - min(0.5, (1 - x) * (1 - y) * rivalry))
            by_chance += n * n / plain[ALL, s] * x * (1 - x) * y * (1 - y)
            factor[ALL, s], factor[X, s], factor[Y, s], factor[BOTH, s] = x * y, -y, -x, 1
            xy = anonymous[BOTH, s]
            x_only, y_only = anonymous[X, s] - xy, anonymous[Y, s] - xy
            variance += (
                xy * ((1 - x) * (1 - y)) ** 2 + x_only * ((1 - x) * y) ** 2 + y_only * (x * (1 - y)) ** 2
            )
            variance += (anonymous[ALL, s] - xy - x_only - y_only) * (x * y) ** 2

        if clusters > 1:
            residual[:] = 0
            for part in range(4):
                for layer in range(layers):
                    for at in range(offsets[terms[layer, part]], offsets[terms[layer, part] + 1]):
                        count = (1 - 2 * layer) * baskets[at] * (on_sale >> period[at] & 1)
                        residual[cluster[at]] += count * factor[part, stratum[at]]
            for own in range(1, clusters):
                variance += (residual[own] * weight[own]) ** 2
        by_plain_chance = plain[X].sum() * plain[Y].sum() / max(plain[ALL].sum(), 1.0)
        # That no basket is empty keeps a bare pair apart, so it need only reach chance.
        meets_rarely = plain[BOTH].sum() < by_plain_chance * (1.2 if tests.held[test] else 1.0)
        if sizes.is_rough and tests.is_product[test] and meets_rarely:
            excess, extra = min(excess, 0.0), min(extra, 0.0)
        # A few customers who all happen to agree would otherwise look certain.
        variance = max(variance, by_chance)
        out[test, 0] = excess / np.sqrt(variance) if variance > 1e-9 else 0.0
        out[test, 1], out[test, 2] = both, extra
