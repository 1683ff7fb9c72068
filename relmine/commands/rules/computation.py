"""`rules` derives the rules of the frequent itemsets, measures them and names them."""

import numpy as np
import pyarrow as pa

from relmine.arrays import Floats, finite_to_arrow, to_arrow
from relmine.baskets.baskets import Baskets
from relmine.baskets.conditions import Conditions
from relmine.baskets.context_measures import CONTEXT_MEASURES, context_measures
from relmine.baskets.labels import Labels
from relmine.commands.itemsets.computation import mined
from relmine.commands.itemsets.fields import check_fields, wanted_measures
from relmine.commands.rules import RuleOptions
from relmine.commands.rules.empty import why_no_rules
from relmine.commands.rules.finding import find_rules
from relmine.commands.rules.result import Rules
from relmine.commands.run import Run
from relmine.deferred import deferred
from relmine.mining.lattice import Lattice
from relmine.mining.measures import MEASURES, STANDARD_MEASURES, evaluate
from relmine.mining.rules import RuleNodes
from relmine.mining.search import Search
from relmine.mining.threads import in_parallel

significant = deferred("relmine.commands.rules.significant")

_BATCH_ROWS = 1 << 16
_ADDED_FIELDS = ("baseline_confidence", "others_confidence", "segment_lift", "adjusted_lift", "q_value")


def rules(run: Run, options: RuleOptions) -> Rules:
    return mined(run, options, Rules, _table, why_no_rules)


def check_rule_fields(options: RuleOptions) -> None:
    figures = ["count", *wanted_measures(options), *MEASURES, *_ADDED_FIELDS]
    check_fields(
        options, ["segment", "antecedent", "consequent"], ["antecedent_keys", "consequent_keys"], figures
    )


def _table(baskets: Baskets, search: Search, options: RuleOptions) -> tuple[pa.Table, list[str]]:
    lattice, found = find_rules(baskets, search, options)
    if not (options.significant and len(found.both)):
        return _named(baskets, lattice, found, options, {}), []
    named = [*options.antecedent, *options.consequent, *options.include]
    places, added, notes = significant.tested(baskets, lattice, found, named)
    return _named(baskets, lattice, found.where(places), options, added), notes


def _named(
    baskets: Baskets, lattice: Lattice, found: RuleNodes, options: RuleOptions, added: dict[str, Floats]
) -> pa.Table:
    names = list(dict.fromkeys([*STANDARD_MEASURES, *wanted_measures(options)]))
    if baskets.model.attributes or CONTEXT_MEASURES.keys() & names:
        sides = lattice.itemsets(found.left), lattice.itemsets(found.right)
        added = (
            context_measures(Conditions(baskets, lattice), *sides, found.contingency(lattice), names) | added
        )
    baskets.observer.stage("Name the rules")
    labels = Labels(baskets.items, lattice, is_partial=bool(options.condensed))

    def batch(start: int) -> pa.RecordBatch:
        rows = slice(start, start + _BATCH_ROWS)
        some = found.where(rows)
        counts = some.contingency(lattice)
        segment, antecedent = labels.split(some.left)
        columns = {"segment": segment, "antecedent": antecedent, "consequent": labels.of(some.right)}
        columns["count"] = to_arrow(counts.both.astype(np.int64))
        columns |= {name: finite_to_arrow(evaluate(name, counts)) for name in names if name in MEASURES}
        columns |= {name: finite_to_arrow(values[rows]) for name, values in added.items()}
        columns |= {f"{side}_keys": labels.keys(columns[side]) for side in ("antecedent", "consequent")}
        return pa.record_batch(columns)

    return pa.Table.from_batches(
        in_parallel(batch, range(0, max(len(found.both), 1), _BATCH_ROWS), baskets.observer)
    )
