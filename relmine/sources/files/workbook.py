"""An Excel workbook's cells are read as text, so that a sheet is typed exactly like a CSV file."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.sources.files.grid import basket_cells, column_cells, items_in, keys_for, shape_notes
from relmine.sources.files.shape import SAMPLE_ROWS, shape_of
from relmine.sources.files.table import Cells, Habits, Target
from relmine.wording import counted

if TYPE_CHECKING:
    from fastexcel import ExcelReader

fastexcel = deferred("fastexcel")
pa = deferred("pyarrow")

_UNNAMED_SHEET = re.compile(r"(sheet|tabelle|feuil|hoja|foglio|blad|planilha|лист) ?\d*", re.IGNORECASE)


def read_workbook(target: Target, among_others: bool) -> Iterator[Cells]:
    try:
        # From bytes, the content decides the format, and not the suffix.
        book = fastexcel.read_excel(target.path.read_bytes())
        sheets = [sheet for name in book.sheet_names if (sheet := _Sheet(book, name)).is_filled]
    except fastexcel.FastExcelError:
        raise InputError(
            f"{target.origin} is empty, damaged, protected by a password or not a workbook.\n"
            "Open it and save it again as .xlsx or .csv."
        ) from None
    if not sheets:
        raise InputError(f"{target.origin} is empty.")
    for sheet in sheets:
        # `orders.xlsx` and `products.xlsx` may both call their only sheet `Sheet1`.
        file_names_it = len(sheets) == 1 and (among_others or _UNNAMED_SHEET.fullmatch(sheet.name))
        name = target.name if file_names_it else sheet.name.strip()
        yield _read_sheet(replace(target, name=name, sheet=sheet.name), sheet)


class _Sheet:
    """This holds a sheet's cells as Arrow columns of text, from its first filled row on."""

    def __init__(self, book: "ExcelReader", name: str) -> None:
        self.book, self.name = book, name
        self.cells, errors = book.load_sheet(name, header_row=None, dtypes="string").to_arrow_with_errors()
        self.error_count = len(errors.errors) if errors else 0
        self.keys = keys_for(self.cells.num_columns)
        columns = [column.to_pylist() for column in self.cells.slice(0, SAMPLE_ROWS).columns]
        self.head = [[(cell or "").strip() for cell in row] for row in zip(*columns, strict=True)]
        self.is_filled = any(map(any, self.head))

    def numbered_rows(self) -> Iterator[tuple[int, list[str]]]:
        whole = self.book.load_sheet(self.name, header_row=None, skip_rows=0, dtypes="string").to_arrow()
        for number, row in enumerate(zip(*(column.to_pylist() for column in whole.columns), strict=True), 1):
            yield number, [cell or "" for cell in row]

    def has_own_numbers(self, key: str) -> bool:
        # Asked for as flags, the cells that hold text come back empty.
        flags = self.book.load_sheet(self.name, header_row=None, dtypes="boolean").to_arrow()
        return len(flags.column(self.keys.index(key)).drop_null()) > 0


def _read_sheet(target: Target, sheet: _Sheet) -> Cells:
    shape = shape_of(sheet.head, target.options.layout)
    notes = shape_notes(target, shape)
    if sheet.error_count:
        cells = counted(sheet.error_count, "cell")
        notes.append(f"{target.origin}: read {cells} with an error such as #DIV/0! as empty.")
    body = pa.Table.from_arrays(sheet.cells.slice(shape.start).columns, names=sheet.keys)
    with target.viewing(body) as view:
        if shape.baskets:
            lists = f"SELECT [{', '.join(sheet.keys)}] AS lists FROM {view}"
            return basket_cells(target, items_in(lists, shape), notes)
        rows = f"SELECT *, false AS broken FROM {view}"
        habits = Habits(has_own_numbers=sheet.has_own_numbers)
        return column_cells(target, rows, len(sheet.keys), shape, habits, notes, sheet.numbered_rows)
