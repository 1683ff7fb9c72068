"""Messages name an option as the caller would write it: `--min-count 5` in a shell, `min_count=5` in Python.

In a job file or a model file, that is `min_count = 5`.
"""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Every other flag is its option's name with dashes.
_FLAGS = {
    "attributes": "--attribute",
    "columns": "--column",
    "if_": "--if",
    "joins": "--join",
    "k": "--clusters",
    "with_files": "--with",
}
_IS_SHELL = ContextVar("is_shell", default=False)
_IS_TOML = ContextVar("is_toml", default=False)


@contextmanager
def calling_from(*, shell: bool) -> Iterator[None]:
    """Spell options for a shell, or else for Python, while this block runs."""
    token = _IS_SHELL.set(shell)
    try:
        yield
    finally:
        _IS_SHELL.reset(token)


@contextmanager
def in_toml(is_toml: bool = True) -> Iterator[None]:
    """Spell options as keys of a TOML file while this block runs, or with False as the caller does again."""
    token = _IS_TOML.set(is_toml)
    try:
        yield
    finally:
        _IS_TOML.reset(token)


def flag(name: str) -> str:
    """Return an option's flag on the command line: `--min-count` for `min_count`."""
    return _FLAGS.get(name) or "--" + name.replace("_", "-")


def setting(name: str) -> str:
    """Return what the caller calls an option: its flag in a shell, and else its name in backticks."""
    return flag(name) if _IS_SHELL.get() and not _IS_TOML.get() else f"`{name}`"


def settings(**values: object) -> str:
    """Return options with their values, ready for the caller to paste. A list repeats an option."""
    if _IS_TOML.get():
        return ", ".join(
            f"{name} = {json.dumps(value, ensure_ascii=False, default=str)}" for name, value in values.items()
        )
    if _IS_SHELL.get():
        return shlex.join(shell_words(**values))
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


def shell_words(**values: object) -> Iterator[str]:
    """Yield the command-line words that give these options. A switch is True, and has no value."""
    for name, given in values.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            yield flag(name)
            if value is not True:
                yield str(value)
