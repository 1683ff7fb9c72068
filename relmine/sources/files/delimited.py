"""This module reads CSV and its relatives, and FIMI files, whose items are separated by spaces."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

import duckdb

from relmine.errors import InputError
from relmine.sources.files import paths, words
from relmine.sources.files.decoding import PlainText, plain_text
from relmine.sources.files.dialect import (
    SPACE,
    Dialect,
    broken_line,
    dialect_of,
    evenness,
    has_quoted_rows,
    numbered_rows,
)
from relmine.sources.files.grid import basket_cells, column_cells, items_in, keys_for, shape_notes
from relmine.sources.files.shape import Row, Shape, is_numbered, shape_of
from relmine.sources.files.table import Cells, Habits, NotATable, Target, literal, path_literal
from relmine.sources.files.utilities import holds_utilities, read_utilities

_SEP_LINE = re.compile(r'\A"?sep=([\t -~])"?[,;]*$', re.IGNORECASE | re.MULTILINE)


def read_delimited(target: Target, maybe_prose: bool) -> Cells:
    with plain_text(target) as text:
        head = text.head()
        if holds_utilities(head):
            return read_utilities(target, text)
        is_quoted = has_quoted_rows(head)
        if is_quoted:
            text.unquote()
            head = text.head()
        # DuckDB would leave the carriage returns inside a cell.
        if is_quoted or (text.had_returns and text.has_long_cells):
            target.recipe.originals.pop(path_literal(text.path), None)
        stated = _SEP_LINE.match(head)
        head = _SEP_LINE.sub("", head)
        dialect = Dialect(stated[1]) if stated else dialect_of(head, paths.suffix(target.path))
        sample = dialect.sample(head)
        if maybe_prose and (dialect.delimiter == SPACE or evenness(sample) < 0.8):
            raise NotATable(f"{target.origin} holds no table.")
        if not any(map(any, sample)):
            if re.search(r"\w", head):
                raise broken_line(target, text, dialect, 0)
            raise InputError(f"{target.origin} is empty.")
        shape = _shape(sample, dialect, target)
        notes = [*text.notes, *shape_notes(target, shape)]
        if shape.baskets:
            if len(sample) == 1:
                notes.append(f"{target.origin}: its only row was read as a basket, not as a header.")
            return _read_baskets(target, text, dialect, shape, notes)
        return _read_columns(target, text, dialect, shape, sample[shape.start :], notes)


def _shape(sample: Sequence[Row], dialect: Dialect, target: Target) -> Shape:
    layout = target.options.layout
    if dialect.delimiter != SPACE and paths.suffix(target.path) not in (".dat", ".basket"):
        return shape_of(sample, layout)
    remarks = list(takewhile(lambda row: not row or row[0].startswith(("#", "@", "%")), sample[:-1]))
    shape = shape_of([[]] * len(remarks) + list(sample[len(remarks) :]), layout or "baskets")
    return replace(shape, skipped=(*filter(None, remarks), *shape.skipped))


def _read_baskets(target: Target, text: PlainText, dialect: Dialect, shape: Shape, notes: list[str]) -> Cells:
    if dialect.delimiter == SPACE or not any(b'"' in marks for marks in text.marks('"')):
        lists = _split_lines(text, dialect, shape.start)
    else:
        width = _most_cells(text, dialect)
        rows = _parsed(text, dialect, shape.start, width)
        lists = f"SELECT [{', '.join(keys_for(width))}] AS lists FROM {rows}"
    try:
        return basket_cells(target, items_in(lists, shape), notes)
    except duckdb.InvalidInputException as error:
        raise broken_line(target, text, dialect, shape.start, error=error) from None


def _read_columns(
    target: Target, text: PlainText, dialect: Dialect, shape: Shape, body: Sequence[Row], notes: list[str]
) -> Cells:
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
    # Where the last cell is often empty, a stray delimiter pushes only an empty cell past the row's end.
    even = [row for row in body if len(row) == width]
    is_exact = (
        not runs_on and len(even) > len(lengths) / 2 and sum(not row[-1] for row in even) > len(even) / 5
    )
    if is_exact:
        broken.append(f"({beyond[0]} IS NOT NULL AND trim({cells[-1]}) <> '')")

    def fits(row: Row) -> bool:
        overflow = row[width - 1 :] if is_exact and len(row) > width else row[most if runs_on else width :]
        return len(row) >= fewest and not any(map(str.strip, overflow))

    parsed = _parsed(text, dialect, shape.start, most)
    rows = f"SELECT {' OR '.join(broken)} AS broken, {', '.join(cells)} FROM {parsed}"
    refuse = partial(broken_line, target, text, dialect, shape.start, fits, width)
    numbered = partial(numbered_rows, target, text, dialect)
    try:
        return column_cells(target, rows, width, shape, Habits(dialect.delimiter), notes, numbered, refuse)
    except duckdb.InvalidInputException as error:
        raise refuse(error) from None


def _most_cells(text: PlainText, dialect: Dialect) -> int:
    """Return an upper bound on the number of cells in a row."""
    blocks = (re.sub(rb'"[^"]*"', b"", marks) for marks in text.marks(f'"{dialect.delimiter}'))
    return 1 + max(max(map(len, block.split(b"\n"))) for block in blocks)


def _split_lines(text: PlainText, dialect: Dialect, skip: int) -> str:
    lines = text.lines(skip)
    if dialect.delimiter == SPACE:
        return f"SELECT string_split(replace(line, e'\\t', ' '), ' ') AS lists FROM {lines}"
    return f"SELECT string_split(line, {literal(dialect.delimiter)}) AS lists FROM {lines}"


def _parsed(text: PlainText, dialect: Dialect, skip: int, width: int) -> str:
    """Return SQL for `width` columns, in which an empty cell is '' and a cell past its row's end is NULL."""
    keys = keys_for(width)
    if dialect.delimiter == SPACE:
        cells = ", ".join(f"cells[{i + 1}] AS {key}" for i, key in enumerate(keys))
        filled = "list_filter(lists, lambda cell: cell <> '')"
        return f"(SELECT {cells} FROM (SELECT {filled} AS cells FROM ({_split_lines(text, dialect, skip)})))"
    # DuckDB cannot pad rows in parallel if a cell spans lines.
    parallel = not text.has_long_cells
    settings = (
        f"delim = {literal(dialect.delimiter)}, quote = '\"', escape = {literal(dialect.escape)}, "
        f"nullstr = e'\\x01', null_padding = true, parallel = {parallel}"
    )
    return text.read_csv(skip, keys, settings)
