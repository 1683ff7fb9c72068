"""What each row bought is kept as a sparse table, since a shop has too many products for a column each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from relmine.mining.sparse import Sparse

PREFIX = "bought_"


@dataclass(frozen=True)
class Bought:
    """`counts[row, n]` is the number of the row's baskets that hold the product `names[n]`."""

    counts: "Sparse"
    names: list[str]
    level: str
    """The products are the values of this column, which may be a category."""
    sql_with: Callable[[Sequence[str]], str]
    """This gives the query of the feature table, with the `bought_…` columns among the given names."""

    def has_any(self, columns: Sequence[str]) -> bool:
        """Tell whether any of these columns is that of one of the products."""
        return not {PREFIX + name for name in self.names}.isdisjoint(columns)
