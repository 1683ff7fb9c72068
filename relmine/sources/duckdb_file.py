"""Opening DuckDB databases, the same way everywhere."""

import time
from pathlib import Path

import duckdb

from relmine.errors import InputError, RelmineError

LOCK_WAIT_SECONDS = 5.0


def open_duckdb(
    path: Path | None = None, *, read_only: bool = False, wait: float | None = None
) -> duckdb.DuckDBPyConnection:
    """A connection to the file, or to a new in-memory database. Waits briefly for another's lock."""
    import tempfile
    import uuid

    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "allow_community_extensions": False,
    }
    # The default place to spill is beside the source, whose folder is not ours to write to.
    spill = Path(tempfile.gettempdir()) / f"relmine-{uuid.uuid4().hex}"
    config["temp_directory"] = str(spill)
    wait = LOCK_WAIT_SECONDS if wait is None else wait
    deadline = time.monotonic() + wait
    while True:
        try:
            connection = duckdb.connect(path.resolve() if path else ":memory:", read_only, config)
        except duckdb.ConnectionException:
            # This process has the file open with other settings; joining that instance needs the same ones.
            return _join_open_instance(str(path.resolve()) if path else ":memory:")
        except duckdb.Error as error:
            if "lock" not in str(error).lower().replace(str(path).lower(), "").replace("block", ""):
                raise InputError(f"cannot open {path}: {str(error).splitlines()[0]}") from None
            if time.monotonic() > deadline:
                raise RelmineError(
                    f"{path} is locked by another process (waited {wait:.0f} s).\n"
                    "Close the program that has it open, or work on a copy."
                ) from None
            time.sleep(0.1)
        else:
            return connection


def _join_open_instance(path: str) -> duckdb.DuckDBPyConnection:
    for read_only in (False, True):
        try:
            return duckdb.connect(path, read_only)
        except duckdb.ConnectionException:
            continue
    raise InputError(f"{path} is already open in this program. Pass that connection instead of the path.")
