"""Values that are easy to misread mean the same in DuckDB, in files, in frames and on Spark."""

import io
import uuid
from datetime import datetime
from decimal import Decimal

import duckdb
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import relmine
from relmine.errors import InputError
from relmine.output.formats import write_xlsx
from tests.databases import Databases, SparkDatabases
from tests.support import counts, sets, singles, table


@pytest.fixture(params=["duckdb", "parquet", "arrow", pytest.param("spark", marks=pytest.mark.spark)])
def holding(request, tmp_path):
    """Gives a source that holds these Arrow tables."""

    def as_files(tables):
        for name, rows in tables.items():
            parquet.write_table(rows, tmp_path / f"{name}.parquet")
        return tmp_path

    if request.param == "spark":
        return SparkDatabases("spark", tmp_path, request.getfixturevalue("spark")).holding
    return {"duckdb": Databases("duckdb", tmp_path).holding, "parquet": as_files, "arrow": dict}[
        request.param
    ]


def hours(source, **options):
    found = singles(relmine.connect(source, attributes=["hour"], timezone="Asia/Tokyo", **options))
    return {item: count for item, count in found.items() if item.startswith("hour=")}


def test_text_with_an_offset_is_an_instant(holding):
    # Each of these is 08:00 in UTC, and so 17:00 in Tokyo.
    clocks = ["T10:00:00+02:00", " 03:00:00.5-05", " 13:30:00 +0530", "T08:00:00Z", " 08:00:00 UTC"]
    rows = [(n, "tea", f"2025-01-15{clock}") for n, clock in enumerate(clocks)]
    source = holding({"lines": table("order_id product ordered_at", *rows)})
    assert hours(source) == {"hour=17": 5}
    assert hours(source, time="trim(ordered_at)") == {"hour=17": 5}


@pytest.mark.parametrize("order", [1, -1], ids=["plain first", "offsets first"])
def test_a_column_may_have_offsets_on_only_some_rows(databases, order):
    texts = ["2025-01-15 10:00:00"] * 250 + ["2025-01-15 10:00:00+02:00"] * 250
    rows = [(n, "tea", text) for n, text in enumerate(texts[::order])]
    source = databases.holding({"lines": table("order_id product ordered_at", *rows)})
    assert hours(source) == {"hour=10": 250, "hour=17": 250}
    assert hours(source, stored_timezone="Europe/London") == {"hour=19": 250, "hour=17": 250}


def test_text_without_an_offset_ignores_the_zone_of_the_session():
    connection = duckdb.connect()
    connection.execute("SET TimeZone = 'America/Lima'")
    connection.register("lines", table("order_id product ordered_at", (1, "tea", "2025-01-15 10:00:00")))
    assert hours(connection) == {"hour=10": 1}


def test_int96_timestamps_are_in_utc(tmp_path):
    rows = table("order_id product ordered_at", (1, "tea", datetime(2025, 1, 15, 8)))
    parquet.write_table(rows, tmp_path / "old.parquet", use_deprecated_int96_timestamps=True)
    parquet.write_table(rows, tmp_path / "new.parquet")
    assert hours(tmp_path / "old.parquet") == {"hour=17": 1}
    assert hours(tmp_path / "new.parquet") == {"hour=8": 1}


def test_binary_keys_stay_distinct_and_are_readable(holding, engine):
    # None of these is UTF-8, so a lenient decoder would merge them.
    keys = [bytes([0xFF] * 15 + [last]) for last in (0xFD, 0xFE)]
    rows = [(order, product) for order in keys for product in (*keys, b"\x00\xff", "café".encode())]
    source = holding({"lines": table("order_id product_id", *rows)})
    expected = dict.fromkeys([*(str(uuid.UUID(bytes=key)) for key in keys), "0x00ff", "café"], 2)
    assert singles(relmine.connect(source, engine=engine)) == expected
    assert singles(relmine.connect(source, engine=engine, query="SELECT * FROM lines")) == expected
    with relmine.connect(source, engine=engine).snapshot() as snapshot:
        assert singles(snapshot) == expected


def test_binary_keys_join(holding):
    tea, jam = (bytes([0xFF] * 15 + [last]) for last in (0xFD, 0xFE))
    lines = table("order_id product_id", (tea, tea), (tea, jam), (jam, tea))
    source = holding({"lines": lines, "products": table("product_id name", (tea, "tea"), (jam, "jam"))})
    assert counts(relmine.connect(source).itemsets(min_count=1)) == sets(tea=2, jam=1, tea_jam=1)


def test_uuid_objects_in_a_frame_are_keys():
    first, second = uuid.UUID(int=1), uuid.UUID(int=2)
    frame = pd.DataFrame({"order_id": [first, first, second], "product_id": [first, second, first]})
    assert singles(relmine.connect(frame)) == {str(first): 2, str(second): 1}


