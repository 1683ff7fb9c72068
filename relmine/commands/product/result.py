"""This is the result of `product`."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from relmine.commands.product.facts import TOPICS
from relmine.deferred import deferred
from relmine.output.result import Prose, Titled
from relmine.output.text import harmless, wrapped
from relmine.wording import percent

charts = deferred("relmine.commands.product.charts")

_BARS = " ▁▂▃▄▅▆▇█"


class Product(Prose):
    """Each row is a `sentence` on one `topic`. `info.periods` has the product's sales over time."""

    noun = "fact"

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        yield harmless(self.info.about)
        silent = [
            row for row in self if row["topic"] != "sales" and row["count"] is None and row["share"] is None
        ]
        for topic, own in groupby((row for row in self if row not in silent), itemgetter("topic")):
            yield from ("", TOPICS[topic])
            for row in own:
                yield from wrapped(row["sentence"], width, "  ")
            if topic == "sales" and len(self.info.periods) > 1:
                yield from self._over_time(width)
        if silent:
            yield ""
            yield from wrapped(" ".join(dict.fromkeys(row["sentence"] for row in silent)), width)

    def _over_time(self, width: int | None) -> Iterator[str]:
        periods = self.info.periods
        most = max(period["share"] for period in periods) or 1
        bars = "".join(_BARS[-int(-(len(_BARS) - 1) * period["share"] // most)] for period in periods)
        yield f"  {periods[0]['period']} {bars} {periods[-1]['period']}"
        yield from wrapped(
            f"Each bar is its share of one {self.info.unit}'s baskets, up to {percent(most)}.", width, "  "
        )

    def _chart(self) -> Titled:
        return Titled(
            charts.over_time(self.info.periods),
            self.info.about,
            f"The share of each {self.info.unit}'s baskets that hold it.",
        )
