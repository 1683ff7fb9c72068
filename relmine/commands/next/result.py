"""These are the results of `next`, one for each kind of row."""

from collections.abc import Iterator, Sequence

from relmine.caller import settings
from relmine.commands.next import text
from relmine.deferred import deferred
from relmine.output.result import Info, Prose, Titled

charts = deferred("relmine.commands.next.charts")

_MOST_PLOTTED = 25


class Sequels(Prose):
    """Each row is a product that follows another. `info.repeats` and `info.first_purchases` have the other topics."""

    noun = "sequel"

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        yield "What comes next"
        yield from text.sequel_lines(self, width) if len(self) else ["  No sequel was found."]
        if self.info.repeats:
            yield ""
            yield "Bought again" + ("" if self.info.about else f" ({settings(show='repeats')} lists more)")
            yield from text.repeat_lines(self.info.repeats, width)
        if self.info.first_purchases or (self.info.new_customers["customers"] and not self.info.about):
            yield ""
            yield "First purchases"
            yield from _first_purchase_lines(self.info.first_purchases, self.info, width)

    def _chart(self) -> Titled:
        legend = "How often the second product was bought after the first, and how often before it."
        return Titled(charts.sequels(list(self[:_MOST_PLOTTED])), "What comes next", legend)


class RepeatRates(Prose):
    """Each row is a product, with the share of its customers who buy it again, and its cycle."""

    noun = "product"

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return text.repeat_lines(list(self), width)

    def _chart(self) -> Titled:
        legend = (
            f"The share of each product's customers who buy it again within {self[0]['within_days']} days."
        )
        return Titled(charts.repeats(list(self[:_MOST_PLOTTED])), "Bought again", legend)


class FirstPurchases(Prose):
    """Each row is a product whose new customers order again more often than others do."""

    noun = "first purchase"

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        return _first_purchase_lines(list(self), self.info, width)

    def _chart(self) -> Titled:
        legend = f"The share of new customers who ordered again within {self.info.within_days} days."
        return Titled(charts.openers(list(self[:_MOST_PLOTTED])), "First purchases", legend)


def _first_purchase_lines(openers: Sequence[text.Row], info: Info, width: int | None) -> Iterator[str]:
    sentences = [row["sentence"] for row in openers]
    if not sentences and info.new_customers["customers"]:
        what = f"{info.about} in a first order does not make" if info.about else "No first purchase makes"
        sentences = [f"{what} a second order clearly more likely."]
    return text.sentence_lines([*sentences, text.new_customers_sentence(info.new_customers)], width)
