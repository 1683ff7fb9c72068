"""The result of `explain`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from relmine.commands.explain.text import explanation_lines
from relmine.output.result import Prose

if TYPE_CHECKING:
    pass


class Explanation(Prose):
    noun = "rule"

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return explanation_lines(next(iter(self)), self.info, width)
