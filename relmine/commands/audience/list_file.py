"""A list that `audience` wrote is read back from any of its formats, also after a spreadsheet has saved it."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from relmine.commands.audience import CONTACT, HOLDOUT
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.options.source import FileOptions
from relmine.sources.duckdb_file import open_duckdb
from relmine.sources.files.decoding import plain_text
from relmine.sources.files.dialect import dialect_of
from relmine.sources.files.table import Target

fastexcel = deferred("fastexcel")
parquet = deferred("pyarrow.parquet")

_COLUMNS = ("customer", "group")
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TABLE_ROW = re.compile(rf"^(\S.*?) {{2,}}[0-9.]+ {{2,}}({CONTACT}|{HOLDOUT})\b", re.MULTILINE)

Rows = Iterable[Sequence[Any]]


class Listed(NamedTuple):
    members: list[tuple[str, str]]
    """Each is a customer's key, as the file spells it, and their group."""
    may_be_resaved: bool
    """A spreadsheet may have turned keys such as 007 into numbers."""


def read_list(path: Path) -> Listed:
    """Read the file by its content, since its suffix need not name its format."""
    try:
        with path.open("rb") as file:
            start = file.read(4)
        if start == b"PAR1":
            return Listed(_members(path, _rows_of(parquet.ParquetFile(path).read())), False)
        if start in _WORKBOOK_STARTS:
            return Listed(_members(path, _sheet_rows(path)), True)
        return _from_text(path, _text_of(path))
    except InputError:
        # It is also a ValueError, but it already names its cause.
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}.") from None
    except (ValueError, LookupError, TypeError, pa.ArrowException):
        raise _not_a_list(path) from None


def _from_text(path: Path, text: str) -> Listed:
    if text.startswith("{"):
        rows: Rows = [_COLUMNS, *([row[name] for name in _COLUMNS] for row in json.loads(text)["rows"])]
    elif text.startswith("|"):
        header, _, *body = map(_markdown_cells, filter(None, text.split("\n")))
        rows = [header, *body]
    elif re.search("^─+  ─", text, re.MULTILINE):
        rows = [_COLUMNS, *_TABLE_ROW.findall(text)]
    else:
        lines = text.splitlines(keepends=True)
        return Listed(_members(path, dialect_of(lines[0], ".csv").reader(lines)), True)
    return Listed(_members(path, rows), False)


def _text_of(path: Path) -> str:
    with closing(open_duckdb()) as connection, ExitStack() as cleanups:
        target = Target(connection, path, path.stem, FileOptions(), cleanups)
        return cleanups.enter_context(plain_text(target)).path.read_text("utf-8").lstrip()


def _markdown_cells(line: str) -> list[str]:
    return [re.sub(r"\\(.)", r"\1", cell.strip()) for cell in re.findall(r"((?:\\.|[^|\\])*)\|", line[1:])]


def _sheet_rows(path: Path) -> Rows:
    try:
        book = fastexcel.read_excel(path.read_bytes())
        sheet = "rows" if "rows" in book.sheet_names else 0
        return _rows_of(pa.table(book.load_sheet(sheet, dtypes="string").to_arrow()))
    except fastexcel.FastExcelError:
        raise _not_a_list(path) from None


def _rows_of(table: pa.Table) -> Rows:
    names = [name for name in table.column_names if name.strip().lower() in _COLUMNS]
    return [names, *zip(*(table[name].to_pylist() for name in names), strict=True)]


def _members(path: Path, rows: Rows) -> list[tuple[str, str]]:
    body = iter(rows)
    header = [name.strip().lower() for name in next(body)]
    customer, group = map(header.index, _COLUMNS)
    members = [(str(row[customer]), str(row[group]).strip().lower()) for row in body if any(row)]
    for key, name in members:
        if name not in (CONTACT, HOLDOUT):
            raise InputError(
                f"{path} puts customer {key!r} in the group {name!r}, but the groups are {CONTACT} and {HOLDOUT}."
            )
    return members


def _not_a_list(path: Path) -> InputError:
    return InputError(f"{path} is not a list that audience wrote, with the columns customer and group.")
