"""The `inspect` command."""

from dataclasses import dataclass
from os import PathLike

from relmine.options import checks
from relmine.options.declare import option
from relmine.options.mining import CommandOptions


@dataclass(frozen=True, kw_only=True)
class InspectOptions(CommandOptions):
    """Show the model, the data's problems and a sensible threshold."""

    save: str | PathLike[str] | None = option(
        None, "FILE", checks.path, "Write the model for --model to read."
    )
