"""The results of the commands that work on baskets."""

from typing import TYPE_CHECKING

import numpy as np

from relmine.arrays import lists_to_arrow, table_of
from relmine.commands.itemsets import SearchOptions
from relmine.commands.itemsets.fields import wanted_measures
from relmine.commands.rules import RuleOptions
from relmine.mining.measures import MEASURES
from relmine.output.result import Info, Result

if TYPE_CHECKING:
    pass


def check_fields(options: SearchOptions) -> None:
    """Tries `--measures`, `--having` and `--sort` on no rows, so that a slip shows before the work is done."""
    are_rules = isinstance(options, RuleOptions)
    wanted = wanted_measures(options) if are_rules else wanted_measures(options, ["support", "revenue"])
    if options.having or options.sort:
        lists, figures = (
            ["segment", "antecedent", "consequent"] if are_rules else ["items"],
            ["count", "support", *wanted],
        )
        if are_rules:
            figures += [
                *MEASURES,
                "baseline_confidence",
                "others_confidence",
                "segment_lift",
                "adjusted_lift",
                "q_value",
            ]
        columns = dict.fromkeys(lists, lists_to_arrow([])) | dict.fromkeys(figures, np.empty(0))
        Result(table_of(columns), Info(notes=[])).filter(options.having or "true").sort(options.sort)
