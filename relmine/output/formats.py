"""These functions write a result's rows and info in each file format, and never shorten anything."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from relmine.arrays import to_numpy
from relmine.deferred import deferred
from relmine.output.fields import with_rule
from relmine.output.spelling import BATCH_ROWS, spelled
from relmine.output.text import cell, harmless, info_json

parquet = deferred("pyarrow.parquet")
workbook = deferred("relmine.output.workbook")

INFO_KEY = "relmine.info"
_FORMULA = r"^\s*[=+@-]|^[\t\r]"
_MARKUP = re.compile(r"[\\`*\[\]|&~$]|<(?=[A-Za-z/!?])|(?<![^\W_])_|_(?![^\W_])")

Info = Mapping[str, Any]


def write_json(table: pa.Table, info: Info, file: BinaryIO) -> None:
    file.write(f'{{"info": {info_json(info)},\n"rows": ['.encode())
    pairs = ", ".join(f"{_quoted(name)} := c{index}" for index, name in enumerate(table.column_names))
    for number, text in enumerate(spelled(table, f"',' || chr(10) || to_json(struct_pack({pairs}))")):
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

    # Excel reads a CSV file in the computer's own encoding, which would garble a real arrow.
    table = with_rule(table, table.num_columns, "->")
    guarded = ("'" + name if re.match(_FORMULA, name) else name for name in table.column_names)
    file.write((",".join(name if name.isidentifier() else _quoted(name) for name in guarded) + "\n").encode())
    fields = ", ',', ".join(field(f"c{index}", type_) for index, type_ in enumerate(table.schema.types))
    file.writelines(spelled(table, f"concat({fields}, chr(10))"))


def write_parquet(table: pa.Table, info: Info, file: BinaryIO) -> None:
    # Without the Arrow schema, every reader sees plain lists of strings.
    with parquet.ParquetWriter(file, table.schema, store_schema=False, write_statistics=False) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({INFO_KEY: info_json(info)})


def write_markdown(table: pa.Table, info: Info, file: BinaryIO) -> None:
    @cache
    def escaped(text: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", harmless(text))

    listed = lru_cache(maxsize=None, typed=True)(lambda name: escaped(cell([name])))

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
    workbook.write_workbook(table, info, file)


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
        places = to_numpy(flat.indices)
        if flat.null_count:
            places = np.where(to_numpy(flat.is_null(), np.uint8), -1, places)
        names = np.array([*flat.dictionary.to_pylist(), None], object)[places].tolist()
        offsets = to_numpy(chunk.offsets) if len(chunk) else np.zeros(1, int)
        rows += [names[start:stop] for start, stop in pairwise((offsets - offsets[0]).tolist())]
    return rows


def _rows(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    for start in range(0, table.num_rows, BATCH_ROWS):
        yield from zip(*map(python_values, table.slice(start, BATCH_ROWS).columns), strict=True)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
