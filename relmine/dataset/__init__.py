"""The object that `connect` returns, in three parts. Each command that reads a source is one of its methods."""

from importlib import import_module
from typing import Any

_PARTS = {"mining": "Mining", "findings": "Finding", "analysis": "Analysing"}


def part_with(command: str) -> Any:
    """The class that has this command, without importing the parts that come after it."""
    parts = (getattr(import_module(f"{__name__}.{module}"), name) for module, name in _PARTS.items())
    return next(part for part in parts if hasattr(part, command))
