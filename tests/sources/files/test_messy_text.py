"""A file as people save it gives the same table as the clean file, and a broken one says where."""

import gzip
import unicodedata
from datetime import datetime

import pytest

import relmine
from tests.support import singles

HEADER = "order_id,date,product,quantity,price\n"
BODY = (
    "1001,2025-01-13 10:30:00,Café au lait,1,3.50\n"
    '1001,2025-01-13 10:30:00,"Bread, white",2,1250.25\n'
    "1002,2025-02-01 18:05:00,Crème brûlée,1200,4.00\n"
)
CLEAN = HEADER + BODY
TYPES = [
    ("order_id", "BIGINT"),
    ("date", "TIMESTAMP"),
    ("product", "VARCHAR"),
    ("quantity", "BIGINT"),
    ("price", "DOUBLE"),
]
ROWS = [
    (1001, datetime(2025, 1, 13, 10, 30), "Café au lait", 1, 3.5),
    (1001, datetime(2025, 1, 13, 10, 30), "Bread, white", 2, 1250.25),
    (1002, datetime(2025, 2, 1, 18, 5), "Crème brûlée", 1200, 4.0),
]


def parted_by(delimiter):
    return CLEAN.replace(",", delimiter).replace(f"Bread{delimiter}", "Bread,")


