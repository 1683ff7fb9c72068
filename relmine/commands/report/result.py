"""This is the result of `report`."""

import html
from collections.abc import Callable
from typing import Any

from relmine.commands.discover.result import Findings
from relmine.deferred import deferred

page = deferred("relmine.commands.report.page")


class Report(Findings):
    """The rows are the findings, and `write("report.html")` gives the page."""

    content: dict[str, Any]

    def conceal(self, hidden: Callable[[Any], Any]) -> None:
        super().conceal(hidden)
        self.content = self.content | {
            name: hidden(self.content[name]) for name in ("sql", "summary", "cautions")
        }

    def _page(self) -> str:
        changes = None if self.changes is None else [row for row in self.changes.to_pylist() if row["change"]]
        return page.page(list(self), self.info, self.content, changes)

    def _repr_html_(self) -> str:
        frame = 'sandbox="allow-scripts allow-downloads" width="100%" height="700"'
        return f'<iframe srcdoc="{html.escape(self._page())}" {frame}></iframe>'
