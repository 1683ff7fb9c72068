"""This is the result of `rules`."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow as pa

from relmine.arrays import finite_to_arrow, to_arrow, to_numpy
from relmine.commands.itemsets.fields import measures_named, words_of
from relmine.deferred import deferred
from relmine.mining.measures import MEASURES, Contingency, evaluate
from relmine.output.formats import python_values
from relmine.output.order import SortKey
from relmine.output.result import Result, Titled
from relmine.wording import counted

if TYPE_CHECKING:
    import pandas as pd
else:
    pd = deferred("pandas")
charts = deferred("relmine.commands.rules.charts")
style = deferred("relmine.output.style")


_MLXTEND_MEASURES = (
    *("antecedent_support", "consequent_support", "support", "confidence", "lift", "representativity"),
    *("leverage", "conviction", "zhangs_metric", "jaccard", "certainty", "kulczynski"),
)


class Rules(Result):
    """Each row is a rule, with its `segment`, `antecedent`, `consequent`, `count` and measures."""

    noun = "rule"
    best_first = (SortKey("lift"), SortKey("count"))

    def with_measures(self, *names: str) -> Self:
        """Return the rules with more of the measures that follow from their counts, such as "conviction"."""
        wanted = [name for name in measures_named(names, MEASURES) if name not in self._table.column_names]
        added = {name: finite_to_arrow(evaluate(name, self._counts())) for name in wanted}
        return self._with(
            pa.table(dict(zip(self._table.column_names, self._table.columns, strict=True)) | added)
        )

    def to_mlxtend(self) -> "pd.DataFrame":
        """Return the rules as mlxtend's `association_rules` gives them. A segment is part of the antecedents."""

        segment, antecedent, consequent = (
            python_values(self._table[side]) for side in ("segment", "antecedent", "consequent")
        )
        sides = {"antecedents": map(list.__add__, segment, antecedent), "consequents": consequent}
        frame = pd.DataFrame(
            {name: pd.Series(map(frozenset, lists), dtype=object) for name, lists in sides.items()}
        )
        for name in _MLXTEND_MEASURES:
            # It gives 0 where Zhang's metric or the certainty is undefined.
            values = np.nan_to_num(
                evaluate(name, self._counts()), nan=np.inf if name == "conviction" else 0, posinf=np.inf
            )
            frame[name.replace("_support", " support")] = values
        return frame

    def plot_network(self) -> Any:
        """Return an Altair chart of the best rules of two products."""

        pairs = self.filter("len(segment) = 0 AND len(antecedent) + len(consequent) = 2")._best(
            charts.MOST_POINTS
        )
        chart = charts.network(pairs.to_pylist())
        return style.styled(style.nothing("No rule has two products.") if chart is None else chart)

    def _chart(self) -> Titled:

        shown = counted(len(self), "rule")
        if len(self) > charts.MOST_POINTS:
            shown = f"The first {charts.MOST_POINTS:,} of {shown}"
        return Titled(
            charts.scatter(self._best(charts.MOST_POINTS).to_pylist()),
            "How common, and how reliable",
            f"{shown}.",
        )

    @property
    def _fields(self) -> list[str]:
        return [*self._table.column_names, *MEASURES]

    def _with_fields(self, text: str) -> pa.Table:
        """A measure is worked out again, so that an infinite one counts as large rather than as missing."""
        columns = dict(zip(self._table.column_names, self._table.columns, strict=True))
        for name in MEASURES.keys() & words_of(text):
            values = evaluate(name, self._counts())
            columns[name] = to_arrow(values, ~np.isnan(values))
        return pa.table(columns)

    def _counts(self) -> Contingency:
        both, confidence, lift = (
            to_numpy(self._table[name], np.float64) for name in ("count", "confidence", "lift")
        )
        total = float(self.info.baskets)
        return Contingency(both, np.rint(both / confidence), np.rint(confidence * total / lift), total)
