"""The `report` command."""

from dataclasses import dataclass

from relmine.commands.discover import FindingOptions


@dataclass(frozen=True, kw_only=True)
class ReportOptions(FindingOptions):
    """Write one offline HTML page to send on."""
