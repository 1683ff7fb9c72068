"""The result of `discover`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from relmine.arrays import to_arrow
from relmine.commands.discover.text import finding_lines
from relmine.output.result import Prose

if TYPE_CHECKING:
    pass


_MOST_PLOTTED = 40


class Findings(Prose):
    noun = "finding"

    def best(self, top: int) -> Self:
        from relmine.commands.discover.sections import shortlist

        return self._with(
            self._table.take(to_arrow(np.array(shortlist(self._table["section"].to_pylist(), top), int)))
        )

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return finding_lines(self, width)

    def _chart(self) -> tuple[Any, str, str]:
        from relmine.commands.discover import charts as rules

        legend = "How often the right side is bought when the left side holds. Expected is for baskets of the same size."
        return rules.comparisons(list(self.best(_MOST_PLOTTED))), "Findings", legend
