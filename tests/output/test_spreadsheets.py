import csv
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pytest

import relmine
from relmine.output.result import Info, Result


def sheet_of(result, folder):
    result.write(folder / "out.xlsx")
    return openpyxl.load_workbook(folder / "out.xlsx")["rows"]


def test_a_rule_is_plain_text_and_never_a_formula(tmp_path):
    sides = {
        "segment": [["age=25"], ["age=25"], []],
        "antecedent": [["a, b", "c"], [], ["=1"]],
        "consequent": [["tea"], ["tea"], ["<&>"]],
    }
    result = Result(pa.table(sides), Info(notes=[]))
    result.write(tmp_path / "out.csv")
    rows = list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))
    assert rows[0] == [*sides, "rule"]
    assert [row[3] for row in rows[1:]] == ['age=25, "a, b", c -> tea', "age=25 -> tea", "'=1 -> <&>"]
    cell = sheet_of(result, tmp_path)["A4"]
    assert (cell.value, cell.data_type) == ("=1 → <&>", "s")


def test_a_sheet_has_formats_widths_and_a_frozen_header(tmp_path):
    name = "a product with a rather long name"
    sheet = sheet_of(relmine.connect([[name, "tea"], ["tea"]]).rules(measures="fisher_p"), tmp_path)
    cells = {heading.value: cell for heading, cell in zip(sheet[1], sheet[2], strict=True)}
    assert (cells["count"].value, cells["count"].number_format) == (1, "#,##0")
    assert (cells["support"].value, cells["support"].number_format[-5:]) == (0.5, "0.00%")
    assert "E+00" in cells["fisher_p"].number_format
    assert cells["correlation"].value is None
    assert sheet.freeze_panes == "A2"
    assert sheet.column_dimensions["A"].width > len(f"{name} → tea")


def test_each_kind_of_value_reaches_its_cell(tmp_path):
    row = {
        "id": 10**15,
        "gap": None,
        "day": date(2025, 3, 1),
        "old": date(1850, 1, 1),
        "is_new": True,
        "x": 1e-30,
    }
    sheet = sheet_of(Result(pa.Table.from_pylist([row]), Info(notes=[])), tmp_path)
    assert list(sheet.values)[1] == (str(10**15), None, datetime(2025, 3, 1), "1850-01-01", True, 1e-30)


def test_characters_that_xml_lacks_are_coded(tmp_path):
    sheet = sheet_of(Result(pa.table({"name": ["a\x1b<b", " a\nb "]}), Info(notes=[])), tmp_path)
    assert list(sheet.values)[1:] == [("a_x001B_<b",), (" a\nb ",)]


def test_a_cell_that_is_too_long_is_refused(tmp_path):
    with pytest.raises(relmine.InputError, match="row 2 has a cell that is too long"):
        Result(pa.table({"name": ["x", "x" * 32_768]}), Info(notes=[])).write(tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())
