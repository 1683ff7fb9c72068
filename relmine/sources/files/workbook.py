"""Excel workbooks. Cells are read as text, so that a sheet is typed exactly like a CSV file."""

import re
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import duckdb

from relmine.errors import InputError
from relmine.sources.files.columns import Habits
from relmine.sources.files.grid import create_baskets, create_columns, keys_for, skipped_notes
from relmine.sources.files.shape import SAMPLE_ROWS, shape_of
from relmine.sources.files.table import FileTable, Target, first_line

_UNNAMED_SHEET = re.compile(r"(sheet|tabelle|feuil|hoja|foglio|blad|planilha|лист) ?\d*", re.IGNORECASE)


def read_workbook(target: Target, among_others: bool) -> Iterator[FileTable]:
    sheets = _filled_sheets(target)
    if not sheets:
        raise InputError(f"{target.origin} is empty.")
    for sheet, cells in sheets.items():
        # `orders.xlsx` and `products.xlsx` may both call their only sheet `Sheet1`.
        file_names_it = len(sheets) == 1 and (among_others or _UNNAMED_SHEET.fullmatch(sheet))
        name = target.name if file_names_it else sheet.strip()
        yield _read_sheet(replace(target, name=name, sheet=sheet), cells)


def _filled_sheets(target: Target) -> dict[str, Any]:
    """Each sheet that holds anything, as an Arrow batch of text that starts at its first filled row."""
    import fastexcel

    try:
        # From bytes, the content decides the format, and not the suffix.
        book = fastexcel.read_excel(target.path.read_bytes())
        sheets = {
            name: book.load_sheet(name, header_row=None, dtypes="string", whitespace_as_null=True).to_arrow()
            for name in book.sheet_names
        }
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"{target.origin} is damaged, protected by a password or not a workbook ({first_line(error)}).\n"
            "Open it and save it again as .xlsx or .csv."
        ) from None
    return {name: cells for name, cells in sheets.items() if _head(cells)}


def _head(cells: Any) -> list[list[str]]:
    columns = [column.to_pylist() for column in cells.slice(0, SAMPLE_ROWS).columns]
    rows = [[(cell or "").strip() for cell in row] for row in zip(*columns, strict=True)]
    return rows if any(map(any, rows)) else []


def _read_sheet(target: Target, cells: Any) -> FileTable:
    import pyarrow as pa

    shape = shape_of(_head(cells), target.options.layout)
    notes = skipped_notes(target, shape)
    keys = keys_for(cells.num_columns)
    view = f"relmine_{uuid.uuid4().hex}"
    target.connection.register(view, pa.Table.from_arrays(cells.slice(shape.start).columns, names=keys))
    try:
        if shape.baskets:
            return create_baskets(target, f"SELECT [{', '.join(keys)}] AS lists FROM {view}", notes)
        return create_columns(
            target, f"SELECT *, false AS broken FROM {view}", len(keys), shape, Habits(), notes
        )
    finally:
        with suppress(duckdb.Error):
            target.connection.unregister(view)
