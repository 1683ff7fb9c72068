"""Data files are read into temporary DuckDB tables."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import duckdb

from relmine.errors import InputError
from relmine.options.source import FileOptions
from relmine.sources.duckdb_file import quoted
from relmine.sources.files import paths, series
from relmine.sources.files.arff import read_arff
from relmine.sources.files.columns import create_typed
from relmine.sources.files.delimited import read_delimited
from relmine.sources.files.joining import joined
from relmine.sources.files.json_lines import read_json_lines
from relmine.sources.files.lakes import refuse_lake_tables
from relmine.sources.files.parquet import read_parquet
from relmine.sources.files.paths import is_data_path
from relmine.sources.files.recipe import Recipe
from relmine.sources.files.table import Cells, FileTable, NotATable, Target, first_line
from relmine.sources.files.workbook import read_workbook
from relmine.wording import listed

__all__ = ["FileTable", "is_data_path", "read_tables"]


def read_tables(
    connection: duckdb.DuckDBPyConnection,
    path: Path,
    options: FileOptions,
    keeps_apart: Callable[[str], bool] = lambda name: True,
) -> list[FileTable]:
    """Make temporary tables of the files or sheets at `path`. After an error, none of them is left.

    The files of a series become one table, unless `keeps_apart` is true of the name of one of them.
    """
    tables: list[FileTable] = []
    parts: list[Cells] = []
    skipped: list[str] = []
    recipe = Recipe()
    source = path
    try:
        with ExitStack() as cleanups:
            sources = paths.sources_at(path)
            if not path.is_file():
                refuse_lake_tables(sources)
            for source in sources:
                target = Target(connection, source, paths.stem(source), options, cleanups, recipe)
                maybe_prose = len(sources) > 1 and paths.suffix(source) == ".txt"
                try:
                    parts += _read(target, len(sources) > 1, maybe_prose)
                except NotATable:
                    if not maybe_prose:
                        raise
                    skipped.append(source.name)
            if not parts:
                raise InputError(f"{path} holds no table. Name one of its files to read it as baskets.")
            source = path
            groups = series.grouped(parts, path, keeps_apart)
            for name, group in groups:
                table = create_typed(joined(name, group))
                tables.append(replace(table, paths=tuple(part.target.path for part in group)))
    except BaseException as error:
        _drop(connection, tables)
        if isinstance(error, OSError):
            raise InputError(f"cannot read {source}: {error.strerror or error}.") from None
        if isinstance(error, duckdb.InvalidInputException | duckdb.IOException):
            raise InputError(f"cannot read {source}: {first_line(error)}") from None
        raise
    notes = series.left_apart(groups, keeps_apart)
    if skipped:
        notes.append(f"Skipped {listed(skipped)}: no table there.")
    tables[0] = replace(tables[0], notes=(*tables[0].notes, *notes))
    return tables


def _read(target: Target, among_others: bool, maybe_prose: bool) -> Iterator[Cells]:
    suffix = paths.suffix(target.path)
    if suffix in paths.WORKBOOKS:
        yield from read_workbook(target, among_others)
    elif suffix == paths.ARFF:
        yield read_arff(target)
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
