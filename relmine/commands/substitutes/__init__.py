"""These are the options of `substitutes`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from relmine.commands import Command, CommandOptions
from relmine.deferred import deferred
from relmine.options.declare import option
from relmine.options.output import PlotOptions
from relmine.options.types import CountOrZero, Name

if TYPE_CHECKING:
    from relmine.commands.substitutes import computation
else:
    computation = deferred("relmine.commands.substitutes.computation")


@dataclass(frozen=True, kw_only=True)
class SubstitutesOptions(CommandOptions, PlotOptions):
    """Estimate where a product's sales would go if it were dropped."""

    about: Name | None = option(None, "ITEM", "Only the substitutes of this product.")
    top: CountOrZero = option(25, "N", "The most rows to give; 0 gives all.")
    one_kind: bool = option(False, "", "All the products meet one need, as the brands of one category do.")


substitutes = Command(SubstitutesOptions, lambda: computation.substitutes)
