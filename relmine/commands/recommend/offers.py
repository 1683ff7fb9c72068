"""A recommender knows the rules by their left side, and what each customer has bought."""

from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from relmine.arrays import Floats, Ints, distinct_rows, offsets_of
from relmine.baskets.baskets import Baskets
from relmine.baskets.conditions import Conditions
from relmine.mining.jit import Loop
from relmine.mining.lattice import PAD
from relmine.significance.claims import LEAST_BASKETS, Claims
from relmine.significance.screening import affordable_floor, itemsets_of

# So many baskets are added to every left side, so that two out of two is no certainty.
DOUBT = 20
_MOST_PAIRS = 8_000_000


class Offers(NamedTuple):
    """Left side n offers the items `offsets[n]:offsets[n + 1]`. Side 0 is empty, and offers best sellers first."""

    offsets: Ints
    item: Ints
    baskets: Ints
    left_count: Ints


class History(NamedTuple):
    """Customer c bought the items `offsets[c]:offsets[c + 1]`. Customer 0 is a stranger."""

    offsets: Ints
    item: Ints
    baskets: Ints
    visits: Ints


def learn_offers(baskets: Baskets) -> tuple[Offers, list[tuple[int, ...]]]:
    """Return the offers, and the items of each left side. Side n + 1 is item n alone."""
    counts = baskets.items.counts
    size = len(baskets.items)
    floor = affordable_floor(baskets, baskets.search().lattice(1, 1), 2, 1, _MOST_PAIRS)
    lattice = baskets.search().lattice(floor, 2, wanted=baskets.items.is_product)
    pairs = lattice.level(2)
    first = lattice.item[lattice.parent[pairs]]
    second = lattice.item[pairs]
    both = lattice.count[pairs]
    sellers = np.flatnonzero(baskets.items.is_product)[::-1]
    special = _segment_rules(baskets)
    segments, segment = distinct_rows(np.sort(special.left, axis=1))
    side = np.concatenate([np.zeros(len(sellers), np.int32), first + 1, second + 1, segment + size + 1])
    order = np.argsort(side, kind="stable")
    offers = Offers(
        offsets_of(np.bincount(side, minlength=1 + size + len(segments))),
        np.concatenate([sellers, second, first, special.right[:, 0]])[order].astype(np.int32),
        np.concatenate([counts[sellers], both, both, special.baskets])[order].astype(np.int32),
        np.concatenate([[baskets.total], counts, Conditions(baskets).totals(segments)]),
    )
    singles = [(item,) if baskets.items.is_product[item] else (PAD,) for item in range(size)]
    return offers, [(), *singles, *(tuple(n for n in row if n != PAD) for row in segments.tolist())]


def learn_history(baskets: Baskets, is_wanted: bool) -> tuple[History, dict[str, int]]:
    """Return what each customer has bought, and each customer's number by key."""
    if not (is_wanted and baskets.model.customer):
        return History(
            np.zeros(2, np.int64), np.empty(0, np.int32), np.empty(0, np.int32), np.zeros(1, np.int64)
        ), {}
    items = np.flatnonzero(baskets.items.is_product)
    profile = baskets.rows
    query = sa.select(profile.c.buyer, profile.c.customer, sa.func.count()).where(profile.c.buyer > 0)
    listed = baskets.database.rows(query.group_by(profile.c.buyer, profile.c.customer), "List the customers")
    visits = np.zeros(len(listed) + 1, np.int64)
    visits[[number for number, _, _ in listed]] = [count for _, _, count in listed]
    tally = baskets.count(items[:, None], by=baskets.groups(sa.func.nullif(profile.c.buyer, 0), len(visits)))
    order = np.argsort(tally.group, kind="stable")
    history = History(
        offsets_of(np.bincount(tally.group, minlength=len(visits))),
        items[tally.itemset][order].astype(np.int32),
        tally.baskets[order].astype(np.int32),
        visits,
    )
    return history, {str(key): number for number, key, _ in listed}


