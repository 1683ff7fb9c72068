"""The commands. Each imports what it needs when it runs, which keeps `--help` quick."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from relmine.cli.as_typed import TextCommand, TextGroup
from relmine.cli.signature import with_options
from relmine.commands.discover import DiscoverOptions
from relmine.options.commands import COMMANDS
from relmine.options.declare import Options
from relmine.options.jobs import DiffOptions, RunOptions, RunsOptions
from relmine.options.output import OutputOptions
from relmine.options.shop import DemoOptions, LoadOptions
from relmine.options.source import ConnectOptions
from relmine.version import __version__
from relmine.wording import counted

Source = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE", help="A database file or URL, a data file, or a folder or workbook of tables."
    ),
]
Store = Annotated[Path, typer.Argument(metavar="STORE", help="A job's run store.")]
_CHANGED = 3
Shop = Annotated[Path, typer.Argument(metavar="FILE", help="A DuckDB file.")]
_COMMANDS: dict[str, tuple[Callable[..., None], tuple[type[Options], ...]]] = {}


def make_app(wanted: str = "") -> typer.Typer:
    """With only the wanted command, if there is one: building every command's options outlasts a small job."""
    app = typer.Typer(
        cls=TextGroup,
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(_about)
    for name in [wanted] if wanted in _COMMANDS else _COMMANDS:
        function, groups = _COMMANDS[name]
        kind = TextCommand if name in COMMANDS else None
        app.command(name, cls=kind, help=function.__doc__)(with_options(function, groups))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"relmine {__version__}")
        raise typer.Exit


def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Association rules straight from a relational database. Start with `relmine demo`."""


def _command(*groups: type[Options]) -> Callable[[Callable[..., None]], None]:
    def register(function: Callable[..., None]) -> None:
        _COMMANDS[function.__name__] = function, groups

    return register


def _analyse(
    name: str, source: str, options: Options, output: OutputOptions, connection: ConnectOptions
) -> None:
    from relmine.cli import printing
    from relmine.dataset import part_with

    printing.check_destination(output, is_report=name == "report")
    options.check_written(output.output, connection.model)
    given = options.given()
    result = getattr(part_with(name)(source, connection, verbose=True), name)(**given)
    printing.deliver(result, output, None if "top" in given else printing.TABLE_ROWS)


def _analysis(name: str, declared: type[Options]) -> None:
    """The command for the `Dataset` method of the same name."""

    def run(options: Options, output: OutputOptions, connection: ConnectOptions, source: Source) -> None:
        _analyse(name, source, options, output, connection)

    run.__doc__ = declared.__doc__
    _COMMANDS[name] = run, (declared, OutputOptions, ConnectOptions)


@_command(DemoOptions, OutputOptions)
def demo(options: DemoOptions, output: OutputOptions, file: Shop = Path("shop.duckdb")) -> None:
    """Build an example shop and mine it."""
    from relmine.cli import printing
    from relmine.output.console import Console
    from relmine.shop.demo import build_demo

    printing.check_destination(output)
    with Console(verbose=True) as console:
        build_demo(file, options, console)
    printing.tell(f"$ {shlex.join(['relmine', 'discover', str(file)])}")
    _analyse("discover", str(file), DiscoverOptions(), output, ConnectOptions())


@_command()
def init(file: Shop) -> None:
    """Create the Customers/Orders/Products schema."""
    from relmine.cli import printing
    from relmine.shop import schema

    schema.init(file)
    printing.tell(f"{file} has the tables customers, orders, order_items and products.")


@_command(LoadOptions)
def load(
    options: LoadOptions,
    file: Shop,
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Data files, folders or workbooks.")
    ],
) -> None:
    """Load files as tables, all or nothing."""
    from relmine.output.console import Console
    from relmine.shop import load as loading

    with Console(verbose=True) as console:
        for table, rows in loading.load(file, inputs, options, console).items():
            console.say(f"Loaded {counted(rows, 'row')} into {table}.")


for _name, _declared in COMMANDS.items():
    _analysis(_name, _declared)


@_command(RunOptions)
def run(options: RunOptions, job: Annotated[Path, typer.Argument(metavar="JOB.toml")]) -> None:
    """Run a job, store its results, and say what changed."""
    from relmine.cli import printing
    from relmine.jobs.running import run_job

    changes = run_job(job, options, verbose=True)
    printing.deliver(changes, OutputOptions())
    if options.fail_on_change and changes.alerts:
        raise typer.Exit(_CHANGED)


@_command(RunsOptions, OutputOptions)
def runs(options: RunsOptions, output: OutputOptions, store: Store) -> None:
    """List a store's runs, or show one run or one rule's history."""
    from relmine.cli import printing
    from relmine.jobs import history

    printing.deliver(history.runs(store, **options.given()), output, None)


@_command(DiffOptions, OutputOptions)
def diff(options: DiffOptions, output: OutputOptions, store: Store) -> None:
    """Show what changed by more than noise. It reads only the store."""
    from relmine.cli import printing
    from relmine.jobs import history

    changes = history.diff(store, **options.given())
    printing.deliver(changes, output, None if options.all else printing.TABLE_ROWS)
    if options.fail_on_change and changes.alerts:
        raise typer.Exit(_CHANGED)
