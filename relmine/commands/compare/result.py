"""This is the result of `compare`."""

from collections.abc import Iterator
from itertools import groupby

from relmine.deferred import deferred
from relmine.output.changes import change_lines
from relmine.output.result import Prose, Titled
from relmine.output.text import wrapped
from relmine.wording import counted

charts = deferred("relmine.commands.compare.charts")

KINDS = {
    "link": "Links that differ, beyond what their products' sales explain",
    "product": "Products that sell more or less",
    "pair": "Pairs that go along with their products' sales",
}
# Nothing rises between two groups, or from a later period to an earlier one.
_TIMELESS = {"rose": "higher", "fell": "lower", "new": "stronger", "gone": "weaker"}
_MOST_PLOTTED = 40


class Comparison(Prose):
    """Each row is a link, a product or a pair that differs between two periods or groups, with its `sentence`."""

    noun = "difference"

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        first, second = (
            f"{counted(side['baskets'], 'basket')} {side['phrase']}"
            for side in (self.info.first, self.info.second)
        )
        yield from wrapped(f"Compared {second} with {first}.", width)
        if not len(self):
            yield from wrapped(self._why_nothing(), width)
        words = {} if self.info.is_in_order else _TIMELESS
        for kind, own in groupby(self, lambda row: row["kind"]):
            if not self._sorted_by:
                yield from ("", KINDS[kind])
            for row in own:
                yield from change_lines(words.get(row["change"], row["change"]), row["sentence"], width)
        if len(self) and not self.info.links:
            yield ""
            yield from wrapped(f"No link{self._subject} differs clearly.", width)
        if misses := self.info.get("near_misses"):
            yield from ("", "Nearest misses, which could be chance or the habit of a few customers")
            for row in misses:
                yield from change_lines(words.get(row["change"], row["change"]), row["sentence"], width)

    @property
    def _subject(self) -> str:
        return f" of {self.info.about}" if self.info.about else ""

    def _why_nothing(self) -> str:
        sales = "its own sales" if self.info.about else "any product's sales"
        return (
            f"There is no clear difference in {sales}, or in any link{self._subject} "
            f"({self.info.examined:,} could be compared). A clear one is a fifth or more, and more than noise."
        )

    def _chart(self) -> Titled:
        phrases = [side["phrase"] for side in (self.info.first, self.info.second)]
        legend = (
            "A product's or a pair's share of all baskets, and a link's share of those with its left side."
        )
        return Titled(charts.differences(list(self)[:_MOST_PLOTTED], phrases), "Differences", legend)
