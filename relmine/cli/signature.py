"""Gives Typer the parameters of a command whose options are declared as `Options` classes."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import Field, fields
from typing import Annotated, Any

import typer

from relmine.options.declare import Option, Options, flag_of


def with_options(function: Callable[..., None], groups: Sequence[type[Options]]) -> Callable[..., None]:
    """`function` takes one object for each group, and then its own arguments."""
    own = list(inspect.signature(function).parameters.values())[len(groups) :]

    def command(**values: Any) -> None:
        given = {name: value for name, value in values.items() if value not in (None, [], (), False)}
        chosen = (
            group(**{f.name: given[f.name] for f in fields(group) if f.name in given}) for group in groups
        )
        function(*chosen, *(values[parameter.name] for parameter in own))

    parameters = own + [_parameter(declared) for group in groups for declared in _newest_first(group)]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _newest_first(group: type[Options]) -> list[Field[Any]]:
    """A command's own options lead its help; those that many commands share follow."""
    order = [name for ancestor in group.__mro__ for name in inspect.get_annotations(ancestor)]
    return sorted(fields(group), key=lambda declared: order.index(declared.name))


def _parameter(declared: Field[Any]) -> inspect.Parameter:
    """Every value arrives as text, so that the option's own check is the only one."""
    spec: Option = declared.metadata["option"]
    is_switch = declared.default is False
    has_default = declared.default is not None and not (is_switch or spec.repeatable)
    help_text = spec.help + (
        f" [default: {declared.default}]" if has_default else " Repeatable." * spec.repeatable
    )
    flags = [*filter(None, [spec.short]), flag_of(declared)]
    option = typer.Option(*flags, help=help_text, metavar=spec.metavar or None, show_default=False)
    type_: Any = bool if is_switch else list[str] | None if spec.repeatable else str | None
    return inspect.Parameter(
        declared.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if is_switch else None,
        annotation=Annotated[type_, option],
    )
