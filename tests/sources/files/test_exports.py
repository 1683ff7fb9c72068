"""What exports and spreadsheets do to order lines and baskets."""

from datetime import date, datetime, time

import openpyxl
import pytest

import relmine
from tests.support import singles


def saved_sheet(path, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


@pytest.mark.parametrize("header", ["Invoice No,Date,Item,Total", "Tosite,Pvm,Tuote,Summa"])
def test_later_lines_take_the_key_and_date_above_but_not_the_total(read, header):
    table = read(f"{header}\nA1,2025-03-01,tea,9\n,,jam,\n,,figs,\nA2,2025-03-02,tea,4\n")
    first = date(2025, 3, 1)
    assert table.rows[1:] == [
        ("A1", first, "jam", None),
        ("A1", first, "figs", None),
        ("A2", date(2025, 3, 2), "tea", 4),
    ]
    assert "read as the one above" in table.notes[0]


def test_merged_cells_hold_for_all_their_rows(read, tmp_path):
    rows = [["receipt", "item"], [1, "tea"], [None, "jam"], [None, "figs"], [2, "tea"]]
    table = read(saved_sheet(tmp_path / "a.xlsx", rows, ["A2:A4"]))
    assert [row[0] for row in table.rows] == [1, 1, 1, 2]


@pytest.mark.parametrize(
    "content",
    [
        "order,item\n1,tea\n1,jam\n,figs\n,tea\n",
        "customer,order,item\n7,1,tea\n,2,jam\n,2,figs\n8,3,tea\n",
        "order,day,item\n1,2025-03-01,tea\n,2025-03-02,jam\n,2025-03-03,figs\n2,2025-03-04,tea\n",
        'member,items\n7,"tea,jam"\n,figs\n,tea\n8,jam\n',
    ],
)
def test_a_missing_value_is_not_filled(read, content):
    assert sum(row[0] is None for row in read(content).rows) == 2


GOOD = "".join(f"{number},tea,2,3.50,\n" for number in range(12))


@pytest.mark.parametrize(
    ("header", "stray"),
    [
        ("order,item,quantity,price,remark", "20,figs, dried,1,4.25,"),
        ("order,item,quantity,price,remark", "20,figs, dried,1,4.25"),
        ("order,item,quantity,price,remark", "20,figs,1,4,25,"),
        ("order,item,quantity,price,", "20,figs, dried,1,4.25"),
        ("order,item,quantity,price,", "20,figs,1,4,25"),
        ("order,item,quantity,price,remark", "20,figs, dried,1,4.25,gift"),
    ],
)
def test_shifted_rows_are_refused_by_their_lines(refusal, header, stray):
    message = refusal(f"{header}\n{GOOD}{stray}\n\n{GOOD}{stray}\n{GOOD}")
    assert "line 14 of sales.csv" in message
    assert "See also line 28." in message


def test_a_shifted_row_of_a_sheet_is_refused(refusal, tmp_path):
    rows = [[], ["order", "item", "quantity"], *[[1, "tea", 2]] * 9, [2, "figs", "dried", 1]]
    assert "row 12 of sheet" in refusal(saved_sheet(tmp_path / "a.xlsx", rows))


def test_a_stray_word_is_no_shift(read):
    assert len(read(f"order,item,quantity,price,remark\n{GOOD}20,figs,some,4.25,call back\n").rows) == 13


BASKETS = [["tea", "jam", "figs"], ["jam"], ["figs", "tea"], ["oat milk", "jam"]]


@pytest.mark.parametrize(
    "content",
    [
        "0,1,2\ntea,jam,figs\njam,,\nfigs,tea,\noat milk,jam,\n",
        ",0,1,2\n0,tea,jam,figs\n1,jam,,\n2,figs,tea,\n3,oat milk,jam,\n",
        "V1;V2;V3\ntea;jam;figs\njam;;\nfigs;tea;\noat milk;jam;\n",
        '"tea,jam,figs"\n"jam"\n"figs,tea"\n"oat milk,jam"\n',
        '"tea, jam, figs"\r\njam\r\n"figs, tea"\r\n"oat milk, jam"\r\n',
        '"tea;jam;figs"\n"jam"\n"figs;tea"\n"oat milk;jam"\n',
    ],
)
def test_numbered_and_quoted_baskets(read, content):
    assert read(content).values == BASKETS


def test_a_data_frame_s_codes_lose_their_decimals(read):
    assert read("0,1,2\n11,12.0,13.0\n12,,\n13,11.0,\n").values == [["11", "12", "13"], ["12"], ["13", "11"]]


def test_lines_under_a_numbered_header_stay_lines(read):
    assert read("0,1\n7,tea\n7,jam\n8,tea\n").rows == [(7, "tea"), (7, "jam"), (8, "tea")]


def test_lines_that_were_each_saved_as_one_cell(read):
    assert read('"order,item"\n"1,""figs, dried"""\n"2,tea"\n').rows == [(1, "figs, dried"), (2, "tea")]


def test_a_header_above_quoted_baskets_is_no_basket(tmp_path):
    (tmp_path / "a.csv").write_text('products\n"tea,jam"\n"jam"\n"figs,jam"\n')
    assert singles(relmine.connect(tmp_path / "a.csv")) == {"jam": 3, "tea": 1, "figs": 1}


def test_a_sheet_may_turn_from_real_dates_to_text(read, tmp_path):
    rows = [["order", "day"], *[[1, date(2025, 3, 20)]] * 80, [2, "21.03.2025"], [3, "2/4/2025"]]
    table = read(saved_sheet(tmp_path / "a.xlsx", rows))
    assert table.values[-3:] == [date(2025, 3, 20), date(2025, 3, 21), date(2025, 4, 2)]


@pytest.mark.parametrize("swapped", [False, True])
def test_days_and_months_that_a_spreadsheet_swapped_are_swapped_back(read, tmp_path, swapped):
    days = [datetime(2025, 3, day, 9, 30) for day in range(1, 29)]
    real = [day.replace(month=day.day, day=3) if swapped else day for day in days[:12]]
    cells = [*real, *(f"{day:%d/%m/%Y %H:%M}" for day in days[12:])]
    table = read(saved_sheet(tmp_path / "a.xlsx", [["order", "day"], *enumerate(cells)]))
    assert (table.values, len(table.notes), table.doubts) == (days, swapped, {})


@pytest.mark.parametrize("last", ["13-01-2023", "01-13-2023"])
def test_a_late_row_settles_the_order_of_day_and_month(read, last):
    table = read("order,day,clock\n" + "1,01-01-2023,11:38:36 AM\n" * 400 + f"2,{last},1:05:00 PM\n")
    assert table.rows[-2:] == [(1, date(2023, 1, 1), time(11, 38, 36)), (2, date(2023, 1, 13), time(13, 5))]
    assert table.doubts == {}


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", "Żurek Masło Śliwki Mąka"),
        ("cp1251", "Гречка Кефир Пряники Сахар"),
        ("cp1252", "Brötchen Käse Süßrahm"),
        ("cp1253", "Φέτα Ελιές Γιαούρτι Ντομάτες"),
        ("cp932", "おにぎり 緑茶 みそ汁 カレーライス 焼きそば 玉ねぎ"),
    ],
)
def test_code_pages_are_told_apart_behind_many_plain_rows(read, encoding, names):
    text = "order,item\n" + "1,tea\n" * 50_000 + "".join(f"2,{name}\n" for name in names.split())
    assert read(text.encode(encoding)).values[50_000:] == names.split()


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("x", ""), ("True", "False"), ("1.0", "")])
def test_a_wide_file_of_flags(tmp_path, yes, no):
    names = [f"item_{number}" for number in range(300)]
    rows = [[yes if at in (0, 299 - row) else no for at in range(300)] for row in range(60)]
    (tmp_path / "a.csv").write_text("\n".join(map(",".join, [names, *rows])))
    assert singles(relmine.connect(tmp_path / "a.csv")) == {names[0]: 60} | dict.fromkeys(names[-60:], 1)


@pytest.mark.parametrize("depth", [33, 50_000])
def test_deep_json_is_refused(refusal, depth):
    deep = '{"a":' * depth + "1" + "}" * depth
    assert "line 2 of a.jsonl is nested more than 32" in refusal(f'{{"a": 1}}\n{deep}\n', "a.jsonl")


def test_json_at_the_depth_limit_is_read_whatever_its_text_holds(read):
    text = '\\"' + "[{" * 40
    assert read('{"a":' * 32 + f'"{text}"' + "}" * 32, "a.jsonl").values == [text[1:]]
