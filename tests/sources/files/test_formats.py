"""Workbooks and JSON Lines."""

from datetime import date, datetime, time

import duckdb
import openpyxl
import pytest

from relmine.options.source import FileOptions
from relmine.sources.files import read_tables

HEADER = ["order", "day", "clock", "moment", "code", "price"]
ROWS = [
    (1, date(2025, 1, 2), time(9, 30), datetime(2025, 1, 2, 9, 30, 1), "007", 1.234),
    (2, date(2025, 1, 3), time(18), datetime(2025, 1, 3, 18), "7", 4.0),
]


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook(write_only=True)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "shop.xlsx")
        return tmp_path / "shop.xlsx"

    return workbook


def test_a_sheet_keeps_its_values(read, workbook):
    table = read(workbook(Sheet1=[HEADER, *ROWS]), decimal="comma")
    assert (table.name, list(table.types), table.rows) == ("shop", HEADER, ROWS)
    assert (table.notes, table.doubts) == ((), {})


def test_the_old_excel_format(read, fixtures):
    table = read(fixtures / "files/lines.xls")
    assert table.rows == [(1, date(2025, 1, 2), "Café", 3.5), (2, date(2025, 1, 3), "007", 4.0)]


def test_a_table_may_stand_anywhere_between_a_title_and_totals(read, workbook):
    rows = [
        [],
        ["Sales"],
        [],
        *([None, *row] for row in [HEADER, ROWS[0], [], ROWS[1], ["Total", *[None] * 4, 5.2]]),
    ]
    table = read(workbook(lines=rows))
    assert (table.name, list(table.types), table.rows, len(table.notes)) == ("lines", HEADER, ROWS, 2)


def test_each_filled_sheet_is_a_table(workbook):
    path = workbook(about=[["Exported from the till"]], blank=[[" "]], lines=[HEADER, *ROWS], none=[])
    assert [table.name for table in read_tables(duckdb.connect(), path, FileOptions())] == ["about", "lines"]


def test_a_sheet_of_baskets(read, workbook):
    baskets = [["tea", "jam"], ["jam"], ["milk", "tea", "jam"]]
    assert read(workbook(Sheet1=baskets)).values == baskets


def test_numbers_typed_as_text_follow_their_own_marks(read, workbook):
    table = read(workbook(Sheet1=[["price", "weight", "quantity"], ["3,50", 1.234, "1.200"]]))
    assert (table.rows, table.doubts) == ([(3.5, 1.234, 1200)], {})


def test_a_late_text_cell_is_not_lost(read, workbook):
    assert read(workbook(Sheet1=[["order", "item"], *[[1, 5]] * 1500, [2, "A5"]])).values[-2:] == ["5", "A5"]


def test_error_cells_are_empty_and_noted(read, workbook):
    table = read(workbook(Sheet1=[["order", "price"], [1, 2.5], [2, "#DIV/0!"]]))
    assert table.values == [2.5, None]
    assert "1 cell with an error" in table.notes[0]


def test_a_damaged_workbook_is_refused(refusal, workbook):
    whole = workbook(Sheet1=[HEADER, *ROWS]).read_bytes()
    assert "cut.xlsx is empty, damaged" in refusal(whole[:500], "cut.xlsx")
    assert "shop.xlsx is empty" in refusal(workbook(Sheet1=[]))


def test_json_values_are_typed_like_text_cells(read):
    table = read(
        '{"order": 1, "day": "31/01/2025", "code": "007", "price": 1.234, "gift": true}\r\n\r\n'
        '{"code": 7, "order": 2, "day": null, "price": 4, "a/b": " x "}\r\n',
        "a.jsonl",
    )
    assert list(table.types) == ["order", "day", "code", "price", "gift", "a/b"]
    assert table.rows == [(1, date(2025, 1, 31), "007", 1.234, "true", None), (2, None, "7", 4, None, "x")]
    assert table.doubts == {}


def test_json_arrays_are_baskets(read):
    assert read('["tea", 7]\n[]\n["jam", null]\n', "a.ndjson").values == [["tea", "7"], ["jam"]]


def test_json_lists_stay_lists_and_objects_are_flattened(read):
    table = read('{"customer": {"age": 30}, "items": ["tea", "jam"]}\n', "a.jsonl")
    assert table.content == ([("customer_age", "BIGINT"), ("items", "VARCHAR[]")], [(30, ["tea", "jam"])])


def test_an_order_that_holds_its_lines_becomes_a_row_per_line(read):
    table = read('{"id": 1, "lines": [{"id": 5, "qty": 2}, {"id": 6}]}\n{"id": 2, "lines": []}\n', "a.jsonl")
    assert list(table.types) == ["id", "lines_id", "qty"]
    assert table.rows == [(1, 5, 2), (1, 6, None), (2, None, None)]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("\n", "a.jsonl is empty"),
        ('{"a": 1}\n\n{"a": 2', "line 3 of a.jsonl is not valid JSON"),
        ('[\n{"a": 1}\n]', "line 1 of a.jsonl is not valid JSON"),
        ('{"a": 1}\n[1]', "an object on every line"),
        ('[{"a": 1}, {"a": 2}]', "an object on every line"),
        ("{}", "an object on every line"),
    ],
)
def test_broken_json_is_refused(refusal, content, words):
    assert words in refusal(content, "a.jsonl")
