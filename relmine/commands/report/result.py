"""The result of `report`."""

import html
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    pass
from relmine.commands.discover.result import Findings


class Report(Findings):
    """Its rows are the findings. `write("report.html")` gives the page."""

    content: dict[str, Any]

    def _page(self) -> str:
        from relmine.commands.report.page import page

        changes = None if self.changes is None else [row for row in self.changes.to_pylist() if row["change"]]
        return page(list(self), self.info, self.content, changes)

    def _repr_html_(self) -> str:
        frame = 'sandbox="allow-scripts allow-forms" width="100%" height="700"'
        return f'<iframe srcdoc="{html.escape(self._page())}" {frame}></iframe>'