SAME = {
    "clean": CLEAN,
    "semicolons": parted_by(";"),
    "tabs": parted_by("\t"),
    "pipes": parted_by("|"),
    "space after the delimiter": parted_by(", "),
    "decimal commas": parted_by(";").replace(".", ","),
    "thousands points": parted_by(";").replace(".", ",").replace("1250", "1.250").replace("1200", "1.200"),
    "thousands commas": CLEAN.replace("1250.25", '"1,250.25"').replace("1200", '"1,200"'),
    "month names": CLEAN.replace("2025-01-13", "Jan-13-25").replace("2025-02-01", "Feb-01-25"),
    "sep line": "sep=;\n" + parted_by(";"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "big-endian UTF-16": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "accents apart": unicodedata.normalize("NFD", CLEAN),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no final line end": CLEAN.rstrip(),
    "Ctrl-Z": CLEAN + "\x1a",
    "blank rows": "\n\n" + CLEAN.replace("\n", "\n\n  \n,,,,\n"),
    "empty column at the end": CLEAN.replace("\n", ",\n"),
    "delimiter after the data only": HEADER + BODY.replace("\n", ",\n"),
    "delimiter after the header only": HEADER.replace("\n", ",\n") + BODY,
    "empty column at the start": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "stray spaces": CLEAN.replace("Café au lait", " Café au lait\u00a0").replace("date,", " date ,"),
    "NUL padding": CLEAN.replace("lait", "lait\0\0\0"),
    "code fence": f"```csv\n{CLEAN}```\n",
}
SAME_WITH_A_NOTE = {
    "Windows-1252": (CLEAN.encode("cp1252"), "`encoding`"),
    "title": ("Sales report\n\n" + CLEAN, "'Sales report'"),
    "padded title": ("Sales report,,,,\n,,,,\n" + CLEAN, "1 row above"),
    "title on two lines": ('"Sales\nreport"\n' + CLEAN, "1 row above"),
    "export details": ("Report,Sales\nExported,2025-03-01\n" + CLEAN, "2 rows above"),
    "group names": ("Order,,Product,,\n" + CLEAN, "1 row above"),
    "units": (HEADER + ",,,pcs,EUR\n" + BODY, "'pcs EUR'"),
    "dashes": (HEADER + "---,---,---,---,---\n" + BODY, "1 row above"),
    "totals": (CLEAN + "\nTotal,,,1203,1257.75\n", "'Total 1203 1257.75'"),
    "closing remark": (CLEAN + "(3 rows affected)\n", "3 rows affected"),
    "remark with a comma": (CLEAN + "3 rows saved, by the till\n", "3 rows saved"),
    "explanations": (HEADER + "Its number.,When it was placed.,What was sold.,,\n" + BODY, "Its number."),
    "repeated header": (CLEAN.replace("1002", "\n" + HEADER + "1002"), "1 repeat of the header"),
}


@pytest.mark.parametrize("kind", SAME)
def test_the_way_of_saving_changes_nothing(read, kind):
    table = read(SAME[kind])
    assert (table.content, table.notes, table.doubts) == ((TYPES, ROWS), (), {})


@pytest.mark.parametrize("kind", SAME_WITH_A_NOTE)
def test_what_is_skipped_or_assumed_is_noted(read, kind):
    content, words = SAME_WITH_A_NOTE[kind]
    table = read(content)
    assert table.content == (TYPES, ROWS)
    [note] = table.notes
    assert words in note


def test_a_gzipped_file_is_named_without_either_suffix(read):
    table = read(gzip.compress(CLEAN.encode()), "Sales.CSV.GZ")
    assert (table.name, table.rows) == ("Sales", ROWS)


@pytest.mark.parametrize("name", ["ÄÖÜ", "µm ™", "Гипа", "猎并", "👨‍💻", "\x1b[32mé\x1b[0m", "# 1", "=1+1"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_unicode_is_never_taken_for_a_code_page(read, name, encoding):
    assert read(f"order,item\n1,{name}\n".encode(encoding)).values == [name]


def test_an_accent_far_down_still_shows_the_encoding(read):
    text = "order,item\n" + "1,bread\n" * 200_000 + "2,€5 café\n"
    assert read(text.encode("cp1252")).values[-1] == "€5 café"


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16-le"])
def test_the_encoding_can_be_named(read, encoding):
    assert read("order,item\n1,хлеб\n".encode(encoding), encoding=encoding).values == ["хлеб"]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ('"two\nlines"', "two\nlines"),
        ('"12"" pizza"', '12" pizza'),
        ('12" pizza', '12" pizza'),
        ('"12\\" pizza"', '12" pizza'),
        ('"C:\\"', "C:\\"),
    ],
)
def test_quotes(read, cell, value):
    assert read(f"order,item\n1,{cell}\n2,tea\n").rows == [(1, value), (2, "tea")]


def test_blank_and_repeated_names_become_distinct(read):
    table = read(",item,Item,item_2,c0,notes\n0,a,b,c,5,\n1,d,e,f,6,\n")
    assert list(table.types) == ["column1", "item", "Item_3", "item_2", "c0", "notes"]
    assert table.rows[1] == (1, "d", "e", "f", 6, None)


def test_a_header_alone_is_a_table_without_rows(read):
    assert read("order,item\n").content == ([("order", "VARCHAR"), ("item", "VARCHAR")], [])


def test_a_product_called_total_is_data(read):
    assert read("order,item,price\n1,Milk,2\n2,Total,3\n").rows == [(1, "Milk", 2), (2, "Total", 3)]


LONG = "order,item,quantity\n" + "1,bread,2\n" * 1000


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "sales.csv is empty"),
        ("\n,,\n \n", "sales.csv is empty"),
        (CLEAN[:-25], "line 4 of sales.csv has 2 cells instead of 5"),
        (CLEAN.replace('"', ""), "line 3 of sales.csv has 6 cells instead of 5"),
        (LONG + "\n2,milk\n3,tea,1\n", "line 1,003 of sales.csv has 2 cells"),
        (LONG + "2,milk,1,,,9\n", "line 1,002 of sales.csv has 6 cells"),
        (LONG + '2,"milk,1\n3,tea,1\n', "line 1,002 of sales.csv has a quote that is not closed"),
        ('order,item\n1,"tea\n' + "2,bread\n" * 50_000, "line 2 of sales.csv has a quote"),
        (bytes(range(256)) * 8, "binary"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x00\x00!\x00", "binary"),
        (("order,item\n1,é\n" + "2,bread\n" * 200_000).encode() + b"3,\xe9\n", "`encoding`"),
    ],
    ids=lambda value: str(value[-20:]),
)
def test_a_broken_file_is_refused_with_the_cause(refusal, content, words):
    assert words in refusal(content)


def test_a_gzipped_file_that_is_cut_short_is_refused(refusal):
    assert "sales.csv.gz is cut short" in refusal(gzip.compress(LONG.encode())[:-9], "sales.csv.gz")


def test_spellings_of_one_name_are_merged_in_the_tidiest(tmp_path):
    (tmp_path / "t.csv").write_text("order_id,item\n1,TEA\n2,ｔｅａ\n3,tea\n", encoding="utf-8")
    assert singles(relmine.connect(tmp_path / "t.csv")) == {"tea": 3}
    assert len(singles(relmine.connect(tmp_path / "t.csv", keep_case=True))) == 3


def test_a_condition_on_a_column_with_a_stray_word_names_the_word(tmp_path):
    (tmp_path / "t.csv").write_text("order_id,item,weight\n1,tea,2\n1,jam,about 1\n")
    with pytest.raises(relmine.InputError, match="weight holds text, such as 'about 1'"):
        relmine.connect(tmp_path / "t.csv", where="weight > 1").itemsets()
