"""Each writer stores the shop's tables in a folder, and returns the path that a user would give."""

import csv
import json
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

import xlsxwriter

_TYPES = {
    "INTEGER": r"0|-?[1-9]\d*",
    "DECIMAL(15,4)": r"-?(0|[1-9]\d*)(\.\d+)?",
    "DATE": r"\d{4}-\d\d-\d\d",
    "DATETIME": r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d",
}


@dataclass(frozen=True)
class Text:
    """This writes a delimited file for each table. `above`, `under_header` and `below` are lines that hold no data."""

    delimiter: str = ","
    decimal_mark: str = "."
    encoding: str = "utf-8"
    quoting: int = csv.QUOTE_MINIMAL
    above: str = ""
    under_header: str = ""
    below: str = ""

    def __call__(self, tables, shop, folder):
        for table in tables:
            with (folder / table.name).open("w", encoding=self.encoding, newline="") as file:
                writer = csv.writer(file, delimiter=self.delimiter, quoting=self.quoting, lineterminator="\n")
                file.write(self.above)
                writer.writerow(table.header)
                file.write(self.under_header)
                writer.writerows(table.rows(shop, self.decimal_mark))
                file.write(self.below)
        return folder if len(tables) > 1 else folder / tables[0].name


def database(tables, shop, folder):
    """Write a SQLite file, with the types that the cells have and the constraints that the layout declares."""
    path = folder / "shop.sqlite"
    keys = {table.name: table.key for table in tables}
    with closing(sqlite3.connect(path)) as connection, connection:
        for table in tables:
            rows = table.rows(shop)
            parts = [f'"{name}" {kind}' for name, kind in zip(table.header, _types(rows), strict=True)]
            if table.key:
                parts.append(f"PRIMARY KEY ({table.key})")
            for column, parent in table.links.items():
                parts.append(f'FOREIGN KEY ({column}) REFERENCES "{parent}" ({keys[parent]})')
            connection.execute(f'CREATE TABLE "{table.name}" ({", ".join(parts)})')
            connection.executemany(
                f'INSERT INTO "{table.name}" VALUES ({", ".join("?" * len(table.header))})',
                [[cell or None for cell in row] for row in rows],
            )
    return path


def workbook(tables, shop, folder):
    """Write a sheet for each table, with real numbers and dates."""
    path = folder / "shop.xlsx"
    readers = {"INTEGER": int, "DECIMAL(15,4)": float, "DATE": datetime.fromisoformat}
    with xlsxwriter.Workbook(path, {"default_date_format": "m/d/yyyy"}) as book:
        for table in tables:
            rows = table.rows(shop)
            sheet = book.add_worksheet(table.name)
            sheet.write_row(0, 0, table.header)
            for n, (kind, cells) in enumerate(zip(_types(rows), zip(*rows, strict=True), strict=True)):
                sheet.write_column(1, n, map(readers.get(kind, str), cells))
    return path


def documents(tables, shop, folder):
    """Write JSON Lines from a table of lines whose first column is the order, and whose cells are JSON.

    A header `a.b` is the member `b` of the object `a`, and `a[].b` is that of the line's entry in the list `a`.
    """
    [table] = tables
    path = folder / table.name
    with path.open("w", encoding="utf-8") as file:
        for _, rows in groupby(table.rows(shop), key=lambda row: row[0]):
            print(json.dumps(_document(table.header, list(rows))), file=file)
    return path


def _document(header, rows):
    document = {}
    for name, cells in zip(header, zip(*rows, strict=True), strict=True):
        values = [json.loads(cell) for cell in cells]
        outer, _, inner = name.partition(".")
        if outer.endswith("[]"):
            entries = document.setdefault(outer.removesuffix("[]"), [{} for _ in rows])
            for entry, value in zip(entries, values, strict=True):
                entry[inner] = value
        elif inner:
            document.setdefault(outer, {})[inner] = values[0]
        else:
            document[outer] = values[0]
    return document


def _types(rows):
    return [_type(set(cells) - {""}) for cells in zip(*rows, strict=True)]


def _type(cells):
    for name, pattern in _TYPES.items():
        if cells and all(re.fullmatch(pattern, cell) for cell in cells):
            return name
    return "TEXT"
