"""What changed between two runs of a job."""

from collections.abc import Iterator
from typing import Self

import pyarrow as pa

from relmine.output.findings import change_text, wrapped
from relmine.results.base import Info, Prose


class Changes(Prose):
    noun = "change"

    @classmethod
    def none(cls, note: str) -> Self:
        return cls(pa.table({}), Info(notes=[note]))

    @property
    def alerts(self) -> int:
        """How many are reported for the first time."""
        return sum(row["alert"] for row in self)

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        if not len(self) and "runs" in self.info:
            yield "No change to report."
        for row in self:
            yield from wrapped(change_text(row), width, row["change"].ljust(10))
