"""Checks for option values. Each takes text or a Python value and raises ValueError with the accepted forms."""

import codecs
import math
import os
import re
from datetime import date, datetime
from typing import Any

from relmine.options.declare import Check
from relmine.wording import listed


def text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("give some text.")
    return value


def name(value: Any) -> str:
    """An item's name or key, which may be a number."""
    return str(value) if isinstance(value, int) else text(value)


def path(value: Any) -> str:
    return text(os.fspath(value))


def picture(value: Any) -> str:
    if not path(value).lower().endswith((".svg", ".png", ".html")):
        raise ValueError("name a file that ends in .svg, .png or .html.")
    return path(value)


def source(value: Any) -> Any:
    """Anything that `connect` takes, which checks it."""
    return value


def switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("give true or false.")
    return value


def one_of(*choices: str) -> Check:
    def check(value: Any) -> str:
        if value not in choices:
            raise ValueError(f"choose {listed(choices, 'or', most=40)}.")
        return str(value)

    return check


def whole(least: int, most: int = 10**15) -> Check:
    def check(value: Any) -> int:
        number = _number(value)
        if not (number >= least and number.is_integer()):
            raise ValueError(f"give a whole number of at least {least}.")
        if number > most:
            raise ValueError(f"give a whole number of at most {most:,}.")
        return int(number)

    return check


def between(least: float, most: float = math.inf) -> Check:
    def check(value: Any) -> float:
        number = _number(value)
        if not least <= number <= most:
            span = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
            raise ValueError(f"give a number {span}.")
        return number

    return check


def share(value: Any) -> float:
    number = _share(value)
    if not 0 <= number <= 1:
        raise ValueError("give a share from 0 to 1, such as 0.5 or 50%.")
    return number


def support(value: Any) -> float:
    number = _share(value)
    if not 0 < number <= 1:
        raise ValueError(
            "give a share above 0 and up to 1, such as 0.05 or 5%. For a number of baskets, use --min-count."
        )
    return number


def moment(value: Any) -> str:
    try:
        parsed = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else value)
    except (ValueError, TypeError):
        raise ValueError("give a date such as 2025-01-31, or a time such as 2025-01-31T18:00.") from None
    return parsed.isoformat().removesuffix("T00:00:00")


def zone(value: Any) -> str:
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(text(value)).key
    except (KeyError, ValueError, OSError):
        raise ValueError("give a time zone such as UTC or Europe/Berlin.") from None


def encoding(value: Any) -> str:
    try:
        return codecs.lookup(text(value)).name
    except LookupError:
        raise ValueError("give an encoding such as utf-8, utf-16 or windows-1252.") from None


def memory(value: Any) -> int:
    """A size in bytes."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*(?:([kmgt])(i?)b?|b?)", str(value).strip().lower())
    size = 0.0
    if match:
        power = " kmgt".index(match[2] or " ")
        size = float(match[1]) * (1024 if match[3] else 1000) ** power
    if size < 10**6:
        raise ValueError("give a size of at least 1MB, such as 500MB or 2GiB.")
    return int(size)


def pair(form: str) -> Check:
    def check(value: Any) -> str:
        left, _, right = text(value).partition("=")
        if not (left.strip() and right.strip()):
            raise ValueError(f"write it as {form}.")
        return str(value)

    return check


def _number(value: Any) -> float:
    """NaN for anything that is not a finite number, so that every range check fails."""
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (ValueError, TypeError, OverflowError):
        return math.nan
    return number if math.isfinite(number) else math.nan


def _share(value: Any) -> float:
    if isinstance(value, str) and value.strip().endswith("%"):
        # Moving the decimal point is exact where dividing by 100 is not.
        return _number(value.strip()[:-1].strip() + "e-2")
    return _number(value)


def window(value: Any) -> str:
    match = re.fullmatch(r"([1-9]\d{0,3}) *(day|week|month|year)s?", text(value).strip().lower())
    if not match:
        raise ValueError('give a length such as "30 days", "8 weeks" or "1 month".')
    return f"{match[1]} {match[2]}s"
