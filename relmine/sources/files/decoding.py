"""A text file is copied as DuckDB's parsers want it: unzipped, in UTF-8, with one kind of line end."""

import codecs
import gzip
import io
import re
import tempfile
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, islice
from pathlib import Path

from relmine.caller import setting
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.sources.files.paths import is_gzipped
from relmine.sources.files.table import NotATable, Target, path_literal

chardet = deferred("chardet")

# Each further code page makes it likelier that a few product names are taken for another language.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "cp949", "gb18030", "big5"),
)
# Windows-1252 is by far the commonest, so it wins the near tie that a single accented name gives.
_PRIORS = {"cp1252": 1.3}
_SAMPLE_BYTES = 1 << 14
_SAMPLE_LINES = 1000
_WORDS = re.compile(rb"[ A-Za-z\x80-\xff][ @-~\x80-\xff]*")
_BLOCK = 1 << 20
# Control characters, and the lone NULs of UTF-16 that was read as something else.
_NOT_TEXT = re.compile(r"[\x01-\x08\x0e-\x19]|(?<=\0[^\0])\0")
_OPENING = re.compile(r"\A\ufeff*(```\w*$)?", re.MULTILINE)
_QUOTED_LINE = re.compile(rb' *"((?:[^"]|"")*)"[\s,;]*')
_CLOSING_FENCE = "\n```"


