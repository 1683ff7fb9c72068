"""`rules --significant` keeps the rules that pass the test."""

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.baskets.baskets import Baskets
from relmine.baskets.customers import guest_notes
from relmine.mining.lattice import PAD, Lattice
from relmine.mining.rules import RuleNodes
from relmine.significance.claims import Claims
from relmine.significance.verdict import judge_of
from relmine.wording import counted


def tested(baskets: Baskets, lattice: Lattice, found: RuleNodes) -> tuple[Ints, dict[str, Floats], list[str]]:
    """Return the places of the rules that pass, their added fields, and the notes."""
    judge = judge_of(baskets)
    # The judge's baskets can have more attributes, and so other numbers for the items.
    numbers = [judge.baskets.items.by_identity.get(identity, PAD) for identity in baskets.items.identities]
    number_of = np.array([*numbers, PAD], np.int32)
    left, right = (number_of[lattice.itemsets(side)] for side in (found.left, found.right))
    verdicts = judge.verdicts(Claims(left, right, lattice.count[found.both].astype(np.int64)))
    places = np.flatnonzero(verdicts.is_finding & ~verdicts.is_same_customers)
    notes = [
        *guest_notes(baskets.lines),
        f"{len(places):,} of {counted(len(found.both), 'rule')} pass the test.",
    ]
    if shared := int(verdicts.is_same_customers.sum()):
        notes.append(
            f"In {shared:,} more, the products share their customers rather than their trips; discover lists those."
        )
    return (
        places,
        {"adjusted_lift": verdicts.evidence.lift[places], "q_value": verdicts.q_value[places]},
        notes,
    )
