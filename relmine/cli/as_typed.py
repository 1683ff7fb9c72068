"""Commands whose values stay as they were typed.

Recent Typers import pydantic to find that text is text, which is an eighth of a small job's time. A Typer without the
hook that is set here does its usual conversion, with the same result.
"""

from types import SimpleNamespace
from typing import Any

from typer.core import TyperCommand, TyperGroup

_UNCHANGED = SimpleNamespace(coerce=lambda value, **_: value)


class TextCommand(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _as_typed(super().get_params(ctx))


class TextGroup(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _as_typed(super().get_params(ctx))


def _as_typed(parameters: list[Any]) -> list[Any]:
    for parameter in parameters:
        parameter.get_runtime_param = lambda: _UNCHANGED
    return parameters
