"""This module finds a text file's delimiter and quoting, and the line that breaks them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from relmine.caller import settings
from relmine.errors import InputError
from relmine.sources.files.decoding import PlainText
from relmine.sources.files.shape import SAMPLE_ROWS, Row
from relmine.sources.files.table import Target, excerpt, first_line
from relmine.wording import counted

SPACE = " "
# On a tie the first wins: commas also stand in numbers and names.
_DELIMITERS = "\t;|,"


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    escape: str = '"'

    def reader(self, lines: Iterable[str], strict: bool = False) -> Any:
        escape = None if self.escape == '"' else self.escape
        if self.delimiter == SPACE:
            return csv.reader(
                (" ".join(line.split()) for line in lines), delimiter=SPACE, quoting=csv.QUOTE_NONE
            )
        return csv.reader(
            lines, delimiter=self.delimiter, escapechar=escape, skipinitialspace=True, strict=strict
        )

    def sample(self, head: str) -> list[list[str]]:
        """Return the first rows with their cells trimmed, or none if an unclosed quote swallows them."""
        try:
            rows = islice(self.reader(io.StringIO(head)), SAMPLE_ROWS)
            return [[cell.strip() for cell in row] for row in rows]
        except csv.Error:
            return []


def dialect_of(head: str, suffix: str) -> Dialect:
    # A quote after a backslash that does not end its cell: the way of MySQL and Spark.
    escape = "\\" if re.search(r'\\"(?:[^"\t;|,\n]|"[\t;|,\n])', head) else '"'
    dialects = [Dialect(delimiter, escape) for delimiter in _DELIMITERS if delimiter in head]
    fits = {dialect: _fit(dialect.sample(head)) for dialect in dialects}
    best = max(dialects, key=fits.__getitem__, default=Dialect(","))
    only_codes = suffix != ".tsv" and re.fullmatch(r"[0-9\s]+", head)
    unparted = suffix not in (".csv", ".tsv") and fits.get(best, 0) < 0.3
    return Dialect(SPACE) if SPACE in head and (only_codes or unparted) else best


def evenness(rows: Sequence[Row]) -> float:
    """Return the share of rows that have the commonest number of cells above one."""
    lengths = Counter(len(row) for row in rows if any(row))
    return max((count / lengths.total() for length, count in lengths.items() if length > 1), default=0)


def _fit(rows: Sequence[Row]) -> float:
    """Score a delimiter by how many rows it splits, and how evenly."""
    parted = [len(row) > 1 for row in rows if any(row)]
    return evenness(rows) + sum(parted) / max(len(parted), 1)


def broken_line(
    target: Target,
    text: PlainText,
    dialect: Dialect,
    skip: int,
    allowed: range,
    error: Exception | None = None,
) -> InputError:
    """Find the row that could not be read: DuckDB counts rows, where people count lines."""
    line = 1
    with text.path.open(encoding="utf-8") as file:
        reader = dialect.reader(file, strict=True)
        try:
            for position, row in enumerate(reader):
                filled = position >= skip and any(map(str.strip, row))
                if filled and (len(row) < allowed[0] or any(map(str.strip, row[allowed[-1] :]))):
                    return _wrong_length(target, line, row, allowed[-1], dialect.delimiter)
                line = reader.line_num + 1
        except csv.Error:
            return InputError(
                f"line {line:,} of {target.origin} has a quote that is not closed where its cell ends.\n"
                'Close it, or write a quote inside a cell as "".'
            )
    return InputError(f"cannot read {target.origin}: {first_line(error) if error else 'a row is broken.'}")


def _wrong_length(target: Target, line: int, row: Row, expected: int, delimiter: str) -> InputError:
    remedy = (
        f"Quote the cells that hold {delimiter!r}" if len(row) > expected else "Complete or remove the line"
    )
    return InputError(
        f"line {line:,} of {target.origin} has {counted(len(row), 'cell')} instead of {expected}: "
        f"{excerpt(delimiter.join(row))}.\n"
        f"{remedy}; if each row is a list of items, give {settings(layout='baskets')}."
    )
