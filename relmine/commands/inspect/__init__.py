"""These are the options of `inspect`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from relmine.commands import Command, CommandOptions
from relmine.deferred import deferred
from relmine.options.declare import option
from relmine.options.types import File

if TYPE_CHECKING:
    from relmine.commands.inspect import computation
else:
    computation = deferred("relmine.commands.inspect.computation")


@dataclass(frozen=True, kw_only=True)
class InspectOptions(CommandOptions):
    """Show the model, the data's problems and a sensible threshold."""

    save: File | None = option(None, "FILE", "Write the model as TOML, for the model option to read.")


inspect = Command(InspectOptions, lambda: computation.inspect)
