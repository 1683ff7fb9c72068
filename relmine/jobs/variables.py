"""A job file may read the environment with `${NAME}`. Any value may be a secret, so only names are stored or shown."""

import os
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from relmine.errors import InputError
from relmine.sources.locate import is_url

_VARIABLE = re.compile(r"\$\{(\w+)\}")
# A shorter value, such as 30 or UK, is hidden only within the setting that it is part of.
_SHORTEST_ALONE = 4


class Variables:
    def __init__(self) -> None:
        self._values: dict[str, str] = {}
        self._written: dict[str, str] = {}

    def expanded(self, text: str, key: str) -> str:
        """Fill in the variables of the job file's setting `key`."""

        def value_of(match: re.Match[str]) -> str:
            if match[1] not in os.environ:
                raise InputError(f"{key} needs the environment variable {match[1]}, which is not set.")
            value = self._values[match[1]] = os.environ[match[1]]
            is_password = (
                is_url(text) and text[: match.start()].endswith(":") and text[match.end() :].startswith("@")
            )
            return _in_url(value) if is_password else value

        filled = _VARIABLE.sub(value_of, text)
        if filled and filled != text:
            self._written[filled] = text
        return filled

    def keep_secret(self, text: str) -> None:
        """Hide this text too, even where the job file spells it out."""
        self._written[text] = "***"

    def as_written(self, text: str) -> str:
        """Return a whole setting as the job file has it."""
        return self._written.get(text, text)

    def hidden(self, value: Any) -> Any:
        """Return the text, or the lists and dicts of texts, with each variable's name in place of its value."""
        return _each_text(value, self._hidden) if self._written else value

    def restored(self, value: Any) -> Any:
        """Undo `hidden`."""
        return _each_text(value, lambda text: _VARIABLE.sub(lambda m: self._values.get(m[1], m[0]), text))

    def _hidden(self, text: str) -> str:
        if text in self._written:
            return self._written[text]
        names = {
            spelling: f"${{{name}}}"
            for name, value in self._values.items()
            for spelling in (value, _in_url(value), value.replace("'", "''"))
        }
        # A URL's password is masked already, so there the variables are hidden one by one.
        long = {
            filled: written
            for filled, written in (names | self._written).items()
            if len(filled) >= _SHORTEST_ALONE
        }
        pattern = "|".join(map(re.escape, sorted(long, key=len, reverse=True)))
        return re.sub(rf"\$\{{\w+\}}|{pattern}", lambda m: long.get(m[0], m[0]), text) if long else text


def _in_url(value: str) -> str:
    return quote(os.fsencode(value), safe="")


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _each_text(own, change) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return [_each_text(own, change) for own in value]
    return change(value) if isinstance(value, str) else value
