"""`rules --significant` keeps the rules that pass the test."""

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.baskets.baskets import Baskets
from relmine.baskets.customers import guest_notes
from relmine.baskets.merchandise import merchandise
from relmine.caller import settings
from relmine.mining.lattice import PAD, Lattice
from relmine.mining.rules import RuleNodes
from relmine.significance.claims import Claims
from relmine.significance.verdict import judge_of
from relmine.wording import counted, listed


def tested(
    baskets: Baskets, lattice: Lattice, found: RuleNodes, named: list[str]
) -> tuple[Ints, dict[str, Floats], list[str]]:
    """Return the places of the rules that pass, their added fields, and the notes.

    The test is of merchandise, so a rule with a charge has no verdict unless the user has `named` the charge.
    """
    judge = judge_of(baskets.on(merchandise(baskets.lines, *named)) if named else baskets)
    # The judge's baskets can have more attributes, and so other numbers for the items.
    numbers = [judge.baskets.items.by_identity.get(identity, PAD) for identity in baskets.items.identities]
    number_of = np.array([*numbers, PAD], np.int32)
    left, right = (number_of[lattice.itemsets(side)] for side in (found.left, found.right))
    both = lattice.itemsets(found.both)
    judged = np.flatnonzero(((number_of[both] != PAD) | (both == PAD)).all(axis=1))
    counts = lattice.count[found.both[judged]].astype(np.int64)
    charges = judge.baskets.lines.charges
    if charges and len(judged):
        # A category is in fewer baskets without the charges that it holds.
        counts = judge.conditions.totals(number_of[both[judged]])
    verdicts = judge.verdicts(Claims(left[judged], right[judged], counts))
    places = np.flatnonzero(verdicts.is_finding & ~verdicts.is_same_customers)
    notes = [
        *guest_notes(baskets.lines),
        f"{len(places):,} of {counted(len(found.both), 'rule')} pass the test.",
    ]
    if charges and (untested := len(both) - len(judged)):
        notes.append(
            f"Left out {counted(untested, 'rule')} with what is not merchandise: {listed(charges.names)}. "
            f"{settings(keep_all_lines=True)} tests them too."
        )
    if shared := int(verdicts.is_same_customers.sum()):
        notes.append(
            f"In {shared:,} more, the products share their customers rather than their trips; discover lists those."
        )
    return (
        judged[places],
        {"adjusted_lift": verdicts.evidence.lift[places], "q_value": verdicts.q_value[places]},
        notes,
    )
