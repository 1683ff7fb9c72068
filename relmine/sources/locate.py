"""Tell what kind of source the user gave, and open it."""

import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import sqlalchemy as sa

from relmine.caller import setting
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.observer import Observer
from relmine.options.source import FileOptions, ModelOptions
from relmine.options.types import user_path
from relmine.sources import files
from relmine.sources.database import Database
from relmine.sources.duckdb_database import DuckDBDatabase, in_memory, owning
from relmine.sources.duckdb_file import open_duckdb
from relmine.sources.files import paths
from relmine.sources.frames import frames_of
from relmine.sources.passwords import masked, parse_url, shown
from relmine.wording import suggestion

servers = deferred("relmine.sources.servers.connecting")
spark = deferred("relmine.sources.spark")
sqlite = deferred("relmine.sources.servers.sqlite")

# A DuckDB connection runs one transaction at a time, so commands take turns on a borrowed one.
_BORROWING = threading.RLock()


@dataclass(frozen=True)
class Source:
    """A source holds nothing open between commands, so that it locks no one out.

    Its `location` is the path or URL without a password, or None for a Python object.
    """

    location: str | None
    _connect: Callable[[ModelOptions, Observer], Database] = field(repr=False)

    @contextmanager
    def opened(self, options: ModelOptions, observer: Observer) -> Iterator[Database]:
        with closing(self._connect(options, observer)) as database:
            if self.location:
                _limit_memory(database, options)
            # The layout belongs to the mined table alone.
            spelling = FileOptions(
                encoding=options.encoding, date_order=options.date_order, decimal=options.decimal
            )
            for extra in options.with_files:
                if not isinstance(database, DuckDBDatabase):
                    raise InputError(
                        f"{setting('with_files')} cannot be used where the database itself counts. Add the table there."
                    )
                database.add_files(existing(extra), spelling, partial(_is_named, options))
            yield database

    def files(self, options: ModelOptions) -> list[Path]:
        """Return the paths that the user gave, with the files that match any glob among them."""
        given = [
            user_path(path).absolute()
            for path in map(str, filter(None, (self.location, *options.with_files)))
            if not is_url(path)
        ]
        return [file for path in given for file in (paths.matches(path) if paths.is_glob(path) else [path])]


def is_url(text: str) -> bool:
    return bool(re.match(r"[\w+]{2,}://", text))


def locate(source: Any) -> Source:
    if isinstance(source, duckdb.DuckDBPyConnection):
        return Source(None, lambda _, observer: _borrow(source, observer))
    if type(source).__name__ == "SparkSession" or (isinstance(source, str) and source.startswith("sc://")):
        return Source(masked(source) if isinstance(source, str) else None, partial(_spark, source))
    if isinstance(source, sa.Engine | sa.Connection):
        return _on_engine(source, is_ours=False)
    if type(source).__module__ == "sqlite3":
        return Source(None, lambda _, observer: sqlite.SQLiteDatabase(source, observer))
    if isinstance(source, sa.URL) or (isinstance(source, str) and is_url(source)):
        return _at_url(source if isinstance(source, sa.URL) else parse_url(source))
    if isinstance(source, str | os.PathLike):
        return _at_path(existing(source))
    frames = frames_of(source)
    return Source(None, lambda _, observer: in_memory(frames, observer))


def _at_url(url: sa.URL) -> Source:
    if url.get_backend_name() in ("sqlite", "duckdb"):
        return _at_path(existing((url.database or ":memory:").removeprefix("file:")))
    return _on_engine(servers.engine_for(url), is_ours=True)


def _on_engine(source: sa.Engine | sa.Connection, is_ours: bool) -> Source:
    engine = source.engine
    if engine.dialect.name in ("sqlite", "duckdb"):
        if Path(engine.url.database or "").is_file():
            return _at_url(engine.url)
        with engine.connect() as connection:
            return locate(connection.connection.driver_connection)
    return Source(shown(engine.url), partial(servers.connect, source, is_ours))


def _spark(source: Any, options: ModelOptions, observer: Observer) -> Database:
    return spark.SparkDatabase(source, (options.table or "").rpartition(".")[0] or None, observer)


def _at_path(path: Path) -> Source:
    if files.is_data_path(path) or paths.is_glob(path):
        return Source(str(path), lambda options, observer: _read_files(path, options, observer))
    if file_format(path) == "sqlite":
        return Source(str(path), lambda _, observer: sqlite.SQLiteDatabase(path, observer))
    if path.suffix.lower() in (".duckdb", ".ddb") or file_format(path) == "duckdb":
        return Source(str(path), lambda _, observer: owning(open_duckdb(path, read_only=True), observer))
    raise InputError(
        f"{path} is neither a DuckDB or SQLite database nor a data file that ends in "
        ".csv, .tsv, .txt, .dat, .parquet, .jsonl, .arff, .xlsx or .xls."
    )


def file_format(path: Path) -> str | None:
    """Tell by a file's first bytes whether it is a `sqlite` or a `duckdb` database, or neither."""
    header = _header(path)
    if header.startswith(b"SQLite format 3"):
        return "sqlite"
    return "duckdb" if header[8:12] == b"DUCK" else None


def _header(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(16)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None


def _read_files(path: Path, options: ModelOptions, observer: Observer) -> Database:
    database = in_memory({}, observer)
    try:
        _limit_memory(database, options)
        database.add_files(path, options, partial(_is_named, options))
    except BaseException:
        database.close()
        raise
    return database


def _limit_memory(database: Database, options: ModelOptions) -> None:
    limit = getattr(options, "memory_limit", None)
    if limit and isinstance(database, DuckDBDatabase):
        database.limit_memory(limit // 3)


def _is_named(options: ModelOptions, table: str) -> bool:
    """Tell whether the options speak of this table, which must then not vanish into a series."""
    name = re.escape(table)
    in_query = rf'(?i)(?:from|join|,)\s*"?{name}(?!\w)'
    columns = [*options.basket, *options.levels]
    return (
        table.casefold() == (options.table or "").casefold()
        or bool(re.search(in_query, options.query or ""))
        or any(column.casefold().startswith(f"{table.casefold()}.") for column in columns)
    )


def _borrow(connection: duckdb.DuckDBPyConnection, observer: Observer) -> Database:
    """Use the user's own connection, since a second one would not see their temporary tables and frames."""
    _BORROWING.acquire()
    try:
        first, second = (connection.execute("SELECT txid_current()").fetchall() for _ in range(2))
        if first == second:
            # A statement that fails would abort the user's transaction and lose its changes.
            raise InputError("the DuckDB connection is inside a transaction. Commit or roll back first.")
        return DuckDBDatabase(connection, observer, _BORROWING.release)
    except BaseException as error:
        _BORROWING.release()
        if isinstance(error, duckdb.Error):
            raise InputError(f"cannot use the DuckDB connection: {error}") from None
        raise


def existing(location: str | os.PathLike[str]) -> Path:
    path = user_path(location)
    if paths.is_glob(path) and paths.matches(path):
        return path
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
        neighbours = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
        raise InputError(
            f"there is no file or folder {masked(str(path))}.{suggestion(path.name, neighbours)}"
        )
    return path
