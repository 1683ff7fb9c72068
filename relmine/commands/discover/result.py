"""This is the result of `discover`."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from relmine.arrays import to_arrow
from relmine.commands.discover.sections import shortlist
from relmine.commands.discover.text import finding_lines
from relmine.deferred import deferred
from relmine.output.result import Prose, Titled

charts = deferred("relmine.commands.discover.charts")


_MOST_PLOTTED = 40


class Findings(Prose):
    """Each row is a rule that passed the test, with its evidence and its `sentence`."""

    noun = "finding"

    def best(self, top: int) -> Self:

        return self._with(
            self._table.take(to_arrow(np.array(shortlist(self._table["section"].to_pylist(), top), int)))
        )

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return finding_lines(self, width)

    def _chart(self) -> Titled:

        legend = "How often the right side is bought when the left side holds. Expected is for baskets of the same size."
        return Titled(charts.comparisons(list(self.best(_MOST_PLOTTED))), "Findings", legend)
