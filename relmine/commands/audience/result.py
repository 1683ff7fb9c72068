"""These are the results of `audience`: a list of customers, or the measurement of a campaign."""

from collections.abc import Iterator

from relmine.arrays import text_to_arrow
from relmine.commands.audience import CONTACT, text
from relmine.deferred import deferred
from relmine.output.layout import aligned
from relmine.output.result import Prose, Result, Titled
from relmine.output.text import wrapped

charts = deferred("relmine.commands.audience.charts")


class Audience(Result):
    """Each row is a customer, best first. `info.backtest` says how such a list would have fared."""

    noun = "customer"

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        # A key is no figure, so it must not get a separator of thousands.
        keys = text_to_arrow([str(key) for key in self._table["customer"].to_pylist()])
        table = self._table.set_column(self._table.column_names.index("customer"), "customer", keys)
        return Result.lines(self._with(table), rows, width) if len(self) else iter(())

    def _chart(self) -> Titled:
        test = self.info.backtest
        title = f"Audience for {self.info.about}"
        legend = " ".join(text.backtest_sentences(test))
        if "why_not" in test:
            return Titled(charts.scores(self._table["score"].to_pylist()), title, legend)
        return Titled(charts.gains(test["curves"]), title, legend)


class Campaign(Prose):
    """Each row is a group. The contact group's also has its differences from the holdout, with 95% intervals."""

    noun = "group"

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        yield from wrapped(text.campaign_heading(self.info), width)
        yield ""
        yield from aligned(text.campaign_cells(list(self)), "<>>>>>", width=width)
        for sentence in self._sentences():
            yield ""
            yield from wrapped(sentence, width)

    def _sentences(self) -> list[str]:
        return [each for row in self if row["group"] == CONTACT for each in text.campaign_sentences(row)]

    def _chart(self) -> Titled:
        return Titled(
            charts.groups(list(self)), text.campaign_heading(self.info), " ".join(self._sentences())
        )
