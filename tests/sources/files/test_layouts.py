"""Telling baskets from tables, and headers from data."""

import pytest

BASKETS = [
    ["bread", "whole milk", "jam"],
    ["bread"],
    ["whole milk", "eggs", "jam", "bread"],
    ["eggs", "jam"],
    ["tea"],
]


def saved(delimiter=",", width=0):
    return "".join(delimiter.join(basket + [""] * (width - len(basket))) + "\n" for basket in BASKETS)


@pytest.mark.parametrize(
    "content",
    [
        saved(),
        saved(";"),
        saved("\t"),
        saved(" , "),
        saved(width=6),
        saved(width=4).replace("eggs,jam,,", ",eggs,,jam").replace("tea,,", ",,tea"),
        saved().replace("\n", "\n\n,,\n"),
        saved().replace("whole milk", '"whole milk"'),
        saved().replace("tea", "tea,nan,NULL"),
        "Till export\n\n" + saved(),
        "Sales report\n" + saved(),
        "Corner shop baskets March 2025,,,\n" + saved(width=4),
        "# Exported: 2025-01-31\n# Source: till\n" + saved(),
    ],
)
def test_ragged_rows_are_baskets(read, content):
    table = read(content)
    assert (table.types, table.values) == ({"items": "VARCHAR[]"}, BASKETS)


@pytest.mark.parametrize("product", ["Gift baskets", "Rioja 2019", "Export lager"])
def test_a_first_basket_with_one_rare_product_is_no_title(read, product):
    assert read(f"{product}\n{saved()}").values == [[product], *BASKETS]


@pytest.mark.parametrize(
    ("name", "content", "baskets"),
    [
        ("a.dat", "1 2 \n007\t7  3\n\n4 5\n", [["1", "2"], ["007", "7", "3"], ["4", "5"]]),
        ("a.dat", "1 2\n3 4\n", [["1", "2"], ["3", "4"]]),
        ("a.txt", "@CONVERTED\n# note\n1 2\n3\n", [["1", "2"], ["3"]]),
        ("a.csv", "1 2 3\n4\n", [["1", "2", "3"], ["4"]]),
        ("a.csv", "1,2,3\n2\n1,3\n4,1\n", [["1", "2", "3"], ["2"], ["1", "3"], ["4", "1"]]),
        ("a.basket", "a,b\nc,d\n", [["a", "b"], ["c", "d"]]),
        ("a.csv", "bread,milk\n", [["bread", "milk"]]),
        ("a.csv", "I1,I2,I3\nI2,I4\nI1\n", [["I1", "I2", "I3"], ["I2", "I4"], ["I1"]]),
        ("a.csv", 'a,"b, c"\n"d\ne",a,f\na\n', [["a", "b, c"], ["d\ne", "a", "f"], ["a"]]),
    ],
)
def test_other_basket_files(read, name, content, baskets):
    assert read(content, name).values == baskets


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_late_basket_may_be_the_longest(read, quote):
    longest = [f"item {number}" for number in range(500)]
    assert read(saved() * 200 + ",".join(quote + item + quote for item in longest)).values[-1] == longest


def test_rows_of_equal_length_are_baskets_only_when_asked(read):
    content = "bread,milk\nbread,eggs\nmilk,eggs\n"
    assert list(read(content).types) == ["column1", "column2"]
    assert "layout='baskets'" in read(content).notes[0]
    assert read(content, layout="baskets").values == [["bread", "milk"], ["bread", "eggs"], ["milk", "eggs"]]


@pytest.mark.parametrize("layout", [None, "lines"])
@pytest.mark.parametrize(
    ("content", "name", "first"),
    [
        ("1,bread\n2,milk\n", "a.csv", (1, "bread")),
        ("T1,bread\nT1,milk\nT2,tea\n", "a.csv", ("T1", "bread")),
        ("1,bread,gift\n1,milk,\n2,tea,\n3,tea,gift\n", "a.csv", (1, "bread", "gift")),
    ],
)
def test_a_first_row_of_data_is_no_header(read, content, name, first, layout):
    table = read(content, name, layout=layout)
    assert list(table.types)[:2] == ["column1", "column2"]
    assert table.rows[0] == first


