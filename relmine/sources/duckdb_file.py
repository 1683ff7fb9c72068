"""Every DuckDB database is opened here, so that all have the same settings."""

import tempfile
import threading
import time
import weakref
from pathlib import Path
from shutil import rmtree

import duckdb

from relmine.errors import InputError, RelmineError

LOCK_WAIT_SECONDS = 5.0


class _SpillFolder:
    """Only its owner can enter this folder, which lasts as long as some connection may spill into it."""

    def __init__(self) -> None:
        self.path = tempfile.mkdtemp(prefix="relmine-")
        weakref.finalize(self, rmtree, self.path, ignore_errors=True)


# DuckDB lets a process open a file twice only with the same settings, so its connections share one folder.
_FOLDER_OF_FILE: weakref.WeakValueDictionary[Path, _SpillFolder] = weakref.WeakValueDictionary()
_FOLDER_OF_CONNECTION: weakref.WeakKeyDictionary[object, _SpillFolder] = weakref.WeakKeyDictionary()
_CHOOSING_FOLDER = threading.Lock()


def quoted(*names: str) -> str:
    """Quote each part of a dotted SQL name."""
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def open_duckdb(
    path: Path | None = None, *, read_only: bool = False, wait: float | None = None, format: str | None = None
) -> duckdb.DuckDBPyConnection:
    """Connect to the file, or to a new in-memory database. Wait briefly if another process has it locked.

    A new file can be opened by the version of DuckDB that `format` names, and by later ones.
    """
    folder = _spill_folder(path)
    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "allow_community_extensions": False,
        # The default place to spill is beside the source, whose folder is not ours to write to.
        "temp_directory": folder.path,
    }
    if format:
        config["storage_compatibility_version"] = format
    location = str(path.resolve()) if path else ":memory:"
    wait = LOCK_WAIT_SECONDS if wait is None else wait
    deadline = time.monotonic() + wait
    while True:
        try:
            connection = duckdb.connect(location, read_only, config)
            _FOLDER_OF_CONNECTION[connection] = folder
            return connection
        except duckdb.ConnectionException:
            # This process has the file open with other settings; joining that instance needs the same ones.
            return _join_open_instance(location)
        except duckdb.Error as error:
            if "lock" not in str(error).lower().replace(str(path).lower(), "").replace("block", ""):
                raise InputError(f"cannot open {path}: {str(error).splitlines()[0]}") from None
            if time.monotonic() > deadline:
                raise RelmineError(
                    f"{path} is locked by another process (waited {wait:.0f} s).\n"
                    "Close the program that has it open, or work on a copy."
                ) from None
            time.sleep(0.1)


def _spill_folder(path: Path | None) -> _SpillFolder:
    if path is None:
        return _SpillFolder()
    with _CHOOSING_FOLDER:
        folder = _FOLDER_OF_FILE.get(path.resolve()) or _SpillFolder()
        _FOLDER_OF_FILE[path.resolve()] = folder
        return folder


def _join_open_instance(path: str) -> duckdb.DuckDBPyConnection:
    for read_only in (False, True):
        try:
            return duckdb.connect(path, read_only)
        except duckdb.ConnectionException:
            continue
    raise InputError(f"{path} is already open in this program. Pass that connection instead of the path.")
