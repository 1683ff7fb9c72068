"""These are the shell's commands: those of a dataset, and those for shop databases and jobs."""

import shlex
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from relmine.api import COMMANDS, Dataset
from relmine.cli.help import GroupByQuestion
from relmine.cli.parameters import complete_path, shell_command
from relmine.commands import Command, CommandOptions
from relmine.deferred import deferred
from relmine.errors import RelmineError
from relmine.jobs.options import AlertOptions, DiffOptions, RunOptions, RunsOptions
from relmine.options.declare import Options
from relmine.options.output import NoteOptions, OutputOptions
from relmine.options.shop import DemoOptions, LoadOptions
from relmine.options.source import ConnectOptions
from relmine.version import __version__
from relmine.wording import counted

console = deferred("relmine.output.console")
history = deferred("relmine.jobs.history")
printing = deferred("relmine.cli.printing")
running = deferred("relmine.jobs.running")
shop_demo = deferred("relmine.shop.demo")
shop_load = deferred("relmine.shop.load")
shop_schema = deferred("relmine.shop.schema")

_CHANGED = 3
_TABLE_ROWS = 30
_SOURCE_HELP = "SOURCE is a database file or URL, a data file, or a folder or workbook of tables."
_SHELLS = {each.name: each for each in (BashComplete, ZshComplete, FishComplete)}


@click.group(
    cls=GroupByQuestion,
    context_settings={"max_content_width": 110},
    epilog="`relmine COMMAND --help` gives a command's examples and options.",
)
@click.version_option(__version__, message="relmine %(version)s", help="Show the version.")
def app() -> None:
    """Association rules straight from a relational database. Start with `relmine demo`."""


def _path(name: str, **more: Any) -> click.Argument:
    return click.Argument([name], type=click.Path(path_type=Path, readable=False), **more)


def _command(
    arguments: list[click.Argument], *groups: type[Options]
) -> Callable[[Callable[..., None]], None]:
    return lambda function: app.add_command(shell_command(function.__name__, function, arguments, groups))


def _analyse(
    command: Command[..., Any],
    source: str,
    options: CommandOptions,
    notes: NoteOptions,
    connection: ConnectOptions,
) -> None:
    printing.check_destination(options, is_report=command.name == "report")
    result = Dataset(source, connection, verbose=True)._answer(command, options)
    printing.deliver(result, options, None if "top" in options.given() else _TABLE_ROWS, notes.verbose)


@_command([_path("file", default="shop.duckdb")], DemoOptions, OutputOptions, NoteOptions)
def demo(file: Path, options: DemoOptions, output: OutputOptions, notes: NoteOptions) -> None:
    """Build an example shop in a DuckDB file, and mine it."""
    printing.check_destination(output)
    with console.Console(verbose=True) as observer:
        shop_demo.build_demo(file, options, observer)
    printing.tell(f"$ {shlex.join(['relmine', 'discover', str(file)])}")
    discover = COMMANDS["discover"]
    _analyse(discover, str(file), discover.options.of(output.given()), notes, ConnectOptions())


@_command([_path("file")])
def init(file: Path) -> None:
    """Create the Customers/Orders/Products schema in a DuckDB file."""
    shop_schema.init(file)
    printing.tell(f"{file} has the tables customers, orders, order_items and products.")


@_command([_path("file"), _path("inputs", nargs=-1, required=True)], LoadOptions)
def load(file: Path, inputs: tuple[Path, ...], options: LoadOptions) -> None:
    """Load data files, folders or workbooks into a DuckDB file, all or nothing."""
    with console.Console(verbose=True) as observer:
        for table, rows in shop_load.load(file, list(inputs), options, observer).items():
            observer.say(f"Loaded {counted(rows, 'row')} into {table}.")


for _name, _own in COMMANDS.items():
    _function = partial(_analyse, _own)
    _function.__doc__ = f"{_own.options.__doc__}\n\n{_SOURCE_HELP}"
    _source = click.Argument(["source"], shell_complete=complete_path)
    app.add_command(shell_command(_name, _function, [_source], [_own.options, NoteOptions, ConnectOptions]))


@_command([_path("job", metavar="JOB.toml")], RunOptions)
def run(job: Path, options: RunOptions) -> None:
    """Run a job, store its results, and say what changed."""
    printing.check_destination(options)
    if options.log_format == "json":
        _run_with_events(job, options)
        return
    changes = running.run_job(job, options, verbose=True)
    _deliver_changes(changes, replace(options, into=None) if options.check else options, _TABLE_ROWS)


@_command([_path("store")], RunsOptions)
def runs(store: Path, options: RunsOptions) -> None:
    """List a store's runs, or show one run or one rule's history."""
    printing.deliver(history.runs(store, **options.given()), options, None)


@_command([_path("store")], DiffOptions)
def diff(store: Path, options: DiffOptions) -> None:
    """Show what changed by more than noise. It reads only the store."""
    _deliver_changes(history.diff(store, **options.given()), options, None if options.all else _TABLE_ROWS)


@_command([click.Argument(["shell"], type=click.Choice(list(_SHELLS)))])
def completion(shell: str) -> None:
    """Print the script that lets Tab complete commands, options and paths.

    To switch it on, add your shell's line to its start-up file, and open a new terminal.

    \b
    ~/.bashrc                   eval "$(relmine completion bash)"
    ~/.zshrc, after compinit    eval "$(relmine completion zsh)"
    ~/.config/fish/config.fish  relmine completion fish | source
    """
    click.echo(_SHELLS[shell](app, {}, "relmine", "_RELMINE_COMPLETE").source())


def _run_with_events(job: Path, options: RunOptions) -> None:
    """The log has said everything, the changes and any error too, so only rows that were asked for are printed."""
    try:
        changes = running.run_job(job, options, verbose=True)
    except RelmineError as error:
        raise SystemExit(error.exit_status) from None
    if options.format and not options.output:
        changes.dump(sys.stdout.buffer, options.format)
    if options.fail_on_change and changes.alerts:
        raise SystemExit(_CHANGED)


def _deliver_changes(changes: Any, options: AlertOptions, rows: int | None) -> None:
    printing.deliver(changes, options, rows)
    if options.fail_on_change and changes.alerts:
        raise SystemExit(_CHANGED)
