"""This option puts a result's rows in order."""

from dataclasses import dataclass

from relmine.options.declare import option
from relmine.options.output import OutputOptions
from relmine.options.types import Text


@dataclass(frozen=True, kw_only=True)
class OrderOptions(OutputOptions):
    sort: Text | None = option(
        None,
        "FIELD",
        "Order by these fields, figures highest first and names from A: confidence,count or lift:asc.",
    )
