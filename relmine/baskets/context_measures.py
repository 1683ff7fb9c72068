"""These measures need more than a rule's four counts. They take its two sides as rows of conditions."""

from collections.abc import Callable, Iterable

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.baskets.conditions import Conditions
from relmine.baskets.subrules import best_general_confidence
from relmine.caller import settings
from relmine.errors import InputError
from relmine.mining.lattice import PAD
from relmine.mining.measures import Contingency


def all_confidence(conditions: Conditions, left: Ints, right: Ints, t: Contingency) -> Floats:
    """The lowest confidence that any one of the items has for all the others."""
    items = np.hstack([left, right])
    counts = np.where(items == PAD, 0, conditions.totals(items.reshape(-1, 1)).reshape(items.shape))
    return t.both / counts.max(axis=1, initial=1)


def improvement(conditions: Conditions, left: Ints, right: Ints, t: Contingency) -> Floats:
    """Confidence less the best that any part of the left side, or none of it, reaches."""
    return t.both / t.left - np.maximum(best_general_confidence(conditions, left, right), t.right / t.total)


def revenue(conditions: Conditions, left: Ints, right: Ints, t: Contingency | None = None) -> Floats:
    """The revenue of the rule's products, in the baskets that hold the rule."""
    if reason := conditions.baskets.model.sales.why_no_amount:
        raise InputError(f"there is no revenue: {reason}")
    if conditions.baskets.model.amount is None:
        raise InputError(
            f"revenue needs each line's amount, and no column looks like one. Name it with {settings(amount='COLUMN')}."
        )
    tally, place = conditions.tally(np.hstack([left, right]), weight=True)
    return tally.amounts()[place]


CONTEXT_MEASURES: dict[str, Callable[[Conditions, Ints, Ints, Contingency], Floats]] = {
    each.__name__: each for each in (all_confidence, improvement, revenue)
}


def context_measures(
    conditions: Conditions, left: Ints, right: Ints, t: Contingency, names: Iterable[str]
) -> dict[str, Floats]:
    """Work out those of the names that are such measures and, with attributes, how each rule fares in its segment."""
    with np.errstate(all="ignore"):
        found = _by_segment(conditions, left, right, t) if conditions.baskets.model.attributes else {}
        return found | {
            name: CONTEXT_MEASURES[name](conditions, left, right, t)
            for name in names
            if name in CONTEXT_MEASURES
        }


def _by_segment(conditions: Conditions, left: Ints, right: Ints, t: Contingency) -> dict[str, Floats]:
    """Compare each rule in its segment with the same rule for everyone whose attributes are known."""
    conditions.baskets.observer.stage("Compare the segments")
    segment = conditions.segment(left)
    known = np.where(conditions.is_attribute(left), conditions.known(left), left)
    known_left, known_both, segment_all, segment_both = (
        conditions.totals(np.hstack(sides))
        for sides in ([known], [known, right], [segment], [segment, right])
    )
    return {
        "baseline_confidence": known_both / known_left,
        "others_confidence": (known_both - t.both) / (known_left - t.left),
        "segment_lift": t.both * segment_all / (t.left * segment_both),
    }
