"""`connect` gives a dataset, and each command that reads a source is one of its methods."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy
from typing import TYPE_CHECKING, Any, Self, TypeVar

from relmine.commands import Command, CommandOptions
from relmine.deferred import deferred
from relmine.errors import InputError
from relmine.options.declare import takes
from relmine.options.invocation import Invocation
from relmine.options.source import ConnectOptions
from relmine.options.toml import with_saved_model
from relmine.options.types import user_path

if TYPE_CHECKING:
    from relmine import snapshot as snapshots
    from relmine.commands import run as runs
    from relmine.commands.recommend.recommender import Recommender
    from relmine.output.result import Result
else:
    runs = deferred("relmine.commands.run")
    snapshots = deferred("relmine.snapshot")
console = deferred("relmine.output.console")
files = deferred("relmine.output.files")
locate = deferred("relmine.sources.locate")
recommending = deferred("relmine.commands.recommend.computation")
tables = deferred("relmine.output.tables")

Answer = TypeVar("Answer", bound="Result")


class Dataset:
    """A dataset is a source with its model options. Get one from `relmine.connect`.

    It holds nothing open: each command reads the source afresh. To ask many questions, take a `snapshot`.
    """

    # Each of these lines gives a command to Python, to the shell and to job files.
    # isort: off
    from relmine.commands.discover import discover
    from relmine.commands.inspect import inspect
    from relmine.commands.rules import rules
    from relmine.commands.itemsets import itemsets
    from relmine.commands.explain import explain
    from relmine.commands.product import product
    from relmine.commands.recommend import recommend
    from relmine.commands.audience import audience
    from relmine.commands.substitutes import substitutes
    from relmine.commands.next import next
    from relmine.commands.compare import compare
    from relmine.commands.correlate import correlate
    from relmine.commands.tree import tree
    from relmine.commands.cluster import cluster
    from relmine.commands.report import report
    # isort: on

    def __init__(self, source: Any, options: ConnectOptions, verbose: bool = False) -> None:
        self._source = locate.locate(source)
        self._options = with_saved_model(options)
        self._invocation = Invocation(self._source.location, options)
        self._verbose = verbose
        self._held: _Held | None = None

    def recommender(self) -> "Recommender":
        """Learn once what goes together, to score many baskets without the source."""
        with self._running(show_sql=False) as run:
            return recommending.recommender(run)

    def snapshot(self, columns: Sequence[str] = ()) -> Self:
        """Read the source once, and return a dataset with the same methods that never touches it again.

        It reads the model's columns and those that a command could choose by itself: attributes, and
        coarser items such as a category. Close it, or use it in a `with` block, to free its memory.

        Parameters
        ----------
        columns
            Other columns to read, for use as attributes or features.
        """
        if self._held:
            raise InputError("this is a snapshot already. Take another from the dataset that connect() gave.")
        other = copy(self)
        other._held = _Held(self, [columns] if isinstance(columns, str) else columns)
        return other

    def close(self) -> None:
        """Free what a snapshot holds. Any other dataset holds nothing."""
        if self._held:
            self._held.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<relmine {'snapshot of' if self._held else 'dataset'} {self._source.location or 'data in memory'}>"

    def _answer(self, command: Command[..., Answer], options: CommandOptions) -> Answer:
        model_file = self._invocation.connection.model
        for path in options.written():
            if model_file and path.resolve() == user_path(model_file).resolve():
                raise InputError(f"{path} is the model file. Choose another file for the result.")
            files.check_target(path)
        if options.into:
            tables.check(options)
        with self._running(options.show_sql) as run:
            result = command.answer(run, options)
        result.write_files(options)
        return result

    @contextmanager
    def _running(self, show_sql: bool) -> Iterator["runs.Run"]:
        with ExitStack() as stack:
            if self._held:
                snapshot = stack.enter_context(self._held.turn(show_sql))
            else:
                observer = stack.enter_context(console.Console(self._verbose))
                observer.shows_sql = show_sql
                snapshot = stack.enter_context(
                    snapshots.Snapshot.opened(self._source, self._options, observer)
                )
            yield runs.Run(snapshot, self._invocation)


class _Held:
    """Holds a detached snapshot between commands, which take turns on it."""

    def __init__(self, dataset: Dataset, columns: Sequence[str]) -> None:
        self._console = console.Console()
        self._lock = threading.RLock()
        with self._console, ExitStack() as stack:
            snapshot = stack.enter_context(
                snapshots.Snapshot.opened(dataset._source, dataset._options, self._console)
            )
            snapshot.detach(columns)
            self._stack = stack.pop_all()
        self._snapshot: snapshots.Snapshot | None = snapshot

    @contextmanager
    def turn(self, show_sql: bool) -> Iterator["snapshots.Snapshot"]:
        with self._lock, self._console:
            if self._snapshot is None:
                raise InputError("the snapshot is closed. Take another.")
            self._console.shows_sql = show_sql
            yield self._snapshot

    def close(self) -> None:
        with self._lock:
            self._snapshot = None
            self._stack.close()


COMMANDS: dict[str, Command[..., Any]] = {
    name: value for name, value in vars(Dataset).items() if isinstance(value, Command)
}


@takes(ConnectOptions)
def connect(source: Any, options: ConnectOptions) -> Dataset:
    """Return a dataset, whose methods are the commands. Whatever the options leave open is inferred.

    Parameters
    ----------
    source
        A path, a URL, a database connection, a table, a dict of tables or a list of baskets.
    """
    return Dataset(source, options)
