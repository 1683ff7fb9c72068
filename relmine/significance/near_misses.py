"""When nothing passes the test, the rules that came nearest say more than an empty list does."""

from typing import Any

import numpy as np

from relmine.arrays import Ints, table_of
from relmine.mining.lattice import PAD
from relmine.significance import describing
from relmine.significance.candidates import rare_pairs
from relmine.significance.claims import LEAST_LIFT
from relmine.significance.sentences import sentence, shortfall
from relmine.significance.verdict import Judge, Verdicts, p_values

_MOST = 3
_FEWEST_BASKETS = 3


def near_misses(judge: Judge, tested: Verdicts, about: int | None) -> list[dict[str, Any]]:
    """Return the fields of the few rules that chance is least likely to give, each with the `reason` why it failed."""
    rare = judge.verdicts(rare_pairs(judge.measurer, _FEWEST_BASKETS, about))
    pool = Verdicts.joined(tested, rare)
    pool = pool.where((pool.evidence.raw_lift >= LEAST_LIFT) & (pool.evidence.z > 0) & ~pool.is_finding)
    by_chance = p_values(pool.evidence.z) * judge.family_sizes(pool.claims)
    nearest = pool.where(_first_different(judge, pool, np.argsort(by_chance, kind="stable")))
    columns = describing.rule_columns(judge.conditions, nearest.claims) | describing.verdict_columns(
        judge, nearest
    )
    return [
        row | {"sentence": sentence(row), "reason": shortfall(row)} for row in table_of(columns).to_pylist()
    ]


def _first_different(judge: Judge, pool: Verdicts, order: Ints) -> Ints:
    """Return the first few rules in this order, but none with the products and the count of an earlier one.

    That is the same rule turned round, or with its segment under another attribute's name.
    """
    products = judge.conditions.products(pool.claims.items)
    chosen: dict[tuple[frozenset[int], int], int] = {}
    for index in order:
        key = frozenset(products[index].tolist()) - {PAD}, int(pool.claims.baskets[index])
        chosen.setdefault(key, index)
        if len(chosen) == _MOST:
            break
    return np.array(list(chosen.values()), np.int64)
