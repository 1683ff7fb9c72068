"""This is the result of `explain`."""

from collections.abc import Iterator

from relmine.commands.explain.text import explanation_lines
from relmine.output.result import Prose


class Explanation(Prose):
    """The one row has a rule's counts and measures. `info` has its verdict, breakdown and SQL."""

    noun = "rule"

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return explanation_lines(next(iter(self)), self.info, width)
