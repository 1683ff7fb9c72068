"""CSV and its relatives, and FIMI's items between spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile

import duckdb

from relmine.errors import InputError
from relmine.sources.files import paths, words
from relmine.sources.files.columns import Habits
from relmine.sources.files.decoding import PlainText, plain_text
from relmine.sources.files.grid import create_baskets, create_columns, keys_for, skipped_notes
from relmine.sources.files.shape import SAMPLE_ROWS, Row, Shape, is_numbered, shape_of
from relmine.sources.files.table import FileTable, Target, excerpt, first_line, literal
from relmine.wording import counted

# On a tie the first wins: commas also stand in numbers and names.
_DELIMITERS = "\t;|,"
_SPACE = " "
_SEP_LINE = re.compile(r'\A"?sep=([\t -~])"?[,;]*$', re.IGNORECASE | re.MULTILINE)
_LONGEST_LINE = 1 << 24


class NotATable(Exception):
    """A text file that stands beside data files holds something else."""


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    escape: str = '"'

    def rows(self, lines: Iterable[str]) -> Iterator[list[str]]:
        if self.delimiter == _SPACE:
            return (line.split() for line in lines)
        escape = None if self.escape == '"' else self.escape
        return csv.reader(lines, delimiter=self.delimiter, escapechar=escape, skipinitialspace=True)

    def sample(self, head: str) -> list[list[str]]:
        try:
            return [
                [cell.strip() for cell in row] for row in islice(self.rows(io.StringIO(head)), SAMPLE_ROWS)
            ]
        except csv.Error:
            return []


def read_delimited(target: Target, maybe_prose: bool) -> FileTable:
    with plain_text(target) as text:
        head = text.head()
        stated = _SEP_LINE.match(head)
        head = _SEP_LINE.sub("", head)
        dialect = Dialect(stated[1]) if stated else _dialect(head, paths.suffix(target.path))
        sample = dialect.sample(head)
        if maybe_prose and (dialect.delimiter == _SPACE or _evenness(sample) < 0.8):
            raise NotATable
        if not any(map(any, sample)):
            if re.search(r"\w", head):
                raise _broken(target, text, dialect, 0, range(_LONGEST_LINE))
            raise InputError(f"{target.origin} is empty.")
        shape = _shape(sample, dialect, target)
        notes = [*text.notes, *skipped_notes(target, shape)]
        if shape.baskets:
            return _read_baskets(target, text, dialect, shape, notes)
        return _read_columns(target, text, dialect, shape, sample[shape.start :], notes)


def _dialect(head: str, suffix: str) -> Dialect:
    # A quote after a backslash that does not end its cell: the way of MySQL and Spark.
    escape = "\\" if re.search(r'\\"[^"\t;|,\n]', head) else '"'
    dialects = [Dialect(delimiter, escape) for delimiter in _DELIMITERS if delimiter in head]

    def fit(dialect: Dialect) -> tuple[float, float]:
        rows = [row for row in dialect.sample(head) if any(row)]
        return _evenness(rows), sum(len(row) > 1 for row in rows) / max(len(rows), 1)

    fits = {dialect: sum(fit(dialect)) for dialect in dialects}
    best = max(dialects, key=fits.__getitem__, default=Dialect(","))
    spaced = suffix not in (".csv", ".tsv") or re.fullmatch(r"[0-9\s]+", head)
    return Dialect(_SPACE) if spaced and _SPACE in head and fits.get(best, 0) < 0.2 else best


def _evenness(rows: Sequence[Row]) -> float:
    """The share of rows that have the commonest number of cells above one."""
    lengths = Counter(len(row) for row in rows if any(row))
    return max((count / lengths.total() for length, count in lengths.items() if length > 1), default=0)


def _shape(sample: Sequence[Row], dialect: Dialect, target: Target) -> Shape:
    layout = target.options.layout
    if dialect.delimiter != _SPACE and paths.suffix(target.path) not in (".dat", ".basket"):
        return shape_of(sample, layout)
    remarks = list(takewhile(lambda row: not row or row[0].startswith(("#", "@", "%")), sample[:-1]))
    shape = shape_of([[]] * len(remarks) + list(sample[len(remarks) :]), layout or "baskets")
    return replace(shape, skipped=(*filter(None, remarks), *shape.skipped))


def _read_baskets(
    target: Target, text: PlainText, dialect: Dialect, shape: Shape, notes: list[str]
) -> FileTable:
    if dialect.delimiter == _SPACE or not any(b'"' in marks for marks in text.marks('"')):
        lists = _split_lines(text, dialect, shape.start)
    else:
        width = _most_cells(text, dialect)
        lists = f"SELECT [{', '.join(keys_for(width))}] AS lists FROM {_parsed(text, dialect, shape.start, width)}"
    try:
        return create_baskets(target, lists, notes)
    except duckdb.InvalidInputException as error:
        raise _broken(target, text, dialect, shape.start, range(_LONGEST_LINE), error) from None


def _read_columns(
    target: Target, text: PlainText, dialect: Dialect, shape: Shape, body: Sequence[Row], notes: list[str]
) -> FileTable:
    lengths = [len(row) for row in body if any(row)]
    width = len(shape.header) or Counter(lengths).most_common(1)[0][0]
    fewest = max((i + 1 for i, name in enumerate(shape.header) if name), default=width)
    short = sum(length < fewest for length in lengths)
    if is_numbered(shape.header):
        fewest = 1
    elif short >= max(3, len(lengths) / 5):
        fewest = 1
        notes.append(f"{target.origin}: many rows end early; their last cells were read as empty.")
    # Under `order,items` a list may run on without quotes.
    runs_on = bool(shape.header) and words.names_a_list(shape.header[-1]) and max(lengths, default=0) > width
    most = max(width, _most_cells(text, dialect) if runs_on else max(lengths, default=0) + 1)

    keys = keys_for(most)
    cells, beyond = keys[:width], keys[width:]
    broken = [f"{keys[fewest - 1]} IS NULL"]
    if runs_on:
        cells[-1] = f"concat_ws(',', {', '.join(keys[width - 1 :])}) AS {cells[-1]}"
    elif beyond:
        broken.append(f"trim(concat({', '.join(beyond)})) <> ''")
    rows = f"SELECT {' OR '.join(broken)} AS broken, {', '.join(cells)} FROM {_parsed(text, dialect, shape.start, most)}"

    def refuse(error: Exception | None = None) -> InputError:
        return _broken(
            target, text, dialect, shape.start, range(fewest, (most if runs_on else width) + 1), error
        )

    try:
        return create_columns(target, rows, width, shape, Habits(dialect.delimiter), notes, refuse)
    except duckdb.InvalidInputException as error:
        raise refuse(error) from None


def _most_cells(text: PlainText, dialect: Dialect) -> int:
    """No row has more cells than this."""
    blocks = (re.sub(rb'"[^"]*"', b"", marks) for marks in text.marks(f'"{dialect.delimiter}'))
    return 1 + max(max(map(len, block.split(b"\n"))) for block in blocks)


def _split_lines(text: PlainText, dialect: Dialect, skip: int) -> str:
    lines = text.lines(skip)
    if dialect.delimiter == _SPACE:
        return f"SELECT string_split(replace(line, e'\\t', ' '), ' ') AS lists FROM {lines}"
    return f"SELECT string_split(line, {literal(dialect.delimiter)}) AS lists FROM {lines}"


def _parsed(text: PlainText, dialect: Dialect, skip: int, width: int) -> str:
    """A relation of `width` columns, in which an empty cell is '' and a cell past its row's end is NULL."""
    keys = keys_for(width)
    if dialect.delimiter == _SPACE:
        cells = ", ".join(f"cells[{i + 1}] AS {key}" for i, key in enumerate(keys))
        lists = _split_lines(text, dialect, skip)
        return f"(SELECT {cells} FROM (SELECT list_filter(lists, lambda cell: cell <> '') AS cells FROM ({lists})))"
    # DuckDB cannot pad rows in parallel if a cell spans lines, which leaves a line with an unpaired quote.
    parallel = not any(b'"' in marks.replace(b'""', b"") for marks in text.marks('"'))
    settings = (
        f"delim = {literal(dialect.delimiter)}, quote = '\"', escape = {literal(dialect.escape)}, "
        f"nullstr = e'\\x01', null_padding = true, parallel = {parallel}"
    )
    return text.read_csv(skip, keys, settings)


def _broken(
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
        escape = None if dialect.escape == '"' else dialect.escape
        reader = csv.reader(
            file, delimiter=dialect.delimiter, escapechar=escape, skipinitialspace=True, strict=True
        )
        try:
            for position, row in enumerate(reader):
                too_long = any(map(str.strip, row[allowed[-1] :]))
                if position >= skip and any(map(str.strip, row)) and (too_long or len(row) < allowed[0]):
                    remedy = (
                        f"Put quotes around cells that hold {dialect.delimiter!r}"
                        if too_long
                        else "Complete or remove the line"
                    )
                    return InputError(
                        f"line {line:,} of {target.origin} has {counted(len(row), 'cell')} where {allowed[-1]} are "
                        f"expected: {excerpt(dialect.delimiter.join(row))}.\n"
                        f"{remedy}; if each row is a list of items, give --layout baskets."
                    )
                line = reader.line_num + 1
        except csv.Error:
            return InputError(
                f"line {line:,} of {target.origin} has a quote that is not closed where its cell ends.\n"
                'Close it, or write a quote inside a cell as "".'
            )
    return InputError(
        f"cannot read {target.origin}: {first_line(error) if error else 'its rows differ in length.'}"
    )
