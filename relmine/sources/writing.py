"""A DuckDB file is written completely or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from relmine.errors import InputError, RelmineError
from relmine.sources.duckdb_file import open_duckdb
from relmine.sources.interrupts import on_stop_signal

_DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".json", ".jsonl", ".xlsx", ".xls", ".dat", ".gz")


@contextmanager
def opened(
    path: Path, *, read_only: bool = False, wait: float | None = None, format: str | None = None
) -> Iterator[DuckDBPyConnection]:
    """Open a DuckDB file and close it afterwards, which rolls back whatever was not committed."""
    not_duckdb = f"{path} is not a DuckDB database.\nName a DuckDB file, or one that does not exist yet."
    try:
        connection = open_duckdb(path, read_only=read_only, wait=wait, format=format)
    except InputError as error:
        # DuckDB answers a SQLite file by asking for an extension, which would mislead.
        if "sqlite_scanner" in str(error) or "not a valid DuckDB" in str(error):
            raise InputError(not_duckdb) from None
        raise
    with connection, on_stop_signal(connection.interrupt):
        # DuckDB opens a CSV or Parquet file as a database in memory, where writes would vanish.
        stored = connection.execute(
            "SELECT path FROM duckdb_databases() WHERE database_name = current_database()"
        ).fetchall()
        if not stored[0][0]:
            raise InputError(not_duckdb)
        try:
            yield connection
        except RuntimeError as error:
            # DuckDB reports Ctrl-C as a RuntimeError, and leaves the statement running.
            if str(error) == "Query interrupted":
                connection.interrupt()
                raise KeyboardInterrupt from None
            raise
        except (duckdb.OperationalError, duckdb.FatalException) as error:
            raise RelmineError(f"cannot write {path.name}: {first_line(error)}") from None


@contextmanager
def built_beside(path: Path) -> Iterator[Path]:
    """Yield a temporary path, whose file replaces `path` in one step if the block succeeds and is deleted if not."""
    target = path.resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot create {path}: there is no folder {target.parent}.\nCreate it first.")
    refuse_pending_log(path)
    try:
        folder = tempfile.TemporaryDirectory(prefix=".relmine-", dir=target.parent)
    except OSError as error:
        raise InputError(f"cannot create {path}: {error.strerror}.\nChoose another folder.") from None
    with folder:
        draft = Path(folder.name) / target.name
        yield draft
        draft.replace(target)


@contextmanager
def opened_or_created(
    path: Path, wait: float | None = None, format: str | None = None
) -> Iterator[DuckDBPyConnection]:
    """Open a DuckDB file for writing. A missing file is created in `format`, but appears only if the block succeeds."""
    if path.exists():
        with opened(path, wait=wait) as connection:
            yield connection
        return
    if path.suffix.lower() in _DATA_SUFFIXES:
        raise InputError(
            f"{path} would be a database with the name of a data file.\nName the database first, as in shop.duckdb."
        )
    with built_beside(path) as draft:
        with opened(draft, format=format) as connection:
            yield connection
            # Closing would do this too, but would hide a failure such as a full disk.
            connection.execute("CHECKPOINT")
        if path.exists():
            raise RelmineError(f"another program created {path} meanwhile.\nRun the command again.")


def refuse_pending_log(path: Path) -> None:
    """Refuse a path with a left-over write-ahead log, which DuckDB would replay into the next file of that name."""
    log = Path(f"{path.resolve()}.wal")
    if log.exists():
        raise InputError(
            f"{path} is in use, or was not closed properly: {log.name} holds pending changes.\n"
            "Close the program that has it open, or name another file."
        )


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
