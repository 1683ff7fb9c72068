import csv
import json

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import relmine
from relmine.output.result import Info, Result
from relmine.output.terminal import display_columns

NAMES = [
    "007",
    "7",
    "a, b",
    'say "hi"',
    "=1+1",
    "{x}",
    "[red]tea[/red]",
    "\x1b[31mred",
    "a|b",
    "牛乳",
    "<b>",
    "back\\slash",
]


@pytest.fixture(scope="module")
def itemsets():
    return relmine.connect([[name] for name in NAMES] + [["7", "007"]]).itemsets(min_count=1)


def read_back(path):
    if path.suffix == ".json":
        return json.loads(path.read_text())["rows"]
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    if path.suffix == ".csv":
        header, *rows = csv.reader(path.read_text().splitlines())
    else:
        header, *rows = openpyxl.load_workbook(path)["rows"].values
    return [dict(zip(header, [json.loads(row[0]), int(row[1]), float(row[2])], strict=False)) for row in rows]


@pytest.mark.parametrize("suffix", [".json", ".csv", ".parquet", ".xlsx"])
def test_names_read_back_the_same(itemsets, tmp_path, suffix):
    itemsets.write(tmp_path / f"out{suffix}")
    rows = read_back(tmp_path / f"out{suffix}")
    assert [row["items"] for row in rows[:2]] == [["007"], ["7"]]
    assert sorted(row["items"] for row in rows) == sorted([[name] for name in NAMES] + [["007", "7"]])
    assert (rows[0]["count"], rows[0]["support"]) == (2, pytest.approx(2 / 13))
    assert [path.name for path in tmp_path.iterdir()] == [f"out{suffix}"]


def test_json_is_strict_and_carries_the_info(tmp_path):
    relmine.connect([["a", "b"]]).rules().write(tmp_path / "out.json")
    written = json.loads((tmp_path / "out.json").read_text(), parse_constant=pytest.fail)
    assert written["rows"][0]["correlation"] is None
    assert written["info"].keys() >= {"baskets", "notes", "model", "bins", "thresholds", "engine", "version"}


@pytest.mark.parametrize("suffix", [".json", ".csv", ".parquet", ".xlsx", ".md", ".txt"])
def test_an_empty_result_keeps_its_columns(tmp_path, suffix):
    rules = relmine.connect([["a"], ["b"]]).rules()
    rules.write(tmp_path / f"out{suffix}")
    assert list(rules.to_pandas())[:4] == ["segment", "antecedent", "consequent", "count"]
    if suffix in (".md", ".txt"):
        assert "lift" in (tmp_path / f"out{suffix}").read_text()
    else:
        assert read_back(tmp_path / f"out{suffix}") == []


def test_no_formula_runs_from_a_spreadsheet(tmp_path):
    cells = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "-5", "plain"]
    result = Result(pa.table({"=name": cells}), Info(notes=[]))
    result.write(tmp_path / "out.csv")
    result.write(tmp_path / "out.xlsx")
    written = [row[0] for row in csv.reader((tmp_path / "out.csv").read_text().splitlines())]
    assert written == ["'=name", "'=1+1", "'+A1", "'-A1", "'@SUM(A1)", "' =1", "-5", "plain"]
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["rows"]
    assert [(cell.value, cell.data_type) for [cell] in sheet] == [(text, "s") for text in ["=name", *cells]]


def test_terminals_markdown_and_notebooks_show_names_as_text(itemsets, tmp_path):
    shown = "\n".join(itemsets.lines())
    assert "\x1b" not in shown
    assert all(text in shown for text in [r"\x1b[31mred", "[red]tea[/red]", '"a, b"'])
    itemsets.write(tmp_path / "out.md")
    assert all(text in (tmp_path / "out.md").read_text() for text in [r"a\|b", r"\<b>"])
    assert "&lt;b&gt;" in itemsets._repr_html_()


def test_other_libraries_see_lists_of_strings(itemsets, tmp_path):
    itemsets.write(tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").schema["items"] == pl.List(pl.String)
    assert list(pd.read_parquet(tmp_path / "out.parquet")["items"][0]) == ["007"]
    assert ["007", "7"] in itemsets.to_pandas()["items"].tolist()


def test_results_keep_the_mining_order_until_they_are_sorted(demo_shop):
    shop = relmine.connect(demo_shop)
    mined = shop.rules(min_confidence=0.1).to_pandas()
    assert not mined["lift"].is_monotonic_decreasing
    assert (
        shop.rules(min_confidence=0.1, top=5).to_pandas()["lift"].tolist()
        == mined["lift"].nlargest(5).tolist()
    )
    assert shop.rules(min_confidence=0.1, sort="count:asc").to_pandas()["count"].tolist() == sorted(
        mined["count"]
    )
    with pytest.raises(relmine.InputError, match="confidence"):
        shop.rules(sort="confidense")


@pytest.mark.slow
def test_a_large_result_is_written_whole_and_in_order(tmp_path):
    rules = relmine.connect([range(14), range(15), range(3)]).rules(min_count=1, min_confidence=0)
    assert len(rules) == 15 * 2**14 - 15
    for suffix in (".json", ".csv", ".parquet"):
        rules.write(path := tmp_path / f"out{suffix}")
        read = {
            ".csv": pl.read_csv,
            ".parquet": pl.read_parquet,
            ".json": lambda p: pl.DataFrame(read_back(p), infer_schema_length=None),
        }
        lifts = read[suffix](path)["lift"]
        assert len(lifts) == len(rules)
        assert lifts.is_sorted(descending=True)


def test_a_source_is_never_written_to(tmp_path):
    source = tmp_path / "lines.csv"
    source.write_text("order,item\n1,a\n1,b\n")
    for location in (source, tmp_path):
        with pytest.raises(relmine.InputError, match="never written"):
            relmine.connect(location).rules().write(source)
    assert source.read_text() == "order,item\n1,a\n1,b\n"


@pytest.mark.parametrize("measures", [None, "all"])
def test_a_table_fits_the_terminal_and_loses_nothing(measures):
    rules = relmine.connect([["a rather long name " * 4, "another long name " * 3]]).rules(measures=measures)
    lines = list(rules.lines(width=80))
    assert max(map(len, lines)) <= 80
    assert (" ".join(lines).count("rather"), "kulczynski 1" in " ".join(lines)) == (8, bool(measures))


@pytest.mark.parametrize("rows", [2, 5000])
def test_short_and_long_tables_look_the_same(rows):
    table = pa.table({"name": ["牛乳", ":beer: [b]"] * (rows // 2), "count": [7, 1200] * (rows // 2)})
    assert list(Result(table, Info(notes=[])).lines(width=80)) == [
        "name        count",
        "──────────  ─────",
        *["牛乳            7", ":beer: [b]  1,200"] * (rows // 2),
    ]


@pytest.mark.parametrize("rows", [1, 5000])
@pytest.mark.parametrize("width", [10, 30, 80])
def test_a_name_wider_than_the_terminal_is_not_cut(rows, width):
    table = pa.table({"name": ["x" * 100] * rows, "count": [1] * rows})
    assert "".join(Result(table, Info(notes=[])).lines(width=width)).count("x") == 100 * rows


def test_a_small_score_is_not_shown_as_zero():
    [column] = display_columns(pa.table({"score": [0.87, 0.001, 0.0004, 0.0]}))
    assert column.cells == ["0.870", "0.001", "<0.001", "0.000"]
