"""Itemsets and rules as labelled Arrow tables, in mining order."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from relmine.arrays import Floats, allocate, finite_to_arrow, to_arrow
from relmine.baskets.conditions import Conditions
from relmine.baskets.context_measures import CONTEXT_MEASURES, context_measures, revenue
from relmine.baskets.labels import Labels, lists_of
from relmine.commands.itemsets import SearchOptions, constraints
from relmine.commands.itemsets.fields import STANDARD_MEASURES, wanted_measures
from relmine.mining.lattice import Lattice
from relmine.mining.measures import MEASURES, evaluate
from relmine.mining.rules import Rules
from relmine.mining.search import Search
from relmine.mining.threads import in_parallel

_BATCH_ROWS = 1 << 16


def itemset_table(search: Search, options: SearchOptions) -> pa.Table:
    wants_revenue = "revenue" in wanted_measures(options, ["support", "revenue"])
    if options.is_condensed:
        rows, found = constraints.condensed(search, options)
        meets = constraints.rows_that_meet(search, options, rows, found)
        rows, found = rows[meets], found[meets]
        items = lists_of(search, rows)
    else:
        lattice = constraints.searched(
            search, options, [constraints.named(search, options.include, "--include")], False
        )
        search.observer.stage("Name the itemsets")
        labels, chosen = Labels(search, lattice), constraints.nodes_that_meet(search, options, lattice)
        nodes = slice(1, None) if chosen is None else np.flatnonzero(chosen)
        items, found = (
            labels.every_itemset() if isinstance(nodes, slice) else labels.of(nodes),
            lattice.count[nodes],
        )
        rows = lattice.itemsets(np.arange(len(lattice))[nodes]) if wants_revenue else np.empty((0, 0))
    counts, shares = allocate(len(found), np.int64), allocate(len(found), np.float64)
    in_parallel(
        lambda work: work(),
        [lambda: np.copyto(counts, found), lambda: np.divide(found, search.total, out=shares)],
    )
    columns = {"items": items, "count": to_arrow(counts), "support": to_arrow(shares)}
    return pa.table(
        columns
        | (
            {"revenue": finite_to_arrow(revenue(Conditions(search), rows, rows[:, :0]))}
            if wants_revenue
            else {}
        )
    )


def rule_table(
    search: Search, lattice: Lattice, rules: Rules, options: SearchOptions, added: Mapping[str, Floats]
) -> pa.Table:
    names = list(dict.fromkeys([*STANDARD_MEASURES, *wanted_measures(options)]))
    if search.baskets.model.attributes or CONTEXT_MEASURES.keys() & names:
        sides = lattice.itemsets(rules.left), lattice.itemsets(rules.right)
        added = context_measures(
            Conditions(search, lattice), *sides, rules.contingency(lattice), names
        ) | dict(added)
    search.observer.stage("Name the rules")
    labels = Labels(search, lattice, is_partial=options.is_condensed)

    def batch(start: int) -> pa.RecordBatch:
        rows = slice(start, start + _BATCH_ROWS)
        some = rules.where(rows)
        counts = some.contingency(lattice)
        segment, antecedent = labels.split(some.left)
        columns = {"segment": segment, "antecedent": antecedent, "consequent": labels.of(some.right)}
        columns["count"] = to_arrow(counts.both.astype(np.int64))
        columns |= {name: finite_to_arrow(evaluate(name, counts)) for name in names if name in MEASURES}
        return pa.record_batch(
            columns | {name: finite_to_arrow(values[rows]) for name, values in added.items()}
        )

    return pa.Table.from_batches(
        in_parallel(batch, range(0, max(len(rules.both), 1), _BATCH_ROWS), search.observer)
    )
