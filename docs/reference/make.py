"""Writes the reference pages from the commands' help and the API's docstrings. `make reference` runs it."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import click

import relmine
from relmine.api import COMMANDS
from relmine.cli.commands import app

HERE = Path(__file__).parent
WIDTH = 110
NOTICE = "<!-- Generated from the code by `make reference`. Edit the code, not this page. -->"
SECTION = re.compile(r"^(\w+)\n-{3,}\n", re.MULTILINE)
ENTRY = re.compile(r"^(\S.*)\n((?: .*\n?)+)", re.MULTILINE)
# These public names serve relmine's own commands, and are not meant for users.
INTERNAL = {"best", "conceal", "files", "in_order", "lines", "rows_of"}


def pages() -> dict[Path, str]:
    """Return the text that each generated page should have."""
    blocks = {"commands.md": commands_page(), "python.md": python_page()}
    return {HERE / name: "\n\n".join([NOTICE, *page]) + "\n" for name, page in blocks.items()}


def commands_page() -> Iterator[str]:
    """Yield the blocks of the page on the shell. Options that every analysis has are listed once."""
    root = click.Context(app, info_name="relmine")
    names = app.list_commands(root)
    everywhere = set.intersection(*({each.name for each in app.commands[name].params} for name in COMMANDS))
    shared = [each for each in app.commands["discover"].params if each.name in everywhere]
    shared_rows = option_rows(shared, root)
    yield "# Commands"
    yield "`relmine COMMAND --help` prints the same. To choose a command, start from [your question](../index.md)."
    yield ", ".join(f"[`{name}`](#{name})" for name in names)
    for name in names:
        command = app.commands[name]
        rows = option_rows(command.params, root)
        yield f"## {name}"
        yield f"```text\n{introduction(click.Context(command, root, name))}\n```"
        if name in COMMANDS:
            rows = [row for row in rows if row not in shared_rows]
            yield "It also takes the [shared options](#shared-options)."
        if rows:
            yield table("Option", rows)
    yield "## Shared options"
    yield (
        "Every command that analyses a SOURCE takes these. [Output](../output.md) says more about where results go,\n"
        "and [the data model](../model.md) about how a source is read."
    )
    yield table("Option", shared_rows)


def introduction(context: click.Context) -> str:
    """Return a command's help without its options."""
    formatter = click.HelpFormatter(width=WIDTH)
    context.command.format_usage(context, formatter)
    context.command.format_help_text(context, formatter)
    return formatter.getvalue().rstrip()


def option_rows(parameters: list[click.Parameter], context: click.Context) -> list[tuple[str, str]]:
    """Return the spelling and the help of each option."""
    options = (each for each in parameters if isinstance(each, click.Option))
    return [record for each in options if (record := each.get_help_record(context))]


def python_page() -> Iterator[str]:
    """Yield the blocks of the page on Python, with every name that the package exports."""
    exported = {name: getattr(relmine, name) for name in relmine.__all__}
    classes = {name: value for name, value in exported.items() if inspect.isclass(value)}
    yield "# Python API"
    yield "[Output and Python](../output.md#from-python) shows these in use."
    yield "## Functions"
    for name, value in exported.items():
        if inspect.isfunction(value):
            yield from function_blocks(name, value, "###")
    yield "## Analyses"
    yield (
        "Each is a method of a [`Dataset`](#dataset), and takes its command's options as keywords: `--min-support` is\n"
        "`min_support`. Options that say how to read the source go to [`connect`](#connect)."
    )
    for name in COMMANDS:
        yield from analysis_blocks(name)
    yield "## Classes"
    for name, value in classes.items():
        yield from class_blocks(name, value)


def analysis_blocks(name: str) -> Iterator[str]:
    """Describe a command's method. The meaning of its options stands on the page of the commands."""
    returned = COMMANDS[name].result_type()
    kinds = " or ".join(map(class_link, get_args(returned) or [returned]))
    yield f"### Dataset.{name}"
    yield signature(name, getattr(relmine.Dataset, name))
    yield f"It runs [`{name}`](commands.md#{name}), and returns {kinds}."


def class_blocks(name: str, value: type) -> Iterator[str]:
    """Describe a class, and those of its own members that have a docstring."""
    yield f"### {name}"
    yield from docstring_blocks(value)
    bases = [base for base in value.__mro__[1:] if base.__name__ in relmine.__all__]
    if bases:
        yield f"It is a kind of {class_link(bases[0])}."
    for member_name, member in vars(value).items():
        if member_name.startswith("_") or member_name in INTERNAL or not member.__doc__:
            continue
        if inspect.isfunction(member):
            yield from function_blocks(f"{name}.{member_name}", member, "####")
        elif isinstance(member, property):
            yield f"#### {name}.{member_name}"
            yield from docstring_blocks(member)


def class_link(value: type) -> str:
    """Link to a class's section of the same page."""
    return f"[`{value.__name__}`](#{value.__name__.lower()})"


def function_blocks(name: str, function: Any, level: str) -> Iterator[str]:
    """Describe a function or a method under a heading of the given level."""
    yield f"{level} {name}"
    yield signature(function.__name__, function)
    yield from docstring_blocks(function)


def signature(name: str, function: Any) -> str:
    """Return the call with its defaults. Types are left out, since each Python prints them differently."""
    declared = inspect.signature(function).parameters.values()
    parameters = [each.replace(annotation=each.empty) for each in declared if each.name != "self"]
    call = textwrap.fill(f"{name}{inspect.Signature(parameters)}", WIDTH, subsequent_indent="    ")
    return f"```py\n{call}\n```"


def docstring_blocks(value: Any) -> Iterator[str]:
    """Yield a docstring's prose, and a table for each of its sections in NumPy's format."""
    prose, *sections = SECTION.split(inspect.getdoc(value) or "")
    yield prose.strip()
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        yield table(title, ENTRY.findall(body))


def table(title: str, rows: list[tuple[str, str]]) -> str:
    """Return a Markdown table of names and their meanings."""
    lines = [f"| `{name}` | {' '.join(meaning.split())} |" for name, meaning in map(escaped, rows)]
    return "\n".join([f"| {title} | Meaning |", "|---|---|", *lines])


def escaped(row: tuple[str, str]) -> tuple[str, str]:
    """Keep a row's bars from ending its cells, and the meaning's signs from being read as Markdown."""
    name, meaning = row
    return name.replace("|", "\\|"), re.sub(r"([|*])", r"\\\1", meaning)


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
