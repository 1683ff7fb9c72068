"""Groups of options become Click's parameters. Every value arrives as text, for the option's own check."""

from collections.abc import Callable, Sequence
from dataclasses import Field
from typing import Any, Literal, get_args, get_origin

import click
from click.shell_completion import CompletionItem

from relmine.caller import flag
from relmine.cli.help import CommandWithExamples
from relmine.options.declare import Options

_PATHS = ("FILE", "DATABASE", "SOURCE")


def shell_command(
    name: str,
    function: Callable[..., Any],
    arguments: Sequence[click.Argument],
    groups: Sequence[type[Options]],
) -> click.Command:
    """Make a command that calls the function with its arguments, and then with one object for each group.

    An option that several groups declare belongs to the first of them.
    """

    def callback(**values: Any) -> None:
        given = {name: value for name, value in values.items() if value not in (None, (), False)}
        chosen = [
            group.of({each.name: given.pop(each.name, None) for each in group.declared()}) for group in groups
        ]
        function(*(values[str(argument.name)] for argument in arguments), *chosen)

    first: dict[str, Field[Any]] = {}
    for declared in (each for group in groups for each in group.declared()):
        first.setdefault(declared.name, declared)
    options = map(_option, first.values())
    return CommandWithExamples(name, callback=callback, params=[*arguments, *options], help=function.__doc__)


def _option(declared: Field[Any]) -> click.Option:
    described = declared.metadata
    is_switch = declared.default is False
    text = described["help"]
    if described["is_repeatable"]:
        text += " Repeatable."
    elif declared.default is not None and not is_switch:
        text += f" [default: {declared.default}]"
    names = [*filter(None, [described["short"]]), flag(declared.name), declared.name]
    if is_switch:
        return click.Option(names, help=text, is_flag=True)
    return click.Option(
        names,
        help=text,
        metavar=described["metavar"],
        multiple=described["is_repeatable"],
        shell_complete=complete_path if described["metavar"] in _PATHS else _completer(declared.type),
    )


def complete_path(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    """Leave it to the shell to complete the name of a file or folder."""
    return [CompletionItem(typed, type="file")]


def _completer(annotation: Any) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    return lambda _context, _parameter, typed: [
        word for word in _choices(annotation) if word.startswith(typed)
    ]


def _choices(annotation: Any) -> list[str]:
    """Return the words that a type allows, also where it is part of a union or a list."""
    parts = get_args(annotation)
    if get_origin(annotation) is Literal:
        return list(parts)
    return [word for part in parts for word in _choices(part)]
