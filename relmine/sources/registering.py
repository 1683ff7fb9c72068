"""A user's own DuckDB connection is given the tables that relmine makes of files or of Python objects."""

import os
from collections.abc import Collection
from typing import Any

import duckdb

from relmine.options.source import FileOptions
from relmine.sources import files
from relmine.sources.frames import frames_of
from relmine.sources.locate import existing


def register(
    connection: duckdb.DuckDBPyConnection, source: Any, *, apart: Collection[str] = (), **options: Any
) -> None:
    """Give a DuckDB connection the source's tables as temporary ones, so that a result's SQL runs on it.

    Parameters
    ----------
    source
        A data file, workbook, folder or glob, or the tables or baskets that `connect` takes from Python.
    apart
        The tables that stay on their own, where their files would be read as one series.
    options
        `layout`, `encoding`, `date_order` and `decimal`, as for `connect`.
    """
    if isinstance(source, str | os.PathLike):
        files.read_tables(connection, existing(source), FileOptions(**options), apart.__contains__)
        return
    for name, frame in frames_of(source).items():
        connection.register(name, frame)
