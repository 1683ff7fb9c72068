"""These are the options of `product`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from relmine.caller import setting
from relmine.commands import Command, CommandOptions
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.options.declare import option
from relmine.options.output import PlotOptions
from relmine.options.types import Name

if TYPE_CHECKING:
    from relmine.commands.product import computation
else:
    computation = deferred("relmine.commands.product.computation")


@dataclass(frozen=True, kw_only=True)
class ProductOptions(CommandOptions, PlotOptions):
    """Put one product on one screen: its sales, its buyers, and what goes with it, replaces it and follows it."""

    about: Name | None = option(None, "ITEM", "The product, or a category.")

    def check_together(self) -> None:
        super().check_together()
        if self.about is None:
            raise InputError(f"say which product, with {setting('about')}.")


product = Command(ProductOptions, lambda: computation.product)
