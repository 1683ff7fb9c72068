"""A report is passed around, so it shows no group of customers that is small enough to point at one."""

from typing import Any

import numpy as np

FEWEST_IN_GROUP = 10
FEWEST_BEHIND_A_RULE = 5


def can_show(people: Any, people_in_segment: Any) -> Any:
    """Tell whether enough customers are behind a rule, and in its segment. Either is NaN where it does not apply."""
    return ~(np.less(people, FEWEST_BEHIND_A_RULE) | np.less(people_in_segment, FEWEST_IN_GROUP))
