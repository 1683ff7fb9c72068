"""Data files are read into temporary DuckDB tables."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import duckdb

from relmine.errors import InputError
from relmine.options.source import FileOptions
from relmine.sources.duckdb_file import quoted
from relmine.sources.files import paths
from relmine.sources.files.delimited import read_delimited
from relmine.sources.files.json_lines import read_json_lines
from relmine.sources.files.parquet import read_parquet
from relmine.sources.files.paths import is_data_path
from relmine.sources.files.table import FileTable, NotATable, Target, first_line
from relmine.sources.files.workbook import read_workbook
from relmine.wording import listed

__all__ = ["FileTable", "is_data_path", "read_tables"]


def read_tables(connection: duckdb.DuckDBPyConnection, path: Path, options: FileOptions) -> list[FileTable]:
    """Make a temporary table of each file or sheet at `path`. After an error, none of them is left."""
    tables: list[FileTable] = []
    skipped: list[str] = []
    source = path
    try:
        sources = paths.sources_at(path)
        for source in sources:
            target = Target(connection, source, paths.stem(source), options)
            maybe_prose = len(sources) > 1 and paths.suffix(source) == ".txt"
            try:
                for table in _read(target, len(sources) > 1, maybe_prose):
                    tables.append(table)
            except NotATable:
                if not maybe_prose:
                    raise
                skipped.append(source.name)
        if not tables:
            raise InputError(f"{path} holds no table. Name one of its files to read it as baskets.")
    except BaseException as error:
        _drop(connection, tables)
        if isinstance(error, OSError):
            raise InputError(f"cannot read {source}: {error.strerror or error}.") from None
        if isinstance(error, duckdb.InvalidInputException | duckdb.IOException):
            raise InputError(f"cannot read {source}: {first_line(error)}") from None
        raise
    if skipped:
        note = f"Skipped {listed(skipped)}: no table there."
        tables[0] = replace(tables[0], notes=(*tables[0].notes, note))
    return tables


def _read(target: Target, among_others: bool, maybe_prose: bool) -> Iterator[FileTable]:
    suffix = paths.suffix(target.path)
    if suffix in paths.WORKBOOKS:
        yield from read_workbook(target, among_others)
    elif suffix in paths.JSON_LINES:
        yield read_json_lines(target)
    elif suffix == paths.PARQUET or target.path.is_dir():
        yield read_parquet(target)
    else:
        yield read_delimited(target, maybe_prose)


def _drop(connection: duckdb.DuckDBPyConnection, tables: list[FileTable]) -> None:
    # An aborted transaction refuses these statements, and its rollback drops the tables.
    with suppress(duckdb.Error):
        views = connection.execute("SELECT view_name FROM duckdb_views() WHERE temporary").fetchall()
        for table in tables:
            kind = "VIEW" if (table.name,) in views else "TABLE"
            connection.execute(f"DROP {kind} temp.main.{quoted(table.name)}")
