"""These functions write a result's rows and info in each file format, and never shorten anything."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from decimal import Decimal
from functools import cache
from itertools import pairwise
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from relmine.arrays import to_numpy
from relmine.caller import setting
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.output.text import cell, harmless
from relmine.sources.duckdb_file import open_duckdb

parquet = deferred("pyarrow.parquet")
xlsxwriter = deferred("xlsxwriter")

INFO_KEY = "relmine.info"
_BATCH_ROWS = 1 << 17
_FORMULA = r"^\s*[=+@-]|^[\t\r]"
_MARKUP = re.compile(r"[\\`*\[\]|&~$]|<(?=[A-Za-z/!?])|(?<![^\W_])_|_(?![^\W_])")
_SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767
_CELL_DIGITS = 15

Info = Mapping[str, Any]


def info_json(info: Info) -> str:
    return json.dumps(info, ensure_ascii=False, allow_nan=False, default=str)


def write_json(table: pa.Table, info: Info, file: BinaryIO) -> None:
    file.write(f'{{"info": {info_json(info)},\n"rows": ['.encode())
    pairs = ", ".join(f"{_quoted(name)} := c{index}" for index, name in enumerate(table.column_names))
    for number, text in enumerate(_spelled(table, f"',' || chr(10) || to_json(struct_pack({pairs}))")):
        file.write(text if number else text[1:])
    file.write(b"\n]}\n")


def write_csv(table: pa.Table, info: Info, file: BinaryIO) -> None:
    # PyArrow's writer spells 1.0 as 1, so Polars takes a column that starts with such figures for integers, and fails.
    def field(value: str, type_: pa.DataType) -> str:
        if pa.types.is_nested(type_):
            value = f"to_json({value})"
        elif pa.types.is_string(type_) or pa.types.is_large_string(type_) or pa.types.is_dictionary(type_):
            runs = f"regexp_matches({value}, '{_FORMULA}') AND try_cast({value} AS DOUBLE) IS NULL"
            value = f"CASE WHEN {runs} THEN '''' || {value} ELSE {value} END"
        else:
            return value
        return f"""'"' || replace({value}, '"', '""') || '"' """

    guarded = ("'" + name if re.match(_FORMULA, name) else name for name in table.column_names)
    file.write((",".join(name if name.isidentifier() else _quoted(name) for name in guarded) + "\n").encode())
    fields = ", ',', ".join(field(f"c{index}", type_) for index, type_ in enumerate(table.schema.types))
    file.writelines(_spelled(table, f"concat({fields}, chr(10))"))


def write_parquet(table: pa.Table, info: Info, file: BinaryIO) -> None:
    # Without the Arrow schema, every reader sees plain lists of strings.
    with parquet.ParquetWriter(file, table.schema, store_schema=False, write_statistics=False) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({INFO_KEY: info_json(info)})


def write_markdown(table: pa.Table, info: Info, file: BinaryIO) -> None:
    @cache
    def escaped(text: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", harmless(text))

    listed = cache(lambda name: escaped(cell([name])))

    def text(value: Any) -> str:
        if type(value) is list:
            return ", ".join(map(listed, value))
        return escaped(value) if type(value) is str else cell(value)

    def line(values: Iterable[Any]) -> bytes:
        return f"| {' | '.join(map(text, values))} |\n".encode()

    alignments = ("---:" if pa.types.is_primitive(field.type) else "---" for field in table.schema)
    file.write(line(table.column_names) + f"|{'|'.join(alignments)}|\n".encode())
    file.writelines(map(line, _rows(table)))


def write_xlsx(table: pa.Table, info: Info, file: BinaryIO) -> None:
    if table.num_rows >= _SHEET_ROWS:
        raise InputError(
            f"{table.num_rows:,} rows do not fit on a sheet. Keep fewer with {setting('top')}, or write CSV or Parquet."
        )

    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode

    def put(sheet: Any, row: int, values: Any) -> None:
        for column, value in enumerate(values):
            # A sheet would round a longer whole number, which is an id rather than a figure.
            if type(value) in (int, Decimal) and abs(value) >= 10**_CELL_DIGITS:
                sheet.write_string(row, column, f"{Decimal(value):f}")
                continue
            if type(value) in (int, float):
                sheet.write_number(row, column, value)
                continue
            text = encode(value) if isinstance(value, list | dict) else value
            if isinstance(text, str) and len(text) > _CELL_CHARACTERS:
                raise InputError(f"row {row} has a cell that is too long for a sheet. Write CSV or Parquet.")
            # `write` would take some text for a formula or a link.
            (sheet.write_string if isinstance(text, str) else sheet.write)(row, column, text)

    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm", "remove_timezone": True}
    with xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet("rows")
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, table.num_rows, table.num_columns - 1)
        for index, field in enumerate(table.schema):
            sheet.set_column(
                index, index, max(len(field.name) + 4, 12 if pa.types.is_primitive(field.type) else 32)
            )
        put(sheet, 0, table.column_names)
        for number, row in enumerate(_rows(table), start=1):
            put(sheet, number, row)
        about = book.add_worksheet("info")
        for number, (key, value) in enumerate(info.items()):
            if len(info_json({key: value})) < _CELL_CHARACTERS:
                put(about, number, (key, value))


WRITERS: dict[str, Callable[[pa.Table, Info, BinaryIO], None]] = {
    "json": write_json,
    "csv": write_csv,
    "parquet": write_parquet,
    "markdown": write_markdown,
    "xlsx": write_xlsx,
}


def python_values(column: pa.ChunkedArray) -> list[Any]:
    """Return a column's values as `to_pylist` does, but let equal names share one string to save memory."""
    is_list = pa.types.is_list(column.type) or pa.types.is_large_list(column.type)
    if not (is_list and pa.types.is_dictionary(column.type.value_type)):
        return list(column.to_pylist())
    rows: list[Any] = []
    for chunk in column.chunks:
        flat = chunk.flatten()
        names = np.array(flat.dictionary.to_pylist(), object)[to_numpy(flat.indices)].tolist()
        offsets = to_numpy(chunk.offsets) if len(chunk) else np.zeros(1, int)
        rows += [names[start:stop] for start, stop in pairwise((offsets - offsets[0]).tolist())]
    return rows


def _rows(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    for start in range(0, table.num_rows, _BATCH_ROWS):
        yield from zip(*map(python_values, table.slice(start, _BATCH_ROWS).columns), strict=True)


def _spelled(table: pa.Table, line: str) -> Iterator[pa.Buffer]:
    """Yield the rows as text, in order. `line` is the SQL that spells one row from the columns `c0`, `c1` and so on.

    DuckDB's COPY cannot do this, because it writes only to a path, and never to an open stream such as stdout.
    """
    with closing(open_duckdb()) as connection:
        connection.register("result", table.rename_columns([f"c{n}" for n in range(table.num_columns)]))
        with connection.sql(f"SELECT {line} FROM result").to_arrow_reader(_BATCH_ROWS) as reader:
            for lines in (batch.column(0) for batch in reader if batch.num_rows):
                offsets = np.frombuffer(lines.buffers()[1], np.int32)[lines.offset :]
                yield lines.buffers()[2][offsets[0] : offsets[len(lines)]]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
