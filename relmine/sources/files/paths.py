"""A file's name tells whether it holds data, and what its table is called."""

import os
import re
from pathlib import Path

from relmine.errors import InputError

DELIMITED = (".csv", ".tsv", ".txt", ".basket", ".dat")
ARFF = ".arff"
JSON_LINES = (".jsonl", ".ndjson")
WORKBOOKS = (".xlsx", ".xlsm", ".xls")
PARQUET = ".parquet"

_KINDS = "CSV, TSV, Parquet, JSON Lines, Excel, ARFF or FIMI .dat"
_DOCUMENT = re.compile(r"(read.?me|licen[cs]e|copying|changelog)\b.*", re.IGNORECASE)
_PART = re.compile(r"(part|data)[-_.]\d.*", re.IGNORECASE)


def is_data_path(path: Path) -> bool:
    """Tell whether this is a folder, or is named like a file that can be read."""
    return path.is_dir() or _has_data_suffix(path)


def is_glob(path: Path) -> bool:
    """Tell whether the path is a pattern. A file that exists is never one, whatever its name."""
    return bool(re.search(r"[*?[]", str(path))) and not os.path.exists(path)  # noqa: PTH110 - it never raises


def matches(pattern: Path) -> list[Path]:
    """List the data files that a glob matches."""
    folder, rest = _split(pattern)
    try:
        found = sorted(folder.glob(rest))
    except ValueError as error:
        raise InputError(f"cannot use the pattern {pattern}: {error}.") from None
    return [path for path in found if path.is_file() and _holds_data(path)]


def would_read(source: Path, path: Path) -> bool:
    """Tell whether a new file at `path` would become part of a folder or glob."""
    path = path.resolve()
    if not is_glob(source):
        return path.parent == source and is_data_path(path)
    folder, pattern = _split(source)
    # The folders' names are not compared where `**` may stand for any of them.
    is_deep = "**" in pattern
    return (
        is_data_path(path)
        and path.is_relative_to(folder)
        and path.match(source.name if is_deep else pattern)
        and (is_deep or len(path.parts) == len(source.parts))
    )


def _split(pattern: Path) -> tuple[Path, str]:
    """Return the existing folder that a glob starts with, which is taken literally, and the rest."""
    folder = next(parent for parent in pattern.parents if os.path.isdir(parent))  # noqa: PTH112 - it never raises
    return folder, str(pattern.relative_to(folder))


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def suffix(path: Path) -> str:
    return _unzipped(path).suffix.lower()


def stem(path: Path) -> str:
    return _unzipped(path).stem if _has_data_suffix(path) else path.resolve().name


def sources_at(path: Path) -> list[Path]:
    """Return the files, and folders of Parquet parts, that `path` stands for."""
    if is_glob(path):
        if not (found := matches(path)):
            raise InputError(f"no data file matches {path}.")
        return found
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not is_data_path(path):
        raise InputError(f"{path} is not named like a data file: give {_KINDS}.")
    if not path.is_dir():
        return [path]
    sources = [entry for entry in sorted(path.iterdir()) if _holds_data(entry)]
    if not sources:
        raise InputError(f"{path} holds no data files ({_KINDS}).")
    if suffix(path) == PARQUET or all(map(_is_part, sources)):
        return [path]
    return sources


def parquet_parts(folder: Path) -> list[Path]:
    """List a folder's Parquet files, except hidden ones and the writer's bookkeeping, which starts with `_`."""
    return [
        file
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() == PARQUET
        and file.is_file()
        and not any(name.startswith((".", "_")) for name in file.relative_to(folder).parts)
    ]


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if is_gzipped(path) else path


def _has_data_suffix(path: Path) -> bool:
    text = (*DELIMITED, *JSON_LINES, ARFF)
    return suffix(path) in (text if is_gzipped(path) else (*text, *WORKBOOKS, PARQUET))


def _holds_data(entry: Path) -> bool:
    if entry.name.startswith((".", "~$")):
        return False
    if entry.is_dir():
        return not entry.name.startswith("_") and bool(parquet_parts(entry))
    return _has_data_suffix(entry) and not (suffix(entry) == ".txt" and _DOCUMENT.fullmatch(entry.name))


def _is_part(entry: Path) -> bool:
    if entry.is_dir():
        return "=" in entry.name
    return suffix(entry) == PARQUET and bool(_PART.fullmatch(entry.name))
