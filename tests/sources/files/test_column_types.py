from datetime import UTC, date, datetime, time

import duckdb
import pytest

from relmine.options.source import FileOptions
from relmine.sources.files import read_tables


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["1", "-2", "0"], "BIGINT", [1, -2, 0]),
        (["17850.0", "12", "12.0"], "BIGINT", [17850, 12, 12]),
        (["9007199254740993.0", "9007199254740992"], "BIGINT", [2**53 + 1, 2**53]),
        (["99999", "1e+05"], "BIGINT", [99999, 100000]),
        (["1", "NA", "-", "", "NULL", "n/a"], "BIGINT", [1, None, None, None, None, None]),
        (["1.5", "NaN", "#DIV/0!", "."], "DOUBLE", [1.5, None, None, None]),
        (["1.5e3", "2e-05", ".5", "−1"], "DOUBLE", [1500, 0.00002, 0.5, -1]),
        (["1,5", "1.234,5", "1\u00a0234,25"], "DOUBLE", [1.5, 1234.5, 1234.25]),
        (["1,234.5", "1'000", "12,34,567"], "DOUBLE", [1234.5, 1000, 1234567]),
        (["1,234,567", "1,000"], "BIGINT", [1234567, 1000]),
        (["0,125", "1,250"], "DOUBLE", [0.125, 1.25]),
        (["$3.50", "-$1,200.00", "($2.25)", "$-1"], "DOUBLE", [3.5, -1200, -2.25, -1]),
        (["3,50 €", "12 €"], "DOUBLE", [3.5, 12]),
        (["EUR 3.50", "4 EUR"], "DOUBLE", [3.5, 4]),
        (["2025-01-31", "NA"], "DATE", [date(2025, 1, 31), None]),
        (["2025-01-31 00:00:00"], "DATE", [date(2025, 1, 31)]),
        (
            ["2025-01-31T10:30", "2025-02-01"],
            "TIMESTAMP",
            [datetime(2025, 1, 31, 10, 30), datetime(2025, 2, 1)],
        ),
        (["9:05", "17:30:15", "1:00 PM"], "TIME", [time(9, 5), time(17, 30, 15), time(13)]),
    ],
)
def test_a_column_is_typed_if_all_of_it_converts(column, cells, kind, values):
    table = column(*cells)
    assert (table.types["x"], table.values, table.doubts) == (kind, values, {})


@pytest.mark.parametrize(
    "cells",
    [
        ["7", "007"],
        ["1", "123456789012345678901"],
        ["1E5", "1e5"],
        ["1E5", "2E3"],
        ["1.10", "1.1"],
        ["+5", "5"],
        ["1", "0x1F"],
        ["1", "1_000"],
        ["1", "inf"],
        ["1.5", "about 2"],
        ["1.5", "2,5"],
        ["$5", "€6"],
        ["true", "false", "yes"],
        ["None", "NA", "-", "tea"],
        ["2025-01-31", "2025-02-30"],
        ["31/01/2025", "01/31/2025"],
        ["2025-01-31 10:00:00", "2025-01-31 10:00:00+02:00"],
        ["1.2.10", "1.3.11"],
    ],
    ids=" ".join,
)
def test_any_other_column_stays_as_written(column, cells):
    table = column(*cells)
    assert (table.types["x"], table.values, table.doubts) == ("VARCHAR", cells, {})


@pytest.mark.parametrize(("late", "value"), [("007", "007"), ("1.6", 1.6), ("A1", "A1")])
def test_a_late_cell_counts_like_an_early_one(column, late, value):
    assert column(*["1"] * 30_000, late).values[-1] == value


def test_a_column_that_starts_empty_is_typed(column):
    assert column(*[""] * 500, "2.5").values[-1] == 2.5


def test_only_unmistakable_markers_are_missing_text(column):
    assert column("tea", "NULL", "\\N", "nan", "N/A", "#N/A", "").values == ["tea", *[None] * 6]


