"""The result of `itemsets`."""

from typing import TYPE_CHECKING

from relmine.output.formats import python_values
from relmine.output.order import SortKey
from relmine.output.result import Result

if TYPE_CHECKING:
    import pandas as pd


class Itemsets(Result):
    noun = "itemset"
    best_first = (SortKey("count"),)

    def to_mlxtend(self) -> "pd.DataFrame":
        """As its `apriori` gives them, fit for its `association_rules`."""
        import pandas as pd

        sets = pd.Series(map(frozenset, python_values(self._table["items"])), dtype=object)
        return pd.DataFrame({"support": self._table["support"].to_numpy(), "itemsets": sets})
