"""How a rule fares in its segment, compared with everyone whose attributes are known."""

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.mining.conditions import Conditions
from relmine.mining.measures import Contingency


def segment_measures(conditions: Conditions, left: Ints, right: Ints, t: Contingency) -> dict[str, Floats]:
    conditions.search.observer.stage("Compare the segments")
    segment = conditions.segment(left)
    known = np.where(conditions.is_attribute(left), conditions.known(left), left)
    known_left, known_both, segment_all, segment_both = (
        conditions.totals(np.hstack(sides))
        for sides in ([known], [known, right], [segment], [segment, right])
    )
    with np.errstate(all="ignore"):
        return {
            "baseline_confidence": known_both / known_left,
            "others_confidence": (known_both - t.both) / (known_left - t.left),
            "segment_lift": t.both * segment_all / (t.left * segment_both),
        }
