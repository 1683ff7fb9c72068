"""The results of the commands that work on baskets."""

import html
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow as pa

from relmine.arrays import finite_to_arrow, lists_to_arrow, table_of, text_to_arrow, to_arrow, to_numpy
from relmine.mining.fields import measures_named, wanted_measures, words_of
from relmine.mining.measures import MEASURES, Contingency, evaluate
from relmine.options.mining import RuleOptions, SearchOptions
from relmine.options.toml import model_toml
from relmine.output.findings import explanation_lines, finding_lines
from relmine.output.formats import python_values
from relmine.output.inspection import inspection_lines, inspection_rows
from relmine.output.order import SortKey
from relmine.results.base import Info, Prose, Result
from relmine.wording import counted

if TYPE_CHECKING:
    import pandas as pd

_MOST_PLOTTED = 40
_MLXTEND_MEASURES = (
    *("antecedent_support", "consequent_support", "support", "confidence", "lift", "representativity"),
    *("leverage", "conviction", "zhangs_metric", "jaccard", "certainty", "kulczynski"),
)


class Itemsets(Result):
    noun = "itemset"
    best_first = (SortKey("count"),)

    def to_mlxtend(self) -> "pd.DataFrame":
        """As its `apriori` gives them, fit for its `association_rules`."""
        import pandas as pd

        sets = pd.Series(map(frozenset, python_values(self._table["items"])), dtype=object)
        return pd.DataFrame({"support": self._table["support"].to_numpy(), "itemsets": sets})


class Rules(Result):
    noun = "rule"
    best_first = (SortKey("lift"), SortKey("count"))

    def with_measures(self, *names: str) -> Self:
        """With more of the measures that follow from a rule's counts."""
        wanted = [name for name in measures_named(names, MEASURES) if name not in self._table.column_names]
        added = {name: finite_to_arrow(evaluate(name, self._counts())) for name in wanted}
        return self._with(
            pa.table(dict(zip(self._table.column_names, self._table.columns, strict=True)) | added)
        )

    def to_mlxtend(self) -> "pd.DataFrame":
        """As its `association_rules` gives them; a segment is part of the antecedents."""
        import pandas as pd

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
        """The best rules of two products, as an Altair chart."""
        from relmine.charts import rules, style

        pairs = self.filter("len(segment) = 0 AND len(antecedent) + len(consequent) = 2")._best(
            rules.MOST_POINTS
        )
        chart = rules.network(pairs.to_pylist())
        return style.styled(style.nothing("No rule has two products.") if chart is None else chart)

    def _chart(self) -> tuple[Any, str, str]:
        from relmine.charts import rules

        shown = f"The first {rules.MOST_POINTS:,} of " * (len(self) > rules.MOST_POINTS) + counted(
            len(self), "rule"
        )
        return (
            rules.scatter(self._best(rules.MOST_POINTS).to_pylist()),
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


class Recommendations(Result):
    noun = "recommendation"


class Findings(Prose):
    noun = "finding"

    def best(self, top: int) -> Self:
        from relmine.findings.sections import shortlist

        return self._with(
            self._table.take(to_arrow(np.array(shortlist(self._table["section"].to_pylist(), top), int)))
        )

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return finding_lines(self, width)

    def _chart(self) -> tuple[Any, str, str]:
        from relmine.charts import rules

        legend = "How often the right side is bought when the left side holds. Expected is for baskets of the same size."
        return rules.comparisons(list(self.best(_MOST_PLOTTED))), "Findings", legend


class Report(Findings):
    """Its rows are the findings. `write("report.html")` gives the page."""

    content: dict[str, Any]

    def _page(self) -> str:
        from relmine.report.page import page

        changes = None if self.changes is None else [row for row in self.changes.to_pylist() if row["change"]]
        return page(list(self), self.info, self.content, changes)

    def _repr_html_(self) -> str:
        frame = 'sandbox="allow-scripts allow-forms" width="100%" height="700"'
        return f'<iframe srcdoc="{html.escape(self._page())}" {frame}></iframe>'


class Explanation(Prose):
    noun = "rule"

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return explanation_lines(next(iter(self)), self.info, width)


class Inspection(Prose):
    """The findings are in `info`; the rows give them in words."""

    @classmethod
    def of(cls, info: Info, sources: Sequence[Path]) -> Self:
        columns = map(text_to_arrow, zip(*inspection_rows(info), strict=True))
        return cls(pa.table(list(columns), names=["section", "name", "value"]), info, sources)

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return inspection_lines(self.info, width)

    def _saved(self, path: Path) -> bytes:
        return model_toml(self.info.model, path, [each["option"] for each in self.info.attributes])
