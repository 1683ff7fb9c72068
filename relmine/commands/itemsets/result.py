"""This is the result of `itemsets`."""

from typing import TYPE_CHECKING

from relmine.deferred import deferred
from relmine.output.formats import python_values
from relmine.output.order import SortKey
from relmine.output.result import Result

if TYPE_CHECKING:
    import pandas as pd
else:
    pd = deferred("pandas")


class Itemsets(Result):
    """Each row is a frequent itemset, with its `items`, `count` and `support`."""

    noun = "itemset"
    best_first = (SortKey("count"),)

    def to_mlxtend(self) -> "pd.DataFrame":
        """Return the itemsets as mlxtend's `apriori` gives them, fit for its `association_rules`."""

        sets = pd.Series(map(frozenset, python_values(self._table["items"])), dtype=object)
        return pd.DataFrame({"support": self._table["support"].to_numpy(), "itemsets": sets})
