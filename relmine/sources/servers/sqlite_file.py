"""A SQLite file is read in such a way that nothing is left beside it."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from relmine.errors import InputError

# The header's byte at this place is 2 in a file that uses a write-ahead log.
_JOURNAL_BYTE = 18
_ATTEMPTS = 3


@contextmanager
def safe_to_open(path: Path) -> Iterator[Path]:
    """Yield the file, or a private copy where reading it would create a log and the log's index.

    Those files would belong to the reader, who cannot remove them, and the owner could then no longer write.
    """
    path = path.resolve()
    log = Path(f"{path}-wal")
    index = Path(f"{path}-shm")
    with path.open("rb") as file:
        has_log = file.read(_JOURNAL_BYTE + 1)[_JOURNAL_BYTE:] == b"\x02"
    for _ in range(_ATTEMPTS):
        if not has_log or (log.exists() and index.exists()):
            yield path
            return
        with tempfile.TemporaryDirectory(prefix="relmine-") as folder:
            before = _state(path, log, index)
            copy = Path(shutil.copyfile(path, Path(folder) / path.name))
            with suppress(FileNotFoundError):
                shutil.copyfile(log, Path(folder) / log.name)
            if _state(path, log, index) == before:
                yield copy
                return
    raise InputError(f"{path} keeps changing while it is read. Try again, or work on a copy.")


def _state(*paths: Path) -> list[tuple[Path, int, int]]:
    found = []
    for path in paths:
        with suppress(FileNotFoundError):
            status = path.stat()
            found.append((path, status.st_size, status.st_mtime_ns))
    return found
