"""`discover`'s verdict as a filter for classic rules."""

from collections import Counter

import numpy as np

from relmine.arrays import Floats
from relmine.baskets.conditions import Conditions
from relmine.mining.lattice import Lattice
from relmine.mining.rules import Rules
from relmine.mining.search import Search
from relmine.significance.testing import Claims, Tester
from relmine.significance.verdict import judge


def significant(
    search: Search, lattice: Lattice, rules: Rules, floor: int
) -> tuple[Rules, dict[str, Floats]]:
    """The rules that pass, with the fields that the test adds."""
    claims = Claims(
        lattice.itemsets(rules.left),
        lattice.itemsets(rules.right),
        lattice.count[rules.both].astype(np.int64),
    )
    findings, places = judge(Tester(Conditions(search)), claims, floor, Counter())
    return rules.where(places), {"adjusted_lift": findings.evidence.lift, "q_value": findings.q_value}
