"""The most frequent rows are found without a support threshold, by lowering one until there are enough."""

from collections.abc import Callable, Sized
from typing import TypeVar

from relmine.errors import BudgetError

Found = TypeVar("Found", bound=Sized)

# Small steps, since on dense data a little less support means many times the itemsets.
_STEP = 0.75


def descend(mine: Callable[[int], Found], highest: int, lowest: int, wanted: int) -> Found:
    """Lower the minimum count from `highest` until `mine` finds `wanted` rows or `lowest` is reached, and return them."""
    too_high = max(highest, lowest) + 1
    too_low = lowest - 1
    while True:
        floor = lowest if too_low < lowest else (too_low + too_high) // 2
        count = max(min(int(too_high * _STEP), too_high - 1), floor)
        try:
            found = mine(count)
        except BudgetError:
            if count + 1 >= too_high:
                raise
            too_low = count
            continue
        if len(found) >= wanted or count == lowest:
            return found
        too_high = count
        if too_high - 1 == too_low:
            return mine(too_low)