@dataclass(frozen=True)
class PlainText:
    path: Path
    notes: tuple[str, ...]
    had_returns: bool = False
    """The original's lines end in a carriage return and a line feed."""

    @cached_property
    def has_long_cells(self) -> bool:
        """Tell whether a cell spans lines, which leaves a line with an unpaired quote."""
        return any(b'"' in marks.replace(b'""', b"") for marks in self.marks('"'))

    def head(self) -> str:
        """Return the start of the file, up to the end of a line."""
        with self.path.open(encoding="utf-8") as file:
            return file.read(_BLOCK // 4) + file.readline()

    def read_csv(self, skip: int, keys: Sequence[str], settings: str) -> str:
        """Return SQL that reads columns of text. Nothing is left to DuckDB's detection, which misreads silently."""
        columns = ", ".join(f"{key}: 'VARCHAR'" for key in keys)
        return (
            f"read_csv({path_literal(self.path)}, auto_detect = false, header = false, comment = '', "
            f"skip = {skip}, hive_partitioning = false, columns = {{{columns}}}, {settings})"
        )

    def lines(self, skip: int = 0) -> str:
        """Return SQL that reads the file as one column, `line`, which is NULL where a line is empty."""
        return self.read_csv(skip, ["line"], "delim = e'\\x01', quote = '', escape = ''")

    def unquote(self) -> None:
        """Take off the quotes that stand around whole lines."""
        bare = self.path.with_name("bare")
        with self.path.open("rb") as source, bare.open("wb") as sink:
            for line in source:
                quoted = _QUOTED_LINE.fullmatch(line)
                sink.write(quoted[1].replace(b'""', b'"') + b"\n" if quoted else line)
        bare.replace(self.path)

    def marks(self, wanted: str) -> Iterator[bytes]:
        """Yield the file in blocks of whole lines, with nothing left but line ends and the wanted characters."""
        others = bytes(set(range(256)) - set(f"{wanted}\n".encode()))
        with self.path.open("rb") as file:
            while block := file.read(_BLOCK) + file.readline():
                yield block.translate(None, others)


@contextmanager
def plain_text(target: Target) -> Iterator[PlainText]:
    """Yield a temporary UTF-8 copy of the file, whose lines have the same numbers as the original's."""
    with tempfile.TemporaryDirectory(prefix="relmine-") as folder:
        copy = Path(folder) / "text"
        try:
            encoding = target.options.encoding or _encoding(target)
            line_end = _transcode(target, encoding, copy)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError(f"{target.origin} is cut short or is not a gzip file.") from None
        except UnicodeError:
            raise InputError(
                f"{target.origin} is not {encoding.replace('_', '-')} text throughout.\n"
                f"Give {setting('encoding')} the name of its encoding, or save it again as UTF-8."
            ) from None
        guessed = not target.options.encoding and not encoding.startswith("utf")
        name = encoding.replace("cp125", "Windows-125")
        note = f"{target.origin}: read as {name}. If names look wrong, give {setting('encoding')} another encoding."
        target.recipe.private.append(Path(folder).name)
        # DuckDB goes by a file's name to unzip it.
        is_named_right = is_gzipped(target.path) == (target.path.resolve().suffix == ".gz")
        if line_end and is_named_right and codecs.lookup(encoding).name in ("utf-8", "utf-8-sig", "ascii"):
            target.recipe.originals[path_literal(copy)] = path_literal(target.path)
        yield PlainText(copy, (note,) if guessed else (), had_returns=line_end == "\r\n")


def _open(path: Path) -> gzip.GzipFile | io.BufferedReader:
    return gzip.open(path) if is_gzipped(path) else path.open("rb")


def _encoding(target: Target) -> str:
    sample = _telling_bytes(target.path)
    if not sample:
        return "utf-8"
    guesses = chardet.detect_all(
        sample, ignore_threshold=True, max_bytes=len(sample), include_encodings=_ENCODINGS, compat_names=False
    )
    found = max(guesses, key=lambda guess: guess["confidence"] * _PRIORS.get(guess["encoding"], 1))
    if not found["encoding"]:
        raise _not_text(target)
    return codecs.lookup(found["encoding"]).name


def _not_text(target: Target) -> NotATable:
    return NotATable(
        f"{target.origin} is a binary file, or text in an unusual encoding.\n"
        f"If it is text, give {setting('encoding')} the name of its encoding, such as utf-16-le or windows-1250."
    )


def _telling_bytes(path: Path) -> bytes:
    """Return the first cells that are not ASCII, wherever they stand. The others say nothing about the encoding."""
    with _open(path) as file:
        start = file.read(_SAMPLE_BYTES)
        # UTF-16 cannot be cut into cells before it is decoded.
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or start.count(0) > len(start) / 5:
            return start
        file.seek(0)
        while block := file.read(_BLOCK) + file.readline(_BLOCK):
            if not block.isascii():
                lines = islice(filterfalse(bytes.isascii, block.splitlines()), _SAMPLE_LINES)
                cells = dict.fromkeys(filterfalse(bytes.isascii, _WORDS.findall(b"\n".join(lines))))
                return b"\n".join(cells) + b"\n"
    return b""


def _transcode(target: Target, encoding: str, copy: Path) -> str | None:
    """Write the copy. Return the file's line end if it has just one usual kind, and its text needed no repair."""
    with io.TextIOWrapper(_open(target.path), encoding) as source, copy.open("wb") as sink:
        found = source.read(_BLOCK).removeprefix("\ufeff")
        block = _OPENING.sub("", found, count=1)
        if len(_NOT_TEXT.findall(block, 0, 4096)) > max(2, min(len(block), 4096) / 50):
            raise _not_text(target)
        is_intact = True
        while block:
            following = source.read(_BLOCK)
            if not following:
                # DOS programs end a file with Ctrl-Z, and a table copied from a page ends with its fence.
                block = block.rstrip("\n\x1a").removesuffix(_CLOSING_FENCE) + "\n"
                found = found.rstrip("\n") + "\n"
            # Fixed-width exports pad with NUL.
            block = block.replace("\0", "")
            # A Mac may write an accent apart from its letter.
            block = unicodedata.normalize("NFC", block)
            sink.write(block.encode())
            is_intact &= block == found
            block = found = following
        line_end = source.newlines or "\n"
        return str(line_end) if is_intact and line_end in ("\n", "\r\n") else None
