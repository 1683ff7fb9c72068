"""The result of `correlate`."""

from collections.abc import Iterator
from typing import Any

from relmine.output.result import Result
from relmine.output.text import wrapped
from relmine.wording import counted, listed


class Correlations(Result):
    noun = "pair"

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        if "keep" not in self.info:
            yield from super().lines(rows, width)
            return
        yield from wrapped(f"Keep {listed(self.info.keep, most=len(self.info.keep))}.", width)
        for row in self:
            yield from wrapped(f"Drop {row['b']}: {row['a']} covers it (r = {row['r']:.3f}).", width)

    def _chart(self) -> tuple[Any, str, str]:
        from relmine.commands.correlate import charts as analysis

        pairs = list(self)
        if "columns" not in self.info:
            shown = pairs if len(pairs) <= 40 else pairs[:20] + pairs[-20:]
            return (
                analysis.pair_bars(shown),
                "Products that attract and repel each other",
                f"In {counted(self.info.baskets, 'basket')}.",
            )
        cut = f" The {analysis.MOST_COLUMNS} most correlated columns." * (
            len(self.info.columns) > analysis.MOST_COLUMNS
        )
        return (
            analysis.matrix(pairs, self.info.columns),
            f"{self.info.method.title()} correlation",
            f"Over {counted(self.info.rows, 'row')}.{cut}",
        )
