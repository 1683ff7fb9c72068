"""How a rule fares in its segment, compared with everyone whose attributes are known."""

import numpy as np

from relmine.arrays import Floats, Ints
from relmine.mining.lattice import PAD, ROOT, Lattice
from relmine.mining.rules import Rules
from relmine.mining.search import NO_ATTRIBUTE, Search

SEGMENT_MEASURES = ("baseline_confidence", "others_confidence", "segment_lift")


def segment_measures(search: Search, lattice: Lattice, rules: Rules) -> dict[str, Floats]:
    """For segment S, products A and consequent B, with K for "the attributes of S are known"."""
    search.observer.stage("Compare the segments")
    lefts, which = np.unique(rules.left, return_inverse=True)
    items = lattice.itemsets(lefts)
    attribute = np.append(search.attribute_of, NO_ATTRIBUTE)[items]
    segment = lattice.find(np.where(attribute == NO_ATTRIBUTE, PAD, items))[which]
    products = lattice.find(np.where(attribute == NO_ATTRIBUTE, items, PAD))[which]
    # An attribute that every basket has is no condition at all.
    partly_known = np.where(search.census.counts[search.known] < search.total, search.known, PAD)
    known_sets, known = _distinct_rows(np.sort(np.append(partly_known, PAD)[attribute], axis=1))

    def count(first: Ints, second: Ints, extra: Ints) -> Floats:
        """The baskets that hold two nodes and a row of `known_sets`."""
        distinct, place = _distinct_rows(np.column_stack([first, second, extra]))
        rows = np.hstack([lattice.itemsets(distinct[:, 0]), lattice.itemsets(distinct[:, 1])])
        counts = lattice.count[lattice.find(rows)].astype(np.float64)
        marks = np.vstack([known_sets, np.full(known_sets.shape[1], PAD, np.int32)])[distinct[:, 2]]
        if (marked := (marks != PAD).any(axis=1)).any():
            counts[marked] = search.counter.count(np.hstack([rows, marks])[marked]).totals()
        return counts[place]

    nothing = np.full(len(which), ROOT, np.int32)
    both, left = lattice.count[rules.both], lattice.count[rules.left]
    known_left, known_both = (
        count(products, nothing, known[which]),
        count(products, rules.right, known[which]),
    )
    segment_both = count(segment, rules.right, np.full(len(which), len(known_sets)))
    with np.errstate(all="ignore"):
        return {
            "baseline_confidence": known_both / known_left,
            "others_confidence": (known_both - both) / (known_left - left),
            "segment_lift": both.astype(np.float64) * lattice.count[segment] / (left * segment_both),
        }


def _distinct_rows(rows: Ints) -> tuple[Ints, Ints]:
    """Like `np.unique` along axis 0, but sorting integers instead of records."""
    place, chosen = np.zeros(len(rows), np.int64), np.zeros(min(len(rows), 1), np.int64)
    for column in rows.T:
        _, chosen, place = np.unique(
            place << 32 | (column.astype(np.int64) + 1), return_index=True, return_inverse=True
        )
    return rows[chosen], place
