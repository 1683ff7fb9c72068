"""A model carries this account of which lines are no sales."""

from typing import NamedTuple

from relmine.infer.fields import Field


class Unsold(NamedTuple):
    """The field is true on some lines that are no sales. The reason completes "Left out 12 lines …"."""

    marks: Field
    reason: str


class Sales(NamedTuple):
    unsold: tuple[Unsold, ...] = ()
    corrections: Field | None = None
    """This is true on a negative line that takes back only a part of what its own basket holds."""
    why_no_amount: str | None = None
    discounts: tuple[str, ...] = ()
    """These columns have been taken off the amount."""
    needs_whole_orders: bool = False
    """A line's amount may depend on the other lines of its order."""
