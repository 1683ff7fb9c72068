"""This is the result of `substitutes`."""

from collections.abc import Iterator

from relmine.commands.substitutes import text
from relmine.deferred import deferred
from relmine.output.result import Prose, Titled

charts = deferred("relmine.commands.substitutes.charts")

_MOST_PLOTTED = 40


class Substitutes(Prose):
    """Each row is an item and one substitute, with the `share` of the item's sales that it might take."""

    noun = "substitute"

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return text.substitute_lines(self, width) if len(self) else iter(())

    def _chart(self) -> Titled:
        return Titled(charts.shares(list(self[:_MOST_PLOTTED])), "Where the sales might go", text.LEGEND)
