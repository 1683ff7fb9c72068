"""This module finds a text file's delimiter and quoting, and the line that breaks them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from relmine.caller import settings
from relmine.errors import InputError
from relmine.sources.files import words
from relmine.sources.files.decoding import PlainText
from relmine.sources.files.shape import SAMPLE_ROWS, Row
from relmine.sources.files.shifts import see_also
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


def has_quoted_rows(head: str) -> bool:
    """Tell whether each row was saved as one quoted cell, with no header that names that cell."""
    lines = [line.strip() for line in head.splitlines()[:SAMPLE_ROWS] if line.strip(" ,;")]
    cells = [match[1] for line in lines if (match := re.fullmatch(r'"((?:[^"]|"")*)"[,;]*', line))]
    parted = [cell for cell in cells if re.search(f"[{_DELIMITERS}]", cell) and not cell.startswith("[")]
    bare = [
        line
        for line in lines
        if not line.startswith('"') and re.search(f"[{_DELIMITERS}]", line.rstrip(",;"))
    ]
    unparted = sum(line.startswith('"') for line in lines) - len(cells)
    if not parted or unparted or len(bare) > len(parted) / 10:
        return False
    first = lines[0].strip('",;')
    if first in parted or re.search(f"[{_DELIMITERS}]", first) or any(first in cell for cell in parted):
        return True
    return lines[0].startswith('"') and not words.is_column_name(first)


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
    fits: Callable[[Row], bool] = lambda row: True,
    width: int = 0,
    error: Exception | None = None,
) -> InputError:
    """Find the rows that could not be read: DuckDB counts rows, where people count lines."""
    wrong = (
        (line, row)
        for line, row in islice(numbered_rows(target, text, dialect), skip, None)
        if any(map(str.strip, row)) and not fits(row)
    )
    if first := next(wrong, None):
        return _wrong_length(target, *first, width, dialect.delimiter, [line for line, _ in wrong])
    return InputError(f"cannot read {target.origin}: {first_line(error) if error else 'a row is broken.'}")


def numbered_rows(target: Target, text: PlainText, dialect: Dialect) -> Iterator[tuple[int, Row]]:
    """Yield each row with the number of the line on which it starts."""
    line = 1
    with text.path.open(encoding="utf-8") as file:
        reader = dialect.reader(file, strict=True)
        try:
            for row in reader:
                yield line, row
                line = reader.line_num + 1
        except csv.Error:
            raise InputError(
                f"line {line:,} of {target.origin} has a quote that is not closed where its cell ends.\n"
                'Close it, or write a quote inside a cell as "".'
            ) from None


def _wrong_length(
    target: Target, line: int, row: Row, expected: int, delimiter: str, others: Sequence[int]
) -> InputError:
    remedy = (
        f"Quote the cells that hold {delimiter!r}" if len(row) > expected else "Complete or remove the line"
    )
    return InputError(
        f"line {line:,} of {target.origin} has {counted(len(row), 'cell')} instead of {expected}: "
        f"{excerpt(delimiter.join(row))}.{see_also(others, 'line')}\n"
        f"{remedy}; if each row is a list of items, give {settings(layout='baskets')}."
    )
