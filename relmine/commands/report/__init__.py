"""These are the options of `report`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from relmine.commands import Command
from relmine.commands.discover import FindingOptions
from relmine.deferred import deferred

if TYPE_CHECKING:
    from relmine.commands.report import computation
else:
    computation = deferred("relmine.commands.report.computation")


@dataclass(frozen=True, kw_only=True)
class ReportOptions(FindingOptions):
    """Write one offline HTML page to send on."""


report = Command(ReportOptions, lambda: computation.report)