def trust_in_rules(history: History, popularity: Floats) -> float:
    """Return how many of a customer's own baskets the rules are worth: few where customers keep to their habits."""
    bought = history.baskets.astype(float)
    chances = bought * (np.repeat(history.visits, np.diff(history.offsets)) - 1)
    by_chance = chances @ popularity[history.item]
    habit = (bought @ (bought - 1) - by_chance) / max(chances.sum() - by_chance, 1)
    # This is the beta-binomial prior's weight, doubled since rules know more than popularity does.
    return float(2 / np.clip(habit, 1e-3, 1))


def _segment_rules(baskets: Baskets) -> Claims:
    """Return the rules of a segment and at most one product that clearly beat the same rule without the segment."""
    if not len(baskets.items.attributes):
        return Claims(np.empty((0, 1), np.int32), np.empty((0, 1), np.int32), np.empty(0, np.int64))
    search = baskets.search()
    floor = LEAST_BASKETS
    lattice = search.lattice(floor, 1)
    parts = []
    for depth in (2, 3):
        floor = affordable_floor(baskets, lattice, depth, floor)
        lattice = search.lattice(floor, depth)
        rows, counts = itemsets_of(lattice, depth)
        is_product = baskets.items.is_product[rows]
        for column in range(depth):
            own = is_product[:, column] & ~is_product.all(axis=1)
            parts.append(
                Claims(np.delete(rows[own], column, axis=1), rows[own, column : column + 1], counts[own])
            )
    claims = Claims.joined(parts)
    conditions = Conditions(baskets, lattice)
    general = conditions.products(claims.left)
    share = conditions.totals(np.hstack([general, claims.right])) / conditions.totals(general)
    expected = conditions.totals(claims.left) * share
    return claims.where(claims.baskets > expected + 4 * np.sqrt(expected * (1 - share)))


class Queries(NamedTuple):
    """Query q meets the left sides `sides[offsets[q]:offsets[q + 1]]`; its products are among them."""

    offsets: Ints
    sides: Ints
    customer: Ints


@Loop
def best_offers(
    offers: Offers,
    history: History,
    queries: Queries,
    popularity: Floats,
    trust: float,
    out: Floats,
    start: int,
    stop: int,
) -> None:
    """Fill `out[q]` with (item, score, side, rule's baskets, customer's baskets), best first; unused rows stay.

    `trust` is how many of the customer's own baskets the rules are worth.
    """
    size, top = len(popularity), out.shape[1]
    best, side_of, both = np.zeros(size), np.zeros(size, np.int64), np.zeros(size, np.int64)
    own, seen, touched = np.zeros(size, np.int64), np.full(size, -1), np.empty(size, np.int64)
    for query in range(start, stop):
        sides, customer = (
            queries.sides[queries.offsets[query] : queries.offsets[query + 1]],
            queries.customer[query],
        )
        count = 0
        for side in sides:
            first, last = offers.offsets[side], offers.offsets[side + 1]
            for at in range(first, last if side else min(last, top + len(sides))):
                item, score = offers.item[at], offers.baskets[at] / (offers.left_count[side] + DOUBT)
                if seen[item] != query:
                    seen[item], best[item], side_of[item], own[item], touched[count] = (
                        query,
                        popularity[item],
                        0,
                        0,
                        item,
                    )
                    count += 1
                if score > best[item]:
                    best[item], side_of[item], both[item] = score, side, offers.baskets[at]
        for at in range(history.offsets[customer], history.offsets[customer + 1]):
            item = history.item[at]
            if seen[item] != query:
                seen[item], best[item], side_of[item], touched[count] = query, popularity[item], 0, item
                count += 1
            own[item] = history.baskets[at]
        for side in sides:
            if 0 < side <= size:
                seen[side - 1] = -1
        for item in touched[:count]:
            score = (own[item] + trust * best[item]) / (history.visits[customer] + trust)
            # Of equal scores, the better seller comes first.
            if seen[item] == query and (score, item) > (out[query, top - 1, 1], out[query, top - 1, 0]):
                place = top - 1
                while place and (score, item) > (out[query, place - 1, 1], out[query, place - 1, 0]):
                    out[query, place] = out[query, place - 1]
                    place -= 1
                row = out[query, place]
                row[0], row[1], row[2], row[3], row[4] = item, score, side_of[item], both[item], own[item]
