"""The results of the commands that work on baskets."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from relmine.arrays import text_to_arrow, to_arrow
from relmine.options.toml import model_toml
from relmine.output.findings import explanation_lines, finding_lines
from relmine.output.inspection import inspection_lines, inspection_rows
from relmine.output.order import SortKey
from relmine.results.base import Info, Prose, Result


class Itemsets(Result):
    noun = "itemset"
    best_first = (SortKey("count"),)


class Rules(Result):
    noun = "rule"
    best_first = (SortKey("lift"), SortKey("count"))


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
