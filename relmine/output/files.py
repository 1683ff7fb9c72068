"""Output files appear whole or not at all."""

import glob
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from relmine.caller import setting
from relmine.errors import InputError, RelmineError
from relmine.options.output import FORMAT_OF_SUFFIX, OutputOptions
from relmine.wording import listed


def format_of(options: OutputOptions) -> str:
    if options.format or options.output is None:
        return options.format or "table"
    suffix = Path(options.output).suffix.lower()
    if suffix not in FORMAT_OF_SUFFIX:
        raise InputError(
            f"cannot tell the format of {options.output}. "
            f"Give {setting('format')} a value, or end the name in {listed(FORMAT_OF_SUFFIX, 'or')}."
        )
    return FORMAT_OF_SUFFIX[suffix]


def check_target(path: Path, sources: Iterable[Path] = ()) -> None:
    """Refuse a path that cannot or must not be written. Call it early, so that no work is lost."""
    if path.is_dir() or not path.parent.is_dir():
        cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise InputError(f"cannot write {path}: {cause}.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        raise InputError(f"{path} is part of the source, which is never written to. Choose another file.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied.")


def make_durable(file: BinaryIO) -> None:
    """Flush a file to the disk, which raises an error if the disk is full."""
    file.flush()
    if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        os.fsync(file.fileno())


def remove_drafts(path: Path) -> None:
    """Delete the unfinished copies of this file that a killed process left behind."""
    target = path.resolve()
    for draft in target.parent.glob(f".{glob.escape(target.name[:100])}.{'?' * 8}.part"):
        draft.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of `path` once it is complete. A device or pipe is written directly."""
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as device:
                yield device
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                make_durable(file)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise RelmineError(f"cannot write {path}: {error.strerror or error}.") from None
