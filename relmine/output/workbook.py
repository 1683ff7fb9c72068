"""A result is written as an Excel workbook that a person can read.

XlsxWriter makes the workbook with its header, formats and info. It would take a Python call for every
cell, so the rows are spelled by DuckDB and put into its sheet afterwards.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from relmine.arrays import to_arrow
from relmine.caller import setting
from relmine.errors import InputError
from relmine.output.fields import is_key, with_rule
from relmine.output.spelling import spelled
from relmine.output.text import cell, info_json

_SHEET = "xl/worksheets/sheet1.xml"
_SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767
_CELL_DIGITS = 15
_TOO_LONG = "<too-long/>"
# A sheet counts days from the end of 1899, and takes 1900 for a leap year.
_DAY_OF_1970 = 25_569
_FIRST_TRUE_DAY = "1900-03-01"
_MEASURED_ROWS = 200
_FIGURE_WIDTH = 12
_WIDEST = 80
# XML cannot hold these characters, so a sheet has codes for them.
_CODED = [*range(9), *range(11, 32), 0xFFFE, 0xFFFF]

# The first pattern that matches a field's name gives its format.
_FRACTION_FORMATS = {
    r"\b[pq] value\b|^fisher p$|^score$": "[<0.001]0.0E+00;0.000",
    r"\b(support|confidence|share|rate|coverage)\b": "[<0.0001]0.0000%;0.00%",
    r"\b(count|baskets|customers)\b": "#,##0.0",
    r"\b(revenue|lift|conviction|odds|z)\b": "#,##0.00",
    r"\b(correlation|r|score)\b": "0.000",
}
# Any other whole number may be an id, which has no separators.
_WHOLE_FORMATS = {r"\b(count|baskets|customers|buyers|rows)\b|^n$": "#,##0", "": "0"}


def write_workbook(table: pa.Table, info: Mapping[str, Any], file: BinaryIO) -> None:
    if table.num_rows >= _SHEET_ROWS:
        raise InputError(
            f"{table.num_rows:,} rows do not fit on a sheet. Keep fewer with {setting('top')}, or write CSV or Parquet."
        )
    table = with_rule(table, 0, "→")
    frame = io.BytesIO()
    styles = _write_frame(table, info, frame)
    # A higher level of compression takes several times as long, and saves little.
    with (
        zipfile.ZipFile(frame) as parts,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
    ):
        for name in parts.namelist():
            content = parts.read(name)
            # Some spreadsheets refuse the large form of a zip file, so only a sheet that may need it has it.
            is_large = name == _SHEET and table.num_rows * table.num_columns > 20_000_000
            with book.open(name, "w", force_zip64=is_large) as part:
                part.writelines(_filled(content, table, styles) if name == _SHEET else [content])


def _write_frame(table: pa.Table, info: Mapping[str, Any], file: BinaryIO) -> list[int]:
    """Write the workbook without its rows, and return the number of each column's style."""
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("rows")
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, table.num_rows, table.num_columns - 1)
        heading = book.add_format({"bold": True, "bottom": 1})
        styles = []
        for place, field in enumerate(table.schema):
            styles.append(book.add_format({"num_format": _number_format(field, table.column_names)}))
            sheet.set_column(place, place, _width(field.name, table[place]), styles[-1])
            sheet.write_string(0, place, field.name, heading)
        _write_info(book.add_worksheet("info"), info)
    return [style.xf_index or 0 for style in styles]


def _write_info(sheet: Any, info: Mapping[str, Any]) -> None:
    sheet.set_column(0, 0, 2 * _FIGURE_WIDTH)
    sheet.set_column(1, 1, _WIDEST)
    fitting = {name: value for name, value in info.items() if len(info_json(value)) < _CELL_CHARACTERS}
    for row, (name, value) in enumerate(fitting.items()):
        sheet.write_string(row, 0, name)
        if value is None or isinstance(value, int | float):
            sheet.write(row, 1, value)
        else:
            # `write` would take some text for a formula or a link.
            sheet.write_string(row, 1, info_json(value) if isinstance(value, list | dict) else str(value))


def _number_format(field: pa.Field, fields: Sequence[str]) -> str:
    if pa.types.is_date(field.type):
        return "yyyy-mm-dd"
    if pa.types.is_timestamp(field.type):
        return "yyyy-mm-dd hh:mm"
    formats = {}
    if pa.types.is_integer(field.type):
        formats = _WHOLE_FORMATS
    elif pa.types.is_floating(field.type) and not is_key(field.name, fields):
        formats = _FRACTION_FORMATS
    words = field.name.replace("_", " ")
    return next((shown for pattern, shown in formats.items() if re.search(pattern, words)), "General")


