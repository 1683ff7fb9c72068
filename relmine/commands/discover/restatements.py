"""A finding is dropped if it only says again what another says better."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import combinations

import numpy as np

from relmine.arrays import Flags, Floats, Ints, distinct_rows
from relmine.baskets.conditions import Conditions
from relmine.infer.ranges import are_neighbours, parse_range, spanning
from relmine.mining.lattice import PAD
from relmine.significance.claims import LEAST_LIFT, Claims
from relmine.significance.verdict import SURE_Z, Judge, Verdicts

# Neighbouring bins have the same effect if their confidences are within this ratio.
_ALIKE = 1.5
_MOST_RIVALS = 6


def said_once(judge: Judge, findings: Verdicts) -> Verdicts:
    """Return the findings that each say something of their own."""
    conditions = judge.conditions
    # Three products are news only if each link is stronger with the third than without it.
    is_long = (conditions.products(findings.claims.items) != PAD).sum(axis=1) > 2
    findings = findings.where(~is_long | (findings.evidence.beyond_z >= SURE_Z))
    findings = _without_echoes(conditions, _without_mirrors(conditions, findings))
    for attribute in range(len(conditions.items.attributes)):
        findings = _with_merged_bins(judge, findings, attribute)
    return _without_aliases(conditions, findings)


def _without_mirrors(conditions: Conditions, findings: Verdicts) -> Verdicts:
    """Of the rules that one itemset gives, the most confident stays."""
    claims = findings.claims
    order = np.argsort(conditions.totals(claims.left), kind="stable")
    itemset = distinct_rows(np.sort(claims.items, axis=1))[1]
    return findings.where(np.sort(order[np.unique(itemset[order], return_index=True)[1]]))


def _without_echoes(conditions: Conditions, findings: Verdicts) -> Verdicts:
    """An echo fails once the baskets of the longer findings that contain it are set aside.

    Longer findings that differ only in an attribute's value share no baskets, so they are set aside together.
    """
    items = findings.claims.items
    sets = [tuple(sorted(set(row) - {PAD})) for row in items.tolist()]
    place_of = {own: place for place, own in enumerate(sets)}
    kinds = np.where(conditions.is_attribute(items), PAD - 1 - conditions.attribute(items), items).tolist()
    groups: dict[Hashable, int] = {}
    trials = [
        (place_of[part], longer, groups.setdefault((part, frozenset(kinds[longer])), len(groups)))
        for longer, own in enumerate(sets)
        for length in range(2, len(own))
        for part in combinations(own, length)
        if part in place_of
    ]
    kept = np.ones(len(sets), bool)
    if trials:
        shorter, longer, group = np.array(trials).T
        shares = _shares_within(conditions, findings.claims.where(shorter), items[longer])
        summed = [np.bincount(group, each)[group].astype(float) for each in shares]
        kept[shorter[~_stands_without(findings.where(shorter), *summed)]] = False
    return findings.where(kept)


def _without_aliases(conditions: Conditions, findings: Verdicts) -> Verdicts:
    """One group can go by several names, as `kids=3+` and `household_size=5+` do. The clearest finding stays."""
    claims = findings.claims
    products = np.sort(conditions.products(claims.items), axis=1).tolist()
    in_segment = np.flatnonzero(conditions.is_attribute(claims.left).any(axis=1))
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for place in in_segment[np.argsort(-findings.evidence.z[in_segment], kind="stable")].tolist():
        groups[tuple(products[place])].append(place)
    kept = np.ones(len(products), bool)
    queues = list(groups.values())
    for _ in range(_MOST_RIVALS):
        if trials := [(place, best) for best, *rest in queues for place in rest]:
            own, best = np.array(trials).T
            shares = _shares_within(conditions, claims.where(own), claims.items[best])
            kept[own[~_stands_without(findings.where(own), *shares)]] = False
        queues = [rest for queue in queues if (rest := [place for place in queue[1:] if kept[place]])]
    return findings.where(kept)


def _shares_within(conditions: Conditions, claims: Claims, aside: Ints) -> tuple[Floats, Floats]:
    """Return the share of each rule's baskets, and of those with its left side, that also meet the conditions `aside`."""
    left = np.hstack([claims.left, np.where(aside == claims.right, PAD, aside)])
    both = np.hstack([left, claims.right])
    return conditions.totals(both) / claims.baskets, conditions.totals(left) / conditions.totals(claims.left)


def _stands_without(findings: Verdicts, share_of_both: Floats, share_of_left: Floats) -> Flags:
    """Say whether each finding is still clear once these shares of its baskets are set aside."""
    evidence = findings.evidence
    remaining = np.maximum(1 - share_of_both, 1e-9)
    lift = evidence.raw_lift * remaining / np.maximum(1 - share_of_left, 1e-9)
    z = evidence.z * np.sqrt(remaining) * np.minimum(np.log(lift) / np.log(evidence.raw_lift), 1)
    return (lift >= LEAST_LIFT) & (z >= np.minimum(SURE_Z, 0.9 * evidence.z))


def _with_merged_bins(judge: Judge, findings: Verdicts, attribute: int) -> Verdicts:
    """Replace findings about neighbouring bins by one about their span, such as `age=25-44`, if that passes too."""
    conditions = judge.conditions
    claims = findings.claims
    places, columns = np.nonzero(conditions.attribute(claims.left) == attribute)
    items = claims.left[places, columns].tolist()
    name = judge.baskets.model.attributes[attribute].name
    values = [conditions.label(item)[len(name) + 1 :] for item in items]
    runs = _runs_of_bins(conditions, claims.where(places), items, values)
    if not runs:
        return findings
    merged = claims.where(places[[run[0] for run in runs]])
    for row, run in enumerate(runs):
        label = f"{name}={spanning(values[run[0]], values[run[-1]])}"
        merged.left[row, columns[run[0]]] = conditions.union([items[n] for n in run], label)
        merged.baskets[row] = claims.baskets[places[run]].sum()
    spans = judge.verdicts(merged)
    kept = np.ones(len(claims.left), bool)
    for run, passes in zip(runs, spans.is_finding, strict=True):
        kept[places[run]] = not passes
    return Verdicts.joined(findings.where(kept), spans.where(spans.is_finding))


def _runs_of_bins(
    conditions: Conditions, claims: Claims, items: list[int], values: list[str]
) -> list[list[int]]:
    """Return each run of rules that differ only in neighbouring bins, which are these items, and have like confidences."""
    ranged = {n: found for n, value in enumerate(values) if (found := parse_range(value))}
    if len(ranged) < 2:
        return []
    log_confidence = np.log(claims.baskets / conditions.totals(claims.left))
    runs: dict[Hashable, list[list[int]]] = defaultdict(list)
    for n in sorted(ranged, key=ranged.__getitem__):
        own = runs[frozenset(claims.left[n].tolist()) - {items[n], PAD}, int(claims.right[n, 0])]
        last = own[-1] if own else []
        if (
            last
            and are_neighbours(values[last[-1]], values[n])
            and np.ptp(log_confidence[[*last, n]]) <= np.log(_ALIKE)
        ):
            last.append(n)
        else:
            own.append([n])
    return [run for own in runs.values() for run in own if len(run) > 1]
