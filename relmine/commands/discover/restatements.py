"""Dropping findings that only say again what another says better."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import combinations

import numpy as np

from relmine.arrays import Flags, Ints, distinct_rows
from relmine.infer.ranges import are_neighbours, parse_range, spanning
from relmine.mining.lattice import PAD
from relmine.significance.testing import Claims, Evidence, Tester
from relmine.significance.verdict import STANDS, Findings, evidence_of

# Neighbouring bins have the same effect if their confidences are within this ratio.
_ALIKE = 1.5
_MOST_RIVALS = 6


def merge_bins(tester: Tester, findings: Findings) -> Findings:
    for attribute in range(len(tester.baskets.items.attributes)):
        findings = _merge_bins_of(tester, findings, attribute)
    return findings


def without_echoes(tester: Tester, findings: Findings) -> Findings:
    """An echo fails once the baskets of a more specific finding with its consequent are set aside."""
    claims, conditions = findings.claims, tester.conditions
    kept, lengths = np.ones(len(claims.left), bool), (claims.items != PAD).sum(axis=1)
    # `age=25-34` is part of what `age=25-44` says.
    merged = {
        n: conditions.members(n) for n in np.unique(claims.left).tolist() if len(conditions.members(n)) > 1
    }
    sets = [tuple(sorted(set(row) - {PAD})) for row in claims.items.tolist()]
    for length in range(lengths.max(initial=0) - 1, 1, -1):
        shorter = defaultdict(list)
        for index in np.flatnonzero(lengths == length).tolist():
            shorter[sets[index]].append(index)
        rivals = defaultdict(list)
        for longer in sorted(
            np.flatnonzero(kept & (lengths > length)).tolist(), key=(-findings.extra_baskets).__getitem__
        ):
            for items in {sets[longer], *_narrowed(sets[longer], merged)}:
                for index in (n for part in combinations(items, length) for n in shorter.get(part, ())):
                    rivals[index].append(longer)
        pairs = [(index, longer) for index, own in rivals.items() for longer in own[:_MOST_RIVALS]]
        if pairs:
            own, longer = np.array(pairs).T
            aside = np.where(claims.items[longer] == claims.right[own], PAD, claims.items[longer])
            kept[own[~_stands(tester, claims.where(own), aside)]] = False
    return findings.where(kept)


def without_aliases(tester: Tester, findings: Findings) -> Findings:
    """One group can go by several names, as `kids=3+` and `household_size=5+` do; the strongest stays."""
    conditions = tester.conditions
    for shared in (conditions.products, conditions.segment):
        findings = _without_aliases(tester, findings, shared)
    return findings


def without_mirrors(tester: Tester, findings: Findings) -> Findings:
    """Of the rules that one itemset gives, the most confident stays."""
    claims = findings.claims
    order = np.argsort(tester.conditions.totals(claims.left), kind="stable")
    itemset = distinct_rows(np.sort(claims.items, axis=1))[1]
    return findings.where(np.sort(order[np.unique(itemset[order], return_index=True)[1]]))


def _narrowed(items: tuple[int, ...], merged: dict[int, tuple[int, ...]]) -> list[tuple[int, ...]]:
    return [tuple(sorted({*items, value} - {union})) for union in items for value in merged.get(union, ())]


def _without_aliases(tester: Tester, findings: Findings, shared: Callable[[Ints], Ints]) -> Findings:
    claims = findings.claims
    kept = np.ones(len(claims.left), bool)
    groups: dict[Hashable, list[int]] = defaultdict(list)
    keys, lefts = (
        np.hstack([np.sort(shared(claims.left), axis=1), claims.right]).tolist(),
        claims.left.tolist(),
    )
    in_segment = tester.conditions.is_attribute(claims.left).any(axis=1)
    for index in sorted(np.flatnonzero(in_segment).tolist(), key=(-findings.interest).__getitem__):
        groups[tuple(keys[index])].append(index)
    queues = list(groups.values())
    for _ in range(_MOST_RIVALS):
        pairs = [
            (n, best) for best, *rest in queues for n in rest if not set(lefts[best]) - {PAD} <= set(lefts[n])
        ]
        if pairs:
            own, best = np.array(pairs).T
            kept[own[~_stands(tester, claims.where(own), claims.left[best])]] = False
        queues = [rest for queue in queues if (rest := [n for n in queue[1:] if kept[n]])]
    return findings.where(kept)


def _stands(tester: Tester, claims: Claims, aside: Ints) -> Flags:
    return tester.weakest(claims, tester.grid.cells(by_customer=True), STANDS, aside).reaches(STANDS)


def _merge_bins_of(tester: Tester, findings: Findings, attribute: int) -> Findings:
    conditions, claims = tester.conditions, findings.claims
    places, columns = np.nonzero(conditions.attribute(claims.left) == attribute)
    items = claims.left[places, columns].tolist()
    name = tester.baskets.model.attributes[attribute].name
    values = [conditions.label(item)[len(name) + 1 :] for item in items]
    ranged = {n: found for n, value in enumerate(values) if (found := parse_range(value))}
    if len(ranged) < 2:
        return findings
    confidence = claims.baskets[places] / conditions.totals(claims.left[places])
    runs: dict[Hashable, list[list[int]]] = defaultdict(list)
    for n in sorted(ranged, key=ranged.__getitem__):
        own = runs[
            frozenset(claims.left[places[n]].tolist()) - {items[n], PAD}, int(claims.right[places[n], 0])
        ]
        run = own[-1] if own else []
        if (
            run
            and are_neighbours(values[run[-1]], values[n])
            and np.ptp(np.log(confidence[[*run, n]])) <= np.log(_ALIKE)
        ):
            run.append(n)
        else:
            own.append([n])
    long = [run for own in runs.values() for run in own if len(run) > 1]
    if not long:
        return findings
    firsts = [run[0] for run in long]
    merged = claims.where(places[firsts])
    for row, run in enumerate(long):
        label = f"{name}={spanning(values[run[0]], values[run[-1]])}"
        merged.left[row, columns[run[0]]] = conditions.union([items[n] for n in run], label)
        merged.baskets[row] = claims.baskets[places[run]].sum()
    q_value = np.array([findings.q_value[places[run]].max() for run in long])
    evidence = evidence_of(tester, merged)
    stands = evidence.reaches(STANDS)
    kept = np.ones(len(claims.left), bool)
    kept[places[[n for run, replaces in zip(long, stands, strict=True) if replaces for n in run]]] = False
    old, new = findings.where(kept), Findings(merged, evidence, q_value).where(stands)
    return Findings(
        Claims(*map(np.concatenate, zip(old.claims, new.claims, strict=True))),
        Evidence(*map(np.concatenate, zip(old.evidence, new.evidence, strict=True))),
        np.concatenate([old.q_value, new.q_value]),
    )
