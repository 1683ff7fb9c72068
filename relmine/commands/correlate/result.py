"""This is the result of `correlate`."""

from collections.abc import Iterator

from relmine.deferred import deferred
from relmine.output.result import Result, Titled
from relmine.output.text import wrapped
from relmine.wording import counted, listed

charts = deferred("relmine.commands.correlate.charts")


class Correlations(Result):
    """Each row is a pair, `a` and `b`, with its correlation `r`."""

    noun = "pair"

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        if "keep" not in self.info:
            yield from super().lines(rows, width)
            return
        yield from wrapped(f"Keep {listed(self.info.keep, most=len(self.info.keep))}.", width)
        for row in self:
            yield from wrapped(f"Drop {row['b']}: {row['a']} covers it (r = {row['r']:.3f}).", width)

    def _chart(self) -> Titled:

        pairs = list(self)
        if "columns" not in self.info:
            shown = pairs if len(pairs) <= 40 else pairs[:20] + pairs[-20:]
            return Titled(
                charts.pair_bars(shown),
                "Products that attract and repel each other",
                f"In {counted(self.info.baskets, 'basket')}.",
            )
        is_cut = len(self.info.columns) > charts.MOST_COLUMNS
        cut = f" The {charts.MOST_COLUMNS} most correlated columns." if is_cut else ""
        return Titled(
            charts.matrix(pairs, self.info.columns),
            f"{self.info.method.title()} correlation",
            f"Over {counted(self.info.rows, 'row')}.{cut}",
        )