def test_spaces_can_part_lines_too(read):
    assert read("1 10\n1  11\n", "a.dat", layout="lines").rows == [(1, 10), (1, 11)]
    assert read("order item\n1 tea\n", "a.txt").rows == [(1, "tea")]


@pytest.mark.parametrize("layout", [None, "baskets"])
@pytest.mark.parametrize(
    ("content", "names", "last"),
    [
        ('order,items\n1,"a,b"\n2,"b,c,d"\n', ["order", "items"], (2, "b,c,d")),
        ("order,items\nT1,a;b\nT2,b;c;d\n", ["order", "items"], ("T2", "b;c;d")),
        ("order,items\nT1,a\nT2,b,c,d\n", ["order", "items"], ("T2", "b,c,d")),
        ("item1,item2,item3\na,b,c\nb\n", ["item1", "item2", "item3"], ("b", None, None)),
        ("id,Item 1,Item 2\n1,a,b\n2,b,\n", ["id", "Item 1", "Item 2"], (2, "b", None)),
    ],
)
def test_baskets_under_a_header_stay_a_table(read, content, names, last, layout):
    table = read(content, layout=layout)
    assert (list(table.types), table.rows[-1], table.notes) == (names, last, ())


@pytest.mark.parametrize(
    "content",
    [
        "bread,milk,jam\n1,0,1\n0,1,1\n",
        "101,102,103\n1,0,1\n0,1,1\n",
        "bread,milk,jam\nx,,\n,x,x\nx,x,\n",
        "outlook,windy,play\nsunny,calm,outside\nrainy,calm,inside\n",
        "ware,gruppe,hinweis\nbrot,backwaren,\nmilch,molkerei,kalt\nkuchen,backwaren,\nquark,molkerei,\n",
        "heat,wind,rain\nlow,high,mid\nhigh,mid,\nmid,low,high\nlow,mid,high\nhigh,low,mid\nmid,high,low\n",
    ],
)
def test_flags_and_records_keep_their_header(read, content):
    for title in ("", "Survey\n\n"):
        table = read(title + content)
        assert ",".join(table.types) == content.splitlines()[0]
        assert len(table.rows) == content.count("\n") - 1


@pytest.mark.parametrize("header", ["", "order,item,quantity\n", "beleg,ware,menge\n"])
def test_a_few_broken_lines_do_not_make_baskets(refusal, header):
    lines = [f"{number // 3},{name},1" for number, name in enumerate(["tea", "jam", "milk", "eggs"] * 5)]
    lines[4], lines[9], lines[15] = "1,tea", "3,bread, white,1", "eggs,1"
    assert f"line {5 + bool(header)} " in refusal(header + "\n".join(lines))


@pytest.mark.parametrize(
    ("file", "baskets", "items"),
    [
        ("groceries/groceries.csv", 9835, 169),
        ("adult/adult_baskets.csv.gz", 48842, 115),
        ("fimi/chess.dat", 3196, 75),
    ],
)
def test_public_basket_files(read, data, file, baskets, items):
    table = read(data / file)
    assert (len(table.rows), len(set().union(*table.values)), table.notes) == (baskets, items, ())


def test_public_invoice_lines(read, data):
    table = read(data / "online_retail/online_retail.csv.gz")
    assert " ".join(table.types.values()) == "VARCHAR VARCHAR VARCHAR BIGINT TIMESTAMP DOUBLE BIGINT VARCHAR"
    assert (len(table.rows), sum(row[6] is None for row in table.rows)) == (541_909, 135_080)
    assert (table.notes, table.doubts) == ((), {})


def test_a_large_file_keeps_the_order_of_its_rows(read):
    """A row's place names its basket, and DuckDB's threads share out a table from 122,880 rows on."""
    numbers = range(400_000)
    table = read("colour,size\n" + "".join(f"shade {n % 7},{n}\n" for n in numbers))
    assert table.values == list(numbers)
