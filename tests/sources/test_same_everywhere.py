"""One shop gives the same answer wherever it is kept."""

from datetime import datetime

import pandas as pd
import polars as pl
import pytest

import relmine
from tests.support import counts, sets, singles, table

MODEL = {
    "attributes": ["age", "region", "income", "weekday", "daypart"],
    "exclude": ["*juice"],
    "exclude_baskets_with": ["salsa"],
    "only_baskets_with": ["*a*"],
    "max_basket_size": 12,
    "where": "channel <> 'phone' AND name NOT LIKE '%soup'",
    "timezone": "Europe/Berlin",
    "stored_timezone": "UTC",
}


def mined(source, engine):
    rules = relmine.connect(source, engine=engine, **MODEL).rules(
        min_count=5, min_confidence=0.3, max_length=4
    )
    return rules.info.baskets, rules.info.bins, list(rules)


@pytest.fixture(scope="module")
def expected(small_shop):
    found = mined(small_shop, "bitmap")
    assert len(found[2]) > 200
    return found


def test_every_database_gives_the_same_rules(databases, engine, small_shop, expected):
    assert mined(databases.holding(small_shop), engine) == expected


@pytest.mark.parametrize("form", ["csv", "workbook", "pandas", "polars"])
def test_files_and_frames_give_the_same_rules(form, engine, small_shop, expected, tmp_path):
    frames = {name: rows.to_pandas() for name, rows in small_shop.items()}
    source = {name: pl.from_arrow(rows) for name, rows in small_shop.items()} if form == "polars" else frames
    if form == "csv":
        source = tmp_path
        for name, frame in frames.items():
            frame.to_csv(tmp_path / f"{name}.csv", index=False)
    if form == "workbook":
        with pd.ExcelWriter(source := tmp_path / "shop.xlsx") as book:
            for name, frame in frames.items():
                frame.to_excel(book, sheet_name=name, index=False)
    assert mined(source, engine) == expected


NAMES = [
    "Cafe",
    "café",
    "cafe",
    "cafe ",
    "007",
    "7",
    "a'b\\",
    'x"; DROP TABLE t; --',
    "50% :off",
    "{a=b}",
    "牛奶🥛",
]


def test_names_are_taken_as_stored(databases, engine):
    lines = [(basket, name) for count, name in enumerate(NAMES, 1) for basket in range(count)]
    source = databases.holding({"Sales % Lines": table(["Order Id", "Item's Name"], *lines)})
    assert singles(relmine.connect(source, engine=engine)) == {name: n for n, name in enumerate(NAMES, 1)}
    kept = singles(relmine.connect(source, engine=engine, exclude=NAMES[2:]))
    assert kept == {"Cafe": 1, "café": 2}


def test_text_keys_that_differ_in_case_are_different(databases):
    source = databases.holding(
        {
            "lines": table("order_no sku", ("a1", "p"), ("A1", "P"), ("A1", "p")),
            "products": table("sku name", ("p", "tea"), ("P", "jam")),
        }
    )
    assert counts(relmine.connect(source).itemsets()) == sets(tea=2, jam=1, jam_tea=1)


def test_composite_baskets_expressions_and_queries(databases, engine):
    rows = [
        (1, datetime(2025, 1, 1, 9), "a"),
        (1, datetime(2025, 1, 1, 18), "b"),
        (1, datetime(2025, 1, 2), "a"),
    ]
    source = databases.holding(
        {"rentals": table("who rented_at film", *rows, (None, datetime(2025, 1, 2), "a"))}
    )
    options = {"basket": ["who", "date(rented_at)"], "item": "film", "engine": engine}
    assert counts(relmine.connect(source, **options).itemsets()) == sets(a=2, b=1, a_b=1)
    queried = relmine.connect(
        source, query="SELECT * FROM rentals WHERE film LIKE 'a%';", since="2025-01-02", **options
    )
    assert counts(queried.itemsets()) == sets(a=1)


@pytest.mark.parametrize(
    ("layout", "rows", "found"),
    [
        ("baskets", table("items", ("a,b",), ("a",)), {"a": 2, "b": 1}),
        ("onehot", table("a b", (1, 2), (1, 0)), {"a": 2, "b": 1}),
        ("table", table("sky wind", ("sun", "no"), ("sun", None)), {"sky=sun": 2, "wind=no": 1}),
    ],
)
def test_each_layout(databases, layout, rows, found):
    assert singles(relmine.connect(databases.holding({"records": rows}), layout=layout)) == found


def test_wrong_sql_is_an_input_error(databases):
    source = databases.holding({"lines": table("order_id item", (1, "a"))})
    with pytest.raises(relmine.InputError, match=r"(?i)no_such"):
        relmine.connect(source, where="no_such(order_id) > 1").itemsets()