@pytest.mark.parametrize("declared", [False, True])
@pytest.mark.parametrize("collation", ["COLLATE NOCASE", "COLLATE NOCASE.NOACCENT", "by default"])
def test_a_collation_merges_no_keys_or_names(collation, declared, engine):
    connection = duckdb.connect()
    if collation == "by default":
        connection.execute("SET default_collation = 'nocase'")
    text = f"VARCHAR {collation}".removesuffix("by default")
    connection.execute(f"""
        CREATE TABLE products (sku {text} {"PRIMARY KEY" * declared}, name {text});
        CREATE TABLE lines (order_id {text}, sku {text} {"REFERENCES products (sku)" * declared}, channel {text});
        INSERT INTO products VALUES ('a', 'tea'), ('A', 'Tea'), ('b', 'jam');
        INSERT INTO lines VALUES ('x', 'a', 'web'), ('x', 'b', 'web'), ('X', 'A', 'Web'), ('y', 'a', 'web');
    """)
    dataset = relmine.connect(connection, engine=engine, keep_case=True)
    assert counts(dataset.itemsets(min_count=1)) == sets(tea=2, Tea=1, jam=1, tea_jam=1)
    for options in ({"table": "lines"}, {"query": "FROM lines"}):
        dataset = relmine.connect(
            connection, engine=engine, keep_case=True, item="sku", attributes=["channel"], **options
        )
        assert singles(dataset) == {"a": 2, "A": 1, "b": 1, "channel=web": 2, "channel=Web": 1}


CHANGING = "SELECT id AS order_id, concat('p', CAST(floor(random() * 1e9) AS BIGINT)) AS product FROM numbers"


@pytest.mark.parametrize("kind", ["duckdb", pytest.param("spark", marks=pytest.mark.spark)])
@pytest.mark.parametrize("options", [{"query": CHANGING}, {"table": "live"}], ids=["query", "view"])
def test_rows_that_change_are_worked_out_once(kind, options, engine, request):
    source = (
        duckdb.connect() if kind == "duckdb" else request.getfixturevalue("spark").new_session(remote=False)
    )
    source.sql("CREATE TEMPORARY VIEW numbers AS SELECT * FROM range(50) t(id)")
    source.sql(f"CREATE TEMPORARY VIEW live AS {CHANGING}")
    found = singles(relmine.connect(source, basket="order_id", item="product", engine=engine, **options))
    assert list(found.values()) == [1] * 50


def test_a_joined_view_in_another_schema_is_worked_out_once(engine):
    connection = duckdb.connect()
    connection.execute("""
        CREATE SCHEMA s;
        CREATE TABLE s.lines AS SELECT n // 2 AS order_id, n % 2 AS product_id FROM range(20) t(n);
        CREATE VIEW s.products AS SELECT n AS product_id, uuid()::VARCHAR AS kind FROM range(2) t(n);
    """)
    found = relmine.connect(connection, item="products.kind", engine=engine).itemsets(min_count=1)
    assert list(counts(found).values()) == [10, 10, 10]


def test_a_frame_is_not_copied(capsys):
    connection = duckdb.connect()
    connection.register("lines", pd.DataFrame({"order_id": [1, 1], "product": ["tea", "jam"]}))
    for source in (connection, table("order_id product", (1, "tea"), (1, "jam"))):
        relmine.connect(source).itemsets(show_sql=True)
        assert "settled" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "mark"),
    [("Delta", "_delta_log/0.json"), ("Iceberg", "metadata/v1.metadata.json"), ("Hudi", ".hoodie/a")],
)
@pytest.mark.parametrize("given", ["lake/lines", "lake", "lake/lines/data", "lake/**/*.parquet"])
def test_a_lake_table_is_refused(name, mark, given, tmp_path):
    folder = tmp_path / "lake" / "lines"
    (folder / "data").mkdir(parents=True)
    (folder / mark).parent.mkdir()
    (folder / mark).touch()
    parquet.write_table(table("order_id product", (1, "tea")), folder / "data" / "part-0.parquet")
    with pytest.raises(InputError, match=f"(?s)lines is an? {name} table.*Read it through"):
        relmine.connect(tmp_path / given).itemsets()


def test_long_ids_reach_a_sheet_unrounded():
    ids = [999_999_999_999_999, 1_234_567_890_123_456_789, -1_000_000_000_000_001]
    file = io.BytesIO()
    write_xlsx(pa.table({"id": ids, "wide": [Decimal(each) for each in ids]}), {}, file)
    rows = list(openpyxl.load_workbook(file)["rows"].values)[1:]
    assert rows == [(each, each) for each in (ids[0], "1234567890123456789", "-1000000000000001")]
