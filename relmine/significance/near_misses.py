"""When nothing passes the test, the rules that came nearest say more than an empty list does."""

from typing import Any

import numpy as np

from relmine.arrays import table_of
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
    nearest = pool.where(np.argsort(by_chance, kind="stable")[:_MOST])
    columns = describing.rule_columns(judge.conditions, nearest.claims) | describing.verdict_columns(
        judge, nearest
    )
    return [
        row | {"sentence": sentence(row), "reason": shortfall(row)} for row in table_of(columns).to_pylist()
    ]
