"""These are the kinds of value that options take. Pydantic checks them, from text or from Python values."""

import codecs
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from annotated_types import Interval

from relmine.caller import setting
from relmine.deferred import deferred

pydantic = deferred("pydantic")
zoneinfo = deferred("zoneinfo")

_LARGEST = 10**15
_LEAST_MEMORY = 10**6


@dataclass(frozen=True)
class ReadBy:
    """Marks a type whose values a function reads, without importing pydantic until one is checked.

    The function raises an error or returns None for a bad value, and the user is then told `accepted`.
    """

    read: Callable[[Any], Any]
    accepted: str

    def __get_pydantic_core_schema__(self, _: Any, handler: Any) -> Any:
        return pydantic.PlainValidator(self._validate).__get_pydantic_core_schema__(Any, handler)

    def _validate(self, value: Any) -> Any:
        try:
            found = self.read(value)
        except UnicodeEncodeError:
            raise ValueError("it has bytes that are not UTF-8.") from None
        except (ValueError, TypeError, LookupError, OSError, OverflowError):
            found = None
        if found is None:
            raise ValueError(self.accepted.format(min_count=setting("min_count")))
        return found


def user_path(path: str | os.PathLike[str]) -> Path:
    """Expand a leading ~ as a shell does: a name such as ~old.csv, which is nobody's home, stays as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _text(value: Any) -> str | None:
    # Encoding fails for what a terminal with another code page typed, which no database takes.
    return value if isinstance(value, str) and value.strip().encode() else None


def _name(value: Any) -> str | None:
    return str(value) if isinstance(value, int) else _text(value)


def _path(value: Any) -> str | None:
    path = os.fspath(value)
    return path if str.strip(path) and "\0" not in path else None


def _picture(value: Any) -> str | None:
    path = _path(value)
    return path if path and path.lower().endswith((".svg", ".png", ".html")) else None


def _share(value: Any) -> float | None:
    text = str(value).strip()
    # Moving the decimal point is exact where dividing by 100 is not.
    number = float(text[:-1].strip() + "e-2" if text.endswith("%") else text)
    return number if 0 <= number <= 1 else None


def _moment(value: Any) -> str:
    parsed = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else value)
    return parsed.isoformat().removesuffix("T00:00:00")


def _memory(value: Any) -> int | None:
    size = int(pydantic.TypeAdapter(pydantic.ByteSize).validate_python(value))
    return size if size >= _LEAST_MEMORY else None


def _pair(value: Any) -> str | None:
    left, _, right = str.partition(value, "=")
    return value if _text(left) and _text(right) else None


def _window(value: Any) -> str | None:
    match = re.fullmatch(r"([1-9]\d{0,3}) *(day|week|month|year)s?", str.lower(value).strip())
    return f"{match[1]} {match[2]}s" if match else None


def _webhook(value: Any) -> str | None:
    parts = urlsplit(str.strip(value))
    return (
        parts.geturl() if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 else None
    )


Webhook = Annotated[str, ReadBy(_webhook, "give a URL that starts with https://.")]
Text = Annotated[str, ReadBy(_text, "give some text.")]
Name = Annotated[str, ReadBy(_name, "give a name or a key.")]
File = Annotated[str | os.PathLike[str], ReadBy(_path, "name a file.")]
Picture = Annotated[str | os.PathLike[str], ReadBy(_picture, "name a file that ends in .svg, .png or .html.")]
Count = Annotated[int, Interval(ge=1, le=_LARGEST)]
CountOrZero = Annotated[int, Interval(ge=0, le=_LARGEST)]
NotNegative = Annotated[float, Interval(ge=0)]
Share = Annotated[float | str, ReadBy(_share, "give a share from 0 to 1, such as 0.5 or 50%.")]
Support = Annotated[
    float | str,
    ReadBy(
        lambda value: _share(value) or None,
        "give a share above 0 and up to 1, such as 0.05 or 5%. For a number of baskets, use {min_count}.",
    ),
]
Moment = Annotated[
    str | date, ReadBy(_moment, "give a date such as 2025-01-31, or a time such as 2025-01-31T18:00.")
]
Zone = Annotated[
    str, ReadBy(lambda name: zoneinfo.ZoneInfo(name).key, "give a time zone such as UTC or Europe/Berlin.")
]
Encoding = Annotated[
    str,
    ReadBy(lambda name: codecs.lookup(name).name, "give an encoding such as utf-8, utf-16 or windows-1252."),
]
Memory = Annotated[int | str, ReadBy(_memory, "give a size of at least 1MB, such as 500MB or 2GiB.")]
Window = Annotated[str, ReadBy(_window, 'give a length such as "30 days", "8 weeks" or "1 month".')]
Value = Annotated[str, ReadBy(_pair, "write it as age=25-34.")]
BinSpec = Annotated[str, ReadBy(_pair, "write it as age=18,25,35 or income=quantile:4 or income=width:5.")]
Join = Annotated[str, ReadBy(_pair, "write it as orders.buyer=customers.id.")]
