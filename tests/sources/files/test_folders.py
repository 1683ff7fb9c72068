"""Paths, folders, Parquet, and what is left in the connection."""

import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from relmine.errors import InputError
from relmine.options.source import FileOptions
from relmine.sources.files import is_data_path, read_tables

LINES = "order,item\n1,tea\n"


@pytest.fixture
def connection():
    with duckdb.connect() as connection:
        yield connection


def write_parquet(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


def tables_in(connection):
    return [name for (name,) in connection.execute("SHOW TABLES").fetchall()]


def test_data_paths_are_known_by_suffix(tmp_path):
    assert is_data_path(tmp_path)
    assert all(is_data_path(Path(name)) for name in ["a.CSV", "a.tsv.gz", "a.dat", "a.Parquet", "a.xls"])
    assert not any(is_data_path(Path(name)) for name in ["a.duckdb", "a.gz", "a.xlsx.gz", "csv"])


def test_a_folder_gives_a_table_per_data_file(connection, tmp_path):
    (tmp_path / "lines.csv").write_text(LINES)
    (tmp_path / "stores.txt").write_text("id\tcity\n1\tOslo\n")
    (tmp_path / "notes.txt").write_text("Exported on Monday.\nAsk Ann, or Bo, for more.\nThanks\n")
    (tmp_path / "old.txt").write_bytes(bytes(range(256)))
    for name in ["README.txt", ".hidden.csv", "~$lines.xlsx", "logo.png"]:
        (tmp_path / name).write_text('"')
    (tmp_path / "pictures").mkdir()
    write_parquet(tmp_path / "products.parquet", code=["007"])
    tables = read_tables(connection, tmp_path, FileOptions())
    assert {t.name: t.typed_by_people for t in tables} == {"lines": True, "products": False, "stores": True}
    assert tables[0].notes == ("Skipped notes.txt and old.txt: no table there.",)
    assert connection.execute("SELECT view_name FROM duckdb_views() WHERE NOT internal").fetchall() == [
        ("products",)
    ]


def test_parquet_parts_are_one_table(read, tmp_path):
    write_parquet(tmp_path / "shop/sales/year=2024/part-0.parquet", item=["tea"])
    write_parquet(tmp_path / "shop/sales/year=2025/part-0.parquet", item=["jam"])
    write_parquet(tmp_path / "shop/sales/_temporary/part-1.parquet", item=["half written"])
    for folder in ("shop", "shop/sales"):
        table = read(tmp_path / folder)
        assert (table.name, table.rows) == ("sales", [("tea", 2024), ("jam", 2025)])


def test_odd_characters_in_a_path_are_not_a_pattern(connection, tmp_path):
    folder = tmp_path / "Ann's [old] k=v é"
    write_parquet(folder / "a*.parquet", item=["tea"])
    write_parquet(folder / "ab.parquet", item=["jam"])
    (folder / 'it\'s "b?".csv').write_text(LINES)
    read_tables(connection, folder, FileOptions())
    assert connection.execute('FROM "a*", "it\'s ""b?"""').fetchall() == [("tea", 1, "tea")]


def test_two_files_with_one_stem_are_refused_and_leave_nothing(connection, tmp_path):
    write_parquet(tmp_path / "Lines.parquet", item=["tea"])
    (tmp_path / "lines.csv").write_text(LINES)
    connection.begin()
    with pytest.raises(InputError, match=r"lines\.csv would be a second table named 'lines'"):
        read_tables(connection, tmp_path, FileOptions())
    assert tables_in(connection) == []


def test_a_read_only_database_in_a_transaction_takes_files(tmp_path):
    duckdb.connect(tmp_path / "shop.duckdb").execute("CREATE TABLE lines AS SELECT 5").close()
    (tmp_path / "lines.csv").write_text(LINES + "Total,1\n")
    with duckdb.connect(tmp_path / "shop.duckdb", read_only=True) as connection:
        connection.begin()
        read_tables(connection, tmp_path / "lines.csv", FileOptions())
        connection.commit()
        assert connection.execute("FROM temp.lines").fetchall() == [(1, "tea")]
        with pytest.raises(InputError, match="second table"):
            read_tables(connection, tmp_path / "lines.csv", FileOptions())


def test_paths_without_data_are_refused(refusal, tmp_path):
    assert "holds no data files" in refusal(tmp_path)
    assert "does not exist" in refusal(tmp_path / "missing.csv")
    assert "not named like a data file" in refusal("x", "a.pdf")
    assert "a.parquet is damaged" in refusal("order,item\n" * 5, "a.parquet")


def test_a_plain_text_file_loads_no_heavy_library(tmp_path):
    (tmp_path / "lines.csv").write_text(LINES)
    script = (
        "import sys, pathlib, duckdb\n"
        "from relmine.sources.files import FileOptions, read_tables\n"
        "before = set(sys.modules)\n"
        "read_tables(duckdb.connect(), pathlib.Path(sys.argv[1]), FileOptions())\n"
        "print((set(sys.modules) - before) & {'pandas', 'pyarrow', 'fastexcel', 'chardet'})"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "set()\n"
