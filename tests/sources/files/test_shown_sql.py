"""The SQL that a result shows runs in a fresh DuckDB, in another folder, and gives the counts worked out here."""

import gzip
import json
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import relmine
from relmine.output.text import harmless

BASKETS = [["tea", "jam"], ["tea", "jam", "ham"], ["tea", "pâté"], ["jam", "ham"], ["jam"], ["tea", "jam"]]
# Six baskets, of which four hold tea, five jam, and three both.
COUNTS = [(6, 4, 5, 3)]
HEADER = ["order_id", "product", "order_date", "price"]
ROWS = [
    [str(number), item, f"{number + 12}/01/2025", "1.50"]
    for number, basket in enumerate(BASKETS, 1)
    for item in basket
]
FRAME = pd.DataFrame(ROWS, columns=HEADER)[HEADER[:2]]
ITEMS = ["tea", "jam", "ham", "pâté"]
FLAGS = [[str(int(item in basket)) for item in ITEMS] for basket in BASKETS]


def text(rows, delimiter=",", end="\n"):
    return "".join(delimiter.join(row) + end for row in rows)


CSV = text([HEADER, *ROWS])
HALVES = {"sales_2024.csv": text([HEADER, *ROWS[:5]]), "sales_2025.csv": text([HEADER, *ROWS[5:]])}
CONTINUED = [
    ["", row[1], "", row[3]] if row[0] == above[0] else row
    for above, row in zip([HEADER, *ROWS], ROWS, strict=False)
]
ORDERS = [{"order_id": n, "lines": [{"product": item} for item in each]} for n, each in enumerate(BASKETS)]
READ_BY_DUCKDB = {
    "plain": ({"sales.csv": CSV}, {}),
    "awkward name": ({'it\'s [1] "right_side".csv': CSV}, {}),
    "european": (
        {"sales.csv": text([HEADER, *ROWS], ";").replace("1.50", "1,50")},
        {"since": "2025-01-13", "where": "price = 1.5"},
    ),
    "windows": (
        {
            "sales.csv": "\ufeff"
            + text([["Sales"], [], HEADER, *ROWS, [], ["Total", "12", "", "18"]], end="\r\n")
        },
        {},
    ),
    "spaces and markers": ({"sales.tsv": text([HEADER, *ROWS, HEADER, ["1", "N/A", "-", "?"]], " \t")}, {}),
    "as above": ({"sales.csv": text([HEADER, *CONTINUED])}, {}),
    "gzip": ({"sales.csv.gz": gzip.compress(CSV.encode())}, {}),
    "parquet": ({"sales.parquet": FRAME.to_parquet()}, {}),
    "json lines": ({"sales.jsonl": "\n".join(map(json.dumps, ORDERS))}, {}),
    "series": (HALVES, {}),
    "query": ({"Sales.csv": CSV + "7,tea,19/01/2025,9\n"}, {"query": "FROM sales WHERE price < 2"}),
    "baskets": ({"sales.tsv": "\ufeff" + text(BASKETS, "\t", "\r\n")}, {"layout": "baskets"}),
    "onehot": ({"sales.csv": text([ITEMS, *FLAGS])}, {"layout": "onehot"}),
}
ARFF = "@relation r\n" + text([f"@attribute {item} {{0,1}}"] for item in ITEMS) + "@data\n" + text(FLAGS)
READ_BY_RELMINE = {
    "encoding": ({"sales.csv": CSV.encode("utf-16")}, {"encoding": "utf-16"}),
    "quoted rows": ({"sales.csv": text([f'"{line}"'] for line in CSV.splitlines())}, {}),
    "mixed line ends": ({"sales.csv": CSV.replace("\n", "\r\n", 3)}, {}),
    "arff": ({"sales.arff": ARFF}, {"layout": "onehot"}),
    "one of a series": ({"sales_1.csv": CSV + "\x1a", "sales_2.csv": CSV}, {"table": "sales_1"}),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path)


def written(files):
    for name, content in files.items():
        Path("shop", name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path("shop", *files) if len(files) == 1 else Path("shop")


def shown(dataset):
    """Return the SQL as a terminal prints it."""
    return harmless(dataset.explain(if_="tea", then="jam").info.sql, keep_lines=True)


def run(sql, source=None, database=":memory:"):
    """Do as the comments say, in another folder, and return the rows."""
    with pytest.MonkeyPatch.context() as patch, duckdb.connect(database) as connection:
        patch.chdir("/")
        for line in sql.splitlines():
            if line.startswith("-- relmine."):
                exec(line[3:], {"relmine": relmine, "connection": connection, "source": source})
        [statement] = connection.extract_statements(sql)
        return connection.execute(statement).fetchall()


@pytest.mark.parametrize("case", [*READ_BY_DUCKDB, *READ_BY_RELMINE])
def test_it_counts_the_same_in_any_file(case):
    files, options = (READ_BY_DUCKDB | READ_BY_RELMINE)[case]
    sql = shown(relmine.connect(written(files), **options))
    assert ("relmine.register" in sql) == (case in READ_BY_RELMINE)
    assert run(sql) == COUNTS


def test_from_a_snapshot_of_a_glob():
    with relmine.connect(written(HALVES) / "sales_*.csv").snapshot() as snapshot:
        assert run(shown(snapshot)) == COUNTS
        assert len(run(snapshot.correlate(per="basket").info.features_sql)) == len(BASKETS)


def test_in_the_table_layout():
    source = written({"people.csv": "sex,pet\nf,cat\nf,cat\nf,dog\nm,cat\nm,dog\n"})
    explained = relmine.connect(source, layout="table").explain(if_="sex=f", then="pet=cat")
    assert run(explained.info.sql) == [(5, 3, 3, 2)]


def test_with_a_file_beside_a_database(tmp_path):
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        connection.from_df(FRAME).create("sales")
    kinds = written({"kinds.csv": "product,kind\ntea,drink\njam,spread\nham,meat\npâté,meat\n"})
    dataset = relmine.connect("shop.duckdb", with_files=[kinds], item="kinds.kind")
    sql = dataset.explain(if_="drink", then="meat").info.sql
    assert run(sql, database=tmp_path / "shop.duckdb") == [(6, 4, 3, 2)]


def test_a_workbook_is_registered_first():
    FRAME.to_excel("sales.xlsx", index=False)
    assert run(shown(relmine.connect("sales.xlsx"))) == COUNTS


@pytest.mark.parametrize("source", [FRAME, {"sales": FRAME}, BASKETS], ids=["frame", "dict", "baskets"])
def test_rows_from_python_are_registered_first(source):
    assert run(shown(relmine.connect(source)), source) == COUNTS