def _width(name: str, column: pa.ChunkedArray) -> int:
    """Return the room that the first rows need, and that the heading does beside its filter's button."""
    if pa.types.is_timestamp(column.type):
        texts = ["yyyy-mm-dd hh:mm"]
    else:
        values = column.slice(0, _MEASURED_ROWS).to_pylist()
        texts = [info_json(value) if isinstance(value, list | dict) else cell(value) for value in values]
    return min(max(_FIGURE_WIDTH, len(name) + 4, *(len(text) + 2 for text in texts)), _WIDEST)


def _filled(sheet: bytes, table: pa.Table, styles: list[int]) -> Iterator[bytes]:
    """Yield the XML of a sheet that has only its header, with the table's rows put in."""
    extent = f'<dimension ref="A1:{xl_rowcol_to_cell(table.num_rows, table.num_columns - 1)}"/>'
    start, closing, end = re.sub(rb"<dimension [^>]*>", extent.encode(), sheet).partition(b"</sheetData>")
    yield start
    types = table.schema.types
    values = [
        f"to_json(c{n})::VARCHAR AS c{n}" if pa.types.is_nested(own) else f"c{n}"
        for n, own in enumerate(types)
    ]
    cells = ", ".join(f"coalesce({_cell(f'c{n}', own, styles[n])}, '<c/>')" for n, own in enumerate(types))
    numbered = table.append_column("row", to_arrow(np.arange(2, table.num_rows + 2)))
    number = f"c{len(types)}"
    for rows in spelled(
        numbered, f"""concat('<row r="', {number}, '">', {cells}, '</row>')""", [*values, number]
    ):
        text = rows.to_pybytes()
        if (place := text.find(_TOO_LONG.encode())) >= 0:
            row = int(re.findall(rb'<row r="(\d+)"', text[:place])[-1]) - 1
            raise InputError(f"row {row} has a cell that is too long for a sheet. Write CSV or Parquet.")
        yield text
    yield closing + end


def _cell(value: str, type_: pa.DataType, style: int) -> str:
    """Return the SQL that spells a value as a cell, or as NULL where the cell is empty."""

    def figure(number: str) -> str:
        return f"""'<c s="{style}"><v>' || {number} || '</v></c>'"""

    text = _text_cell(f"{value}::VARCHAR")
    if pa.types.is_boolean(type_):
        return f"""'<c t="b"><v>' || {value}::INTEGER || '</v></c>'"""
    if pa.types.is_floating(type_):
        return f"CASE WHEN isfinite({value}) THEN {figure(value)} END"
    if pa.types.is_integer(type_) or pa.types.is_decimal(type_):
        # A sheet would round a longer number, which is an id rather than a figure.
        return f"CASE WHEN abs({value}::DOUBLE) < 1e{_CELL_DIGITS} THEN {figure(value)} ELSE {text} END"
    if pa.types.is_date(type_) or pa.types.is_timestamp(type_):
        day = figure(f"(epoch({value}) / 86400 + {_DAY_OF_1970})")
        return f"CASE WHEN isfinite({value}) AND {value} >= '{_FIRST_TRUE_DAY}' THEN {day} ELSE {text} END"
    return text


def _text_cell(text: str) -> str:
    """Return the SQL of a cell that holds text, which a spreadsheet never takes for a formula."""
    escaped = rf"regexp_replace({text}, '_(x[0-9A-Fa-f]{{4}}_)', '_x005F_\1', 'g')"
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        escaped = f"replace({escaped}, '{character}', '{entity}')"
    coded = escaped
    for code in _CODED:
        coded = f"replace({coded}, chr({code}), '_x{code:04X}_')"
    uncommon = "".join(rf"\x{{{code:X}}}" for code in _CODED)
    content = f"""CASE WHEN NOT regexp_matches({text}, '[&<>{uncommon}]|_x') THEN {text}
        WHEN NOT regexp_matches({text}, '[{uncommon}]') THEN {escaped} ELSE {coded} END"""
    return f"""CASE WHEN length({text}) > {_CELL_CHARACTERS} THEN '{_TOO_LONG}'
        ELSE '<c t="inlineStr"><is><t xml:space="preserve">' || {content} || '</t></is></c>' END"""