def test_a_price_may_be_spelled_in_two_ways(column):
    assert column("2.5", "2.50", name="Unit price").values == [2.5, 2.5]


def test_a_list_of_codes_is_not_a_number(column):
    assert column("101,102,103", "104", name="items").values == ["101,102,103", "104"]


@pytest.mark.parametrize(
    "cell",
    [
        *("31/01/2025", "1/31/2025", "31.1.2025", "31-01-2025", "31/1/25", "31.01.25", "2025/01/31"),
        *("2025-1-31", "31 Jan 2025", "31-JAN-25", "31 January 2025", "Jan 31, 2025", "January 31 2025"),
        "Friday, January 31, 2025",
    ],
)
def test_date_spellings(column, cell):
    assert column(cell).values == [date(2025, 1, 31)]
    for clock in (" 18:05", " 18:05:00", ", 6:05 PM", " 6:05:00 pm", "T18:05:00.000"):
        assert column(cell + clock).values == [datetime(2025, 1, 31, 18, 5)]


def test_dates_that_look_like_numbers_are_known_by_the_column_name(column):
    serial = column("45688.75", name="OrderDate")
    assert serial.values == [datetime(2025, 1, 31, 18)]
    assert "spreadsheet's dates" in serial.notes[0]
    assert column("20250131", name="date").values == [date(2025, 1, 31)]
    assert column("20250131", name="date_key").values == [20250131]
    assert column("45688").values == [45688]


@pytest.mark.parametrize("zone", ["UTC", "America/New_York"])
def test_an_offset_gives_the_same_instant_in_any_zone(tmp_path, zone):
    cells = [
        "2025-01-31T12:00+02:00",
        "2025-01-31 10:00:00Z",
        "2025-01-31 05:00:00.0 -0500",
        "2025-01-31 10:00:00 UTC",
    ]
    (tmp_path / "t.csv").write_text("\n".join(["time", *cells]))
    connection = duckdb.connect()
    connection.execute(f"SET TimeZone = '{zone}'")
    read_tables(connection, tmp_path / "t.csv", FileOptions())
    assert connection.execute("SELECT DISTINCT typeof(time), epoch(time) FROM t").fetchall() == [
        ("TIMESTAMP WITH TIME ZONE", datetime(2025, 1, 31, 10, tzinfo=UTC).timestamp())
    ]


def test_dates_that_fit_both_orders_are_a_doubt_until_the_option_is_given(column):
    doubt = column("01/02/2025", "03/04/2025").doubts["x"]
    assert "date_order='dmy'" in doubt and "'01/02/2025'" in doubt and "sales.csv" in doubt
    for order, day in [("dmy", date(2025, 2, 1)), ("mdy", date(2025, 1, 2))]:
        table = column("01/02/2025", date_order=order)
        assert (table.values, table.doubts) == ([day], {})


def test_dates_that_mean_the_same_in_both_orders_are_no_doubt(column):
    assert column("01/01/2025", "02/02/2025").doubts == {}


@pytest.mark.parametrize(("cell", "point", "comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)])
def test_a_mark_before_three_digits_is_a_doubt_until_the_option_is_given(column, cell, point, comma):
    assert "decimal='point' or decimal='comma'" in column(cell).doubts["x"]
    assert column(cell).values == [point]
    assert column(cell, delimiter=";").values == [comma]
    for mark, value in [("point", point), ("comma", comma)]:
        table = column(cell, decimal=mark)
        assert (table.values, table.doubts) == ([value], {})


def test_a_point_between_commas_is_a_decimal_point(column):
    table = column("1.234", delimiter=",")
    assert (table.values, table.doubts) == ([1.234], {})


def test_another_column_settles_a_doubt(read):
    table = read('ordered,shipped,price,weight\n01/02/2025,13/02/2025,"3,5",1.234\n')
    assert (table.rows, table.doubts) == ([(date(2025, 2, 1), date(2025, 2, 13), 3.5, 1234)], {})
