"""These are the options of `compare`."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

from relmine.caller import setting, settings
from relmine.commands import Command, CommandOptions
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.options.declare import option
from relmine.options.output import PlotOptions
from relmine.options.types import CountOrZero, Name, ReadBy

if TYPE_CHECKING:
    from relmine.commands.compare import computation
else:
    computation = deferred("relmine.commands.compare.computation")


def ends_of(side: str) -> tuple[str, str] | None:
    """Return a period's start and end, which are empty where it is open, or None for an attribute's value."""
    if "=" in side:
        return None
    start, end = side.split("..")
    return start.strip(), end.strip()


def _side(value: Any) -> str | None:
    ends = ends_of(str.strip(value))
    if ends is None:
        return value if all(part.strip() for part in value.split("=", 1)) else None
    moments = [datetime.fromisoformat(end) for end in ends if end]
    return value if len(moments) == 1 or moments[0] < moments[1] else None


_ACCEPTED = (
    "give a period such as 2025-07-01..2025-10-01, whose end is later than its start and is not part of it, "
    "or a group such as region=South."
)
Side = Annotated[str, ReadBy(_side, _ACCEPTED)]


@dataclass(frozen=True, kw_only=True)
class CompareOptions(CommandOptions, PlotOptions):
    """Say how two periods, or two groups of baskets, differ by more than noise."""

    first: Side | None = option(
        None, "X", "A period such as 2025-07-01..2025-10-01, without its last date, or a group: region=South."
    )
    second: Side | None = option(None, "Y", "The period or group to set against the first.")
    about: Name | None = option(None, "ITEM", "Only the differences that involve this product.")
    top: CountOrZero = option(10, "N", "The most differences of each kind to give; 0 gives all.")

    def check_together(self) -> None:
        super().check_together()
        if self.first is None or self.second is None:
            example = settings(first="2025-07-01..2025-10-01", second="2025-10-01..2026-01-01")
            raise InputError(f"compare needs {setting('first')} and {setting('second')}, as in {example}.")

    @property
    def is_in_order(self) -> bool:
        """Both sides are periods, and the first is the earlier."""
        first, second = (ends_of(str(side)) for side in (self.first, self.second))
        return bool(first and second and first[0] < second[0])


compare = Command(CompareOptions, lambda: computation.compare)
