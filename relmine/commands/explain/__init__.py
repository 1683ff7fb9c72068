"""The `explain` command."""

from collections.abc import Sequence
from dataclasses import dataclass

from relmine.errors import InputError
from relmine.options import checks
from relmine.options.declare import option
from relmine.options.mining import CommandOptions


@dataclass(frozen=True, kw_only=True)
class ExplainOptions(CommandOptions):
    """Show one rule's counts, measures, verdict, breakdown and SQL."""

    if_: Sequence[str] = option(
        (), "ITEM", checks.name, "A product, or a value such as age=25-34.", flag="--if"
    )
    then: Sequence[str] = option((), "ITEM", checks.name, "The product that follows.")

    def check_together(self) -> None:
        if not (self.if_ and self.then):
            raise InputError("a rule needs --if and --then, as in --if pasta --then 'pasta sauce'.")
