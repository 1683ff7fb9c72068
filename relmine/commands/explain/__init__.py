"""These are the options of `explain`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from relmine.caller import settings
from relmine.commands import Command, CommandOptions
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.options.declare import option
from relmine.options.types import Name

if TYPE_CHECKING:
    from relmine.commands.explain import computation
else:
    computation = deferred("relmine.commands.explain.computation")


@dataclass(frozen=True, kw_only=True)
class ExplainOptions(CommandOptions):
    """Show one rule's counts, measures, verdict, breakdown and SQL."""

    if_: Sequence[Name] = option((), "ITEM", "A product, or a value such as age=25-34.")
    then: Sequence[Name] = option((), "ITEM", "The product that follows.")

    def check_together(self) -> None:
        super().check_together()
        if not (self.if_ and self.then):
            raise InputError(f"a rule needs two sides, as in {settings(if_='pasta', then='pasta sauce')}.")


explain = Command(ExplainOptions, lambda: computation.explain)
