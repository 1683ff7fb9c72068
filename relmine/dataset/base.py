"""What every command needs: the source, a snapshot of it, and the `info` of its result."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import wraps
from inspect import get_annotations, signature
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, cast

from relmine.errors import InputError
from relmine.infer.build import build_model
from relmine.infer.model import Model
from relmine.mining.search import Search
from relmine.options.declare import Options
from relmine.options.invocation import Invocation
from relmine.options.mining import CommandOptions
from relmine.options.output import OutputOptions
from relmine.options.source import ConnectOptions
from relmine.options.toml import with_saved_model
from relmine.output import files
from relmine.output.console import Console
from relmine.output.result import Info, Result
from relmine.sources.database import Database
from relmine.sources.locate import locate
from relmine.version import __version__
from relmine.wording import listed

P = ParamSpec("P")
First = TypeVar("First")
Declared = TypeVar("Declared", bound=Options)
Returned = TypeVar("Returned")


def takes(
    declared: Callable[P, Declared],
) -> Callable[[Callable[[First, Declared], Returned]], Callable[Concatenate[First, P], Returned]]:
    """Lets a function of one options object be called with that class's fields as keywords."""

    group = cast(type[Declared], declared)

    def decorate(
        function: Callable[[First, Declared], Returned],
    ) -> Callable[Concatenate[First, P], Returned]:
        @wraps(function)
        def call(first: First, /, *unnamed: Any, **keywords: Any) -> Returned:
            if unnamed:
                known = listed(get_annotations(group), "or", 4)
                raise TypeError(f"{function.__name__}() takes its options by name, such as {known}")
            output = OutputOptions(
                **{name: keywords.pop(name) for name in ("output", "format") if name in keywords}
            )
            if isinstance(first, Connected):
                for name in (keywords.keys() - group.spellings()) & ConnectOptions.spellings().keys():
                    raise InputError(f"{name} is a model option. Give it to connect().")
            options = group.of(keywords)
            options.check_together()
            options.check_written(
                output.output, first._call.connection.model if isinstance(first, Connected) else None
            )
            for path in filter(None, [output.output, *options.written()]):
                files.check_target(Path(path).expanduser())
            result = function(first, options)
            if isinstance(result, Result):
                result.write_files(options, output)
            return result

        own = signature(function)
        parameters = [next(iter(own.parameters.values())), *signature(declared).parameters.values()]
        call.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
        call.__doc__ = function.__doc__ or declared.__doc__
        return call

    return decorate


class Connected:
    def __init__(self, source: Any, options: ConnectOptions, verbose: bool = False) -> None:
        self._source = locate(source)
        self._options = with_saved_model(options)
        self._call = Invocation(self._source.location, options)
        self._verbose = verbose
        self._pinned: Database | None = None

    def __repr__(self) -> str:
        return f"<relmine dataset {self._source.location or 'in memory'}>"

    def within(self, snapshot: Database) -> Self:
        """A copy whose commands all read this open snapshot."""
        pinned = copy(self)
        pinned._pinned = snapshot
        return pinned

    @contextmanager
    def _snapshot(self, options: CommandOptions) -> Iterator[Database]:
        if self._pinned:
            yield self._pinned
            return
        with (
            Console(self._verbose, options.show_sql) as console,
            self._source.snapshot(self._options, console) as database,
        ):
            yield database

    @contextmanager
    def _search(
        self, options: CommandOptions, complete: Callable[[Model], Model] = lambda model: model
    ) -> Iterator[Search]:
        with self._snapshot(options) as database:
            model = complete(build_model(database, self._options))
            database.observer.say(model.summary())
            yield Search.of(model, self._options)

    def _info(self, search: Search, **own: Any) -> Info:
        model = search.baskets.model
        common = Info(
            baskets=search.total,
            notes=search.notes(),
            source=self._source.location,
            model=model.options().given(),
            bins={name: list(bins.edges) for name, bins in model.bins.items() if bins},
            engine=search.counter.name,
            version=__version__,
        )
        return Info(common, **own)

    def _files(self, search: Search) -> list[Path]:
        scope = search.baskets.model.scope
        return self._source.files([table.name for table in (scope.lines, *scope.used)], self._options)
