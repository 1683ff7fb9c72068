"""These results list a job's runs, and what changed between two of them."""

from collections.abc import Iterator
from typing import Self

import pyarrow as pa

from relmine.output.changes import (
    ShownChanges,
    change_lines,
    change_text,
    change_word,
    is_measured,
    shown_changes,
)
from relmine.output.result import Info, Prose, Result
from relmine.output.terminal import table_lines
from relmine.output.text import wrapped

_NAMES = ("job", "step", "rule", "rule_id")


class Listing(Result):
    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        """What every row has alike is said once, which leaves room for the rest."""
        table = self._table
        alike = [name for name in _NAMES if name in table.column_names and len(table[name].unique()) == 1]
        empty = [name for name in table.column_names if table[name].null_count == len(table) > 0]
        yield from wrapped(", ".join(f"{name} {table[name][0]}" for name in alike), width)
        yield from table_lines(table.drop_columns(alike + empty), width)


class Changes(Prose):
    """Each row is a rule that changed between two periods, with its figures in both."""

    noun = "change"

    @classmethod
    def none(cls, note: str) -> Self:
        return cls(pa.table({}), Info(notes=[note]))

    @property
    def alerts(self) -> int:
        """This many of the changes are news."""
        return sum(row["alert"] for row in self)

    def lines(self, rows: int | None = None, width: int | None = None) -> Iterator[str]:
        if not len(self) and "runs" in self.info:
            yield "No change to report." if self.info.get("compared", True) else "Nothing was compared."
        elif len(self) and not any(map(is_measured, self)):
            yield from wrapped("No link changed among the products that sold in both periods.", width)
        shown = ShownChanges(list(self), "") if self._sorted_by else shown_changes(self, rows)
        for row in shown.rows:
            yield from change_lines(change_word(row), change_text(row), width)
        if shown.rest:
            yield from wrapped(f"{shown.rest} `relmine diff STORE --all` shows them.", width)
