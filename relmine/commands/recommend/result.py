"""These are the results of `recommend`."""

from collections.abc import Iterator

from relmine.arrays import text_to_arrow
from relmine.output.result import Prose, Result
from relmine.output.terminal import table_lines

_METHOD_TITLES = {
    "rules with the customer": "relmine, knowing the customer",
    "own favourites": "the customer's own favourites",
    "rules": "relmine, from the basket alone",
    "EASE": "EASE, a published recommender",
    "best sellers": "the best sellers",
}


class Recommendations(Result):
    """Each row is an `item` to offer, with its `score` and the reason (`because`)."""

    noun = "recommendation"


class Evaluation(Prose):
    """Each row is a `method` with its `hit_rate` and `coverage`. Those whose names start with `rules` are relmine's."""

    noun = "method"

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        titles = text_to_arrow([_METHOD_TITLES[row["method"]] for row in self])
        return table_lines(self._table.set_column(0, "method", titles), width)
