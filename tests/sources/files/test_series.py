"""Files of one shape, and globs."""

from datetime import date

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import relmine
from relmine.options.source import FileOptions
from relmine.sources.files import paths, read_tables
from tests.support import singles

HEADER = "order_id,day,item\n"
JANUARY = HEADER + "1,02/01/2025,tea\n1,02/01/2025,jam\n" + HEADER + "2,03/01/2025,tea\n"
FEBRUARY = "Item,ORDER_ID,day\njam,3,14/02/2025\ntea,3,14/02/2025\n"
BOTH = {"tea": 3, "jam": 2}


@pytest.fixture
def folder(tmp_path):
    def folder(files):
        home = tmp_path / "shop [old]"
        for name, text in files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
        return home

    return folder


@pytest.mark.parametrize(
    "names",
    [
        ("till 2025-01.csv", "till 2025-02.csv"),
        ("TillJan.csv", "TillFeb.csv"),
        ("januar.csv", "februar.tsv"),
        ("2024.csv", "2025.csv"),
    ],
)
def test_a_file_for_each_period_is_one_table(folder, names):
    assert singles(relmine.connect(folder(dict(zip(names, (JANUARY, FEBRUARY), strict=True))))) == BOTH


def test_one_file_settles_how_the_others_are_read(folder):
    home = folder({"t1.csv": JANUARY, "t2.csv": FEBRUARY})
    assert singles(relmine.connect(home, until=date(2025, 1, 31))) == {"tea": 2, "jam": 1}


def test_codes_keep_their_zeros_across_files(folder):
    home = folder({"t1.csv": "order,item\n1,7\n1,8\n", "t2.csv": "order,item\n2,007\n2,8\n"})
    assert singles(relmine.connect(home)) == {"7": 1, "007": 1, "8": 2}


def test_a_later_file_may_have_another_column(folder):
    later = "order_id,day,item,channel\n3,14/02/2025,jam,web\n3,14/02/2025,tea,web\n"
    assert singles(relmine.connect(folder({"t1.csv": JANUARY, "t2.csv": later}))) == BOTH


def test_one_file_can_still_be_named(folder):
    home = folder({"t1.csv": JANUARY, "t2.csv": FEBRUARY})
    assert singles(relmine.connect(home, table="t2")) == {"tea": 1, "jam": 1}
    assert singles(relmine.connect(home, query="SELECT * FROM t2")) == {"tea": 1, "jam": 1}


def test_files_with_other_names_stay_apart_with_a_note(folder):
    home = folder({"sales.csv": JANUARY, "returns.csv": FEBRUARY})
    tables = read_tables(duckdb.connect(), home, FileOptions(), keeps_apart=lambda name: False)
    assert [table.name for table in tables] == ["returns", "sales"]
    assert "returns and sales have the same columns" in tables[0].notes[-1]


@pytest.mark.parametrize("pattern", ["*/*.csv", "**/[nw]*.csv"])
def test_a_glob_is_one_table(folder, pattern):
    home = folder({"a/north.csv": JANUARY, "b/west.csv": FEBRUARY, "b/notes.pdf": ""})
    assert singles(relmine.connect(home / pattern)) == BOTH


def test_a_glob_that_matches_nothing_is_refused(tmp_path):
    with pytest.raises(relmine.InputError, match=r"no file or folder .*\*\.csv"):
        relmine.connect(tmp_path / "*.csv")


@pytest.mark.parametrize("pattern", ["", "till*"])
def test_no_output_replaces_a_file_of_the_series(folder, pattern):
    home = folder({"till 1.csv": JANUARY, "till 2.csv": FEBRUARY})
    with pytest.raises(relmine.InputError, match="part of the source"):
        relmine.connect(home / pattern).itemsets().write(home / "till 2.csv")


def test_overlapping_files_are_refused(folder):
    with pytest.raises(
        relmine.InputError, match=r"2 orders would be counted twice, since t1\.csv and t2\.csv"
    ):
        relmine.connect(folder({"t1.csv": JANUARY, "t2.csv": JANUARY + "3,14/02/2025,jam\n"})).itemsets()


def test_orders_that_are_counted_anew_in_each_file_stay_apart(folder):
    first = "receipt,item\n1,tea\n1,jam\n2,tea\n3,figs\n"
    second = "receipt,item\n1,tea\n2,figs\n2,tea\n3,jam\n"
    home = folder({"t1.csv": first, "t2.csv": second})
    assert singles(relmine.connect(home)) == {"tea": 4, "jam": 2, "figs": 2}


@pytest.mark.parametrize(("name", "column"), [("t", "day"), ("part-", "")])
def test_an_order_s_lines_may_be_scattered_over_the_files(folder, name, column):
    def lines(item):
        return f"order,item,{column}\n" + "".join(
            f"{n},{item},{column and f'2025-03-0{n}'}\n" for n in (1, 2, 3)
        )

    home = folder({f"{name}1.csv": lines("tea"), f"{name}2.csv": lines("jam")})
    pairs = relmine.connect(home, basket="order", item="item").itemsets().to_arrow()
    assert pairs["support"].to_pylist() == [1, 1, 1]


def test_a_job_writes_nothing_that_its_glob_would_read(folder):
    home = folder({"t1.csv": JANUARY, "t2.csv": FEBRUARY})
    assert paths.would_read(home / "t*.csv", home / "top.csv")
    assert not paths.would_read(home / "t*.csv", home / "rules.csv")


def test_baskets_sheets_and_parquet_make_series_too(folder, tmp_path):
    home = folder({"w1.basket": "tea,jam\ntea\n", "w2.basket": "jam,tea\n"})
    assert singles(relmine.connect(home)) == BOTH

    book = openpyxl.Workbook(write_only=True)
    for name, orders, items in [
        ("Year 2024", [1, 1, 2], ["tea", "jam", "tea"]),
        ("Year 2025", [3, 3], ["jam", "tea"]),
    ]:
        sheet = book.create_sheet(name)
        for row in [("order", "item"), *zip(orders, items, strict=True)]:
            sheet.append(row)
        pq.write_table(pa.table({"order": orders, "item": items}), tmp_path / f"{name}.parquet")
    book.save(tmp_path / "book.xlsx")
    assert singles(relmine.connect(tmp_path / "book.xlsx")) == BOTH
    assert singles(relmine.connect(tmp_path / "*.parquet")) == BOTH
