"""Itemsets and rules as labelled Arrow tables, in mining order."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from relmine.arrays import Floats, allocate, finite_to_arrow, to_arrow
from relmine.mining.conditions import Conditions
from relmine.mining.labels import Labels
from relmine.mining.lattice import Lattice
from relmine.mining.measures import evaluate
from relmine.mining.rules import Rules
from relmine.mining.search import Search
from relmine.mining.segment_measures import segment_measures
from relmine.mining.threads import in_parallel

STANDARD_MEASURES = ("support", "confidence", "lift", "correlation")
_BATCH_ROWS = 1 << 16


def itemset_table(search: Search, lattice: Lattice) -> pa.Table:
    search.observer.stage("Name the itemsets")
    counts, shares = allocate(len(lattice) - 1, np.int64), allocate(len(lattice) - 1, np.float64)
    counts[:] = lattice.count[1:]
    np.divide(counts, lattice.total, out=shares)
    items = Labels(search, lattice).every_itemset()
    return pa.table({"items": items, "count": to_arrow(counts), "support": to_arrow(shares)})


def rule_table(
    search: Search, lattice: Lattice, rules: Rules, added: Mapping[str, Floats] | None = None
) -> pa.Table:
    by_segment = dict(added or {})
    if search.baskets.model.attributes:
        sides = lattice.itemsets(rules.left), lattice.itemsets(rules.right)
        by_segment = (
            segment_measures(Conditions(search, lattice), *sides, rules.contingency(lattice)) | by_segment
        )
    search.observer.stage("Name the rules")
    labels = Labels(search, lattice)

    def batch(start: int) -> pa.RecordBatch:
        rows = slice(start, start + _BATCH_ROWS)
        some = rules.where(rows)
        counts = some.contingency(lattice)
        segment, antecedent = labels.split(some.left)
        columns = {"segment": segment, "antecedent": antecedent, "consequent": labels.of(some.right)}
        columns["count"] = to_arrow(counts.both.astype(np.int64))
        columns |= {name: finite_to_arrow(evaluate(name, counts)) for name in STANDARD_MEASURES}
        return pa.record_batch(
            columns | {name: finite_to_arrow(values[rows]) for name, values in by_segment.items()}
        )

    return pa.Table.from_batches(
        in_parallel(batch, range(0, max(len(rules.both), 1), _BATCH_ROWS), search.observer)
    )
