"""What the report says about baskets and customers, as plain data."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from relmine.arrays import table_of
from relmine.baskets.baskets import Baskets
from relmine.baskets.proof import Proof, around_sides
from relmine.commands.cluster import ClusterOptions
from relmine.commands.cluster.computation import grouped
from relmine.commands.cluster.profiles import profiles
from relmine.commands.cluster.text import verdict
from relmine.commands.correlate import correlation
from relmine.commands.discover.computation import Discovery
from relmine.commands.explain.breakdown import by_attribute
from relmine.commands.inspect.computation import sizes_of
from relmine.errors import InputError
from relmine.features.built import Wanted, built_features
from relmine.infer.ranges import in_order
from relmine.mining.lattice import PAD
from relmine.output.sql import pretty_sql
from relmine.output.text import name_list
from relmine.significance import describing
from relmine.significance.claims import Claims
from relmine.significance.verdict import Verdicts

_MOST_FINDINGS, _COMMON_PAIRS = 2500, 250
_HEAT_ATTRIBUTES, _HEAT_RULES, _HEAT_VALUES, _HEAT_BASKETS = 3, 7, 12, 30
_HEAT_FINDINGS = 200
_FEWEST_CUSTOMERS = 30


def content(found: Discovery) -> dict[str, Any]:
    baskets = found.judge.baskets
    baskets.observer.stage("Gather the report")
    return {
        "sizes": sizes_of(baskets),
        "summary": baskets.model.summary(),
        "heat_maps": _heat_maps(found),
        **_rule_list(found),
        **_customers(baskets),
    }


def _rule_list(found: Discovery) -> dict[str, Any]:
    """The findings and, to show what the test sets aside, the commonest pairs that are not among them."""
    judge = found.judge
    conditions = judge.conditions
    baskets = judge.baskets
    places = np.array([line.finding for line in found.lines[:_MOST_FINDINGS]], int)
    listed = Verdicts.joined(found.findings.where(places), _common_pairs(found))
    claims = listed.claims
    counts = describing.contingency(conditions, claims)
    columns = describing.rule_columns(conditions, claims) | {
        "left_count": counts.left.astype(int),
        "right_count": counts.right.astype(int),
        **describing.customers(conditions, claims),
        "adjusted_lift": listed.evidence.lift,
        "is_finding": listed.is_finding,
        "is_same_customers": listed.is_same_customers,
    }
    used = np.setdiff1d(claims.items, [PAD])
    proof = Proof(baskets, np.setdiff1d(conditions.attribute(used), [PAD]).tolist())
    marks = {conditions.label(n): proof.mark(conditions.members(n)) for n in used.tolist()}
    return {
        "rules": table_of(columns).to_pylist(),
        "sql": around_sides(pretty_sql(proof.template, proof.dialect)),
        "marks": marks,
        "unlisted": len(found.lines) - len(places),
    }


def _common_pairs(found: Discovery) -> Verdicts:
    judge = found.judge
    popular = np.flatnonzero(judge.baskets.items.is_product)[-60:].astype(np.int32)
    pairs = popular[np.column_stack(np.triu_indices(len(popular), 1))]
    counts = judge.conditions.totals(pairs)
    chosen = np.argsort(-counts, kind="stable")[: min(2 * _COMMON_PAIRS, np.count_nonzero(counts))]
    verdicts = judge.verdicts(Claims(pairs[chosen, :1], pairs[chosen, 1:], counts[chosen]))
    return verdicts.where(np.flatnonzero(~verdicts.is_finding)[:_COMMON_PAIRS])


def _heat_maps(found: Discovery) -> dict[str, list[dict[str, Any]]]:
    """For the attributes with most findings: those findings, and the best of the others, in each of its groups."""
    conditions = found.judge.conditions
    model = conditions.baskets.model
    shown = [line.finding for line in found.lines[:_HEAT_FINDINGS]]
    claims = found.findings.claims.where(np.array(shown, int))
    attributes = conditions.attribute(claims.left)
    ranked = Counter(attributes[attributes != PAD].tolist()).most_common(_HEAT_ATTRIBUTES)
    maps, segments = (
        {},
        {conditions.label(int(item)) for item in np.flatnonzero(conditions.items.attribute_of != PAD)},
    )
    for attribute in [index for index, _ in ranked] or range(min(1, len(model.attributes))):
        own, plain = (
            np.flatnonzero((attributes == attribute).any(axis=1)),
            np.flatnonzero((attributes == PAD).all(axis=1)),
        )
        rows: dict[str, list[dict[str, Any]]] = {}
        for place in [*own[: _HEAT_RULES - 2], *plain][:_HEAT_RULES]:
            others = conditions.labels(claims.left[place][attributes[place] != attribute].tolist())
            others = [text.replace("=", ": ", 1) if text in segments else text for text in others]
            name = f"{' + '.join(others) or 'Any basket'} → {name_list(conditions.labels(claims.right[place].tolist()))}"
            rows[name] = by_attribute(conditions, claims.where(np.array([place])), attribute)
        if cells := _cells(rows, model.attributes[attribute].natural_order):
            maps[model.attributes[attribute].name] = cells
    return maps


def _cells(rows: Mapping[str, list[dict[str, Any]]], order: list[str]) -> list[dict[str, Any]]:
    sizes: Counter[str] = Counter()
    for parts in rows.values():
        sizes.update({part["value"]: part["left_count"] for part in parts})
    values = in_order([value for value, _ in sizes.most_common(_HEAT_VALUES)], order)
    cells = []
    for rule, parts in rows.items():
        overall = sum(part["count"] for part in parts) / max(sum(part["left_count"] for part in parts), 1)
        own = [
            part | {"rule": rule, "ratio": part["confidence"] / overall, "place": values.index(part["value"])}
            for part in parts
            if overall and part["value"] in values and part["left_count"] >= _HEAT_BASKETS
        ]
        cells += own if 2 * len(own) > len(values) else []
    return cells


def _customers(baskets: Baskets) -> dict[str, Any]:
    """Nothing where there are too few, or where they differ in nothing."""
    with suppress(InputError):
        features = built_features(baskets.lines, "customer", (), Wanted(products=True))
        if len(features) >= _FEWEST_CUSTOMERS:
            pairs, about, _ = correlation.correlate(features, "spearman", None)
            found, points, names, _ = grouped(features, ClusterOptions(), baskets.memory, baskets.observer)
            return {
                "correlations": (
                    [pair for pair in pairs.to_pylist() if pair["r"] is not None],
                    about["columns"],
                ),
                "clusters": profiles(features, found.labels),
                "cluster_verdict": verdict(found.info),
                "points": (points, found.labels, names),
            }
    return {}
