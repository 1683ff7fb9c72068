"""This is the result of `discover`."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from relmine.arrays import to_arrow, to_numpy
from relmine.commands.discover.shortlist import shortlist
from relmine.commands.discover.text import finding_lines
from relmine.deferred import deferred
from relmine.output.result import Prose, Titled

charts = deferred("relmine.commands.discover.charts")


_MOST_PLOTTED = 40


class Findings(Prose):
    """Each row is a rule that passed the test, with its evidence and its `sentence`."""

    noun = "finding"

    def best(self, top: int) -> Self:
        if self._sorted_by or "rank" not in self._table.column_names:
            return self._with(self._table[: top or None])
        order = to_numpy(self._table["rank"]).argsort()
        kept = shortlist(self._table["section"].take(to_arrow(order)).to_pylist(), top)
        return self._with(self._table.take(to_arrow(np.sort(order[kept]))))

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return finding_lines(self, self.info, width, has_sections=not self._sorted_by)

    def _chart(self) -> Titled:
        legend = "The share of baskets with the left side that also have the right side, and the share that was expected."
        return Titled(charts.comparisons(list(self.best(_MOST_PLOTTED))), "Findings", legend)
