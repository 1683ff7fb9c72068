"""The object that `connect` returns. Each command that reads a source is one of its methods."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from relmine.mining.budget import default_memory
from relmine.mining.rules import derive_rules
from relmine.mining.search import Search
from relmine.mining.tables import itemset_table, rule_table
from relmine.model.baskets import Baskets
from relmine.model.build import build_model
from relmine.options.declare import Options
from relmine.options.mining import CommandOptions, ItemsetOptions, RuleOptions, SearchOptions
from relmine.options.source import ConnectOptions
from relmine.output.console import Console
from relmine.result import Info, Itemsets, Result, Rules
from relmine.sources.locate import locate
from relmine.version import __version__

P = ParamSpec("P")
First = TypeVar("First")
Declared = TypeVar("Declared", bound=Options)
Returned = TypeVar("Returned")
AnyResult = TypeVar("AnyResult", bound=Result)


def takes(
    declared: Callable[P, Declared],
) -> Callable[[Callable[[First, Declared], Returned]], Callable[Concatenate[First, P], Returned]]:
    """Lets a function of one options object be called with that class's fields as keywords."""

    def decorate(
        function: Callable[[First, Declared], Returned],
    ) -> Callable[Concatenate[First, P], Returned]:
        @wraps(function)
        def call(first: First, /, **keywords: Any) -> Returned:
            return function(first, declared.of(keywords))  # type: ignore[attr-defined]

        own = inspect.signature(function)
        parameters = [next(iter(own.parameters.values())), *inspect.signature(declared).parameters.values()]
        call.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
        call.__doc__ = function.__doc__ or declared.__doc__
        return call  # type: ignore[return-value]

    return decorate


class Dataset:
    def __init__(self, source: Any, options: ConnectOptions, verbose: bool = False) -> None:
        self._source = locate(source)
        self._options = options
        self._verbose = verbose

    def __repr__(self) -> str:
        return f"<relmine dataset {self._source.location or 'in memory'}>"

    @takes(ItemsetOptions)
    def itemsets(self, options: ItemsetOptions) -> Itemsets:
        with self._search(options) as search:
            lattice = search.lattice(search.min_count(options), options.max_length, show_trace=options.trace)
            return self._mined(Itemsets, itemset_table(search, lattice), search, options)

    @takes(RuleOptions)
    def rules(self, options: RuleOptions) -> Rules:
        with self._search(options) as search:
            lattice = search.lattice(
                search.min_count(options), options.max_length, for_rules=True, show_trace=options.trace
            )
            rules = derive_rules(search, lattice, options)
            return self._mined(Rules, rule_table(search, lattice, rules), search, options)

    @contextmanager
    def _search(self, options: CommandOptions) -> Iterator[Search]:
        given = self._options
        with (
            Console(self._verbose, options.show_sql) as console,
            self._source.snapshot(given, console) as database,
        ):
            model = build_model(database, given)
            console.say(model.summary())
            yield Search(Baskets(model), given.engine, int(given.memory_limit or default_memory()))

    def _mined(self, kind: type[AnyResult], table: Any, search: Search, options: SearchOptions) -> AnyResult:
        model = search.baskets.model
        info = Info(
            baskets=search.total,
            notes=search.notes(),
            source=self._source.location,
            model=model.options().given(),
            bins={name: list(bins.edges) for name, bins in model.bins.items() if bins},
            thresholds=options.thresholds() | {"min_count": search.min_count(options)},
            engine=search.counter.name,
            levels=search.levels,
            version=__version__,
        )
        used = [model.scope.lines, *model.scope.used]
        result = kind(table, info, self._source.files([table.name for table in used], self._options))
        return result.sort(options.sort, options.top) if options.sort or options.top else result


@takes(ConnectOptions)
def connect(source: Any, options: ConnectOptions) -> Dataset:
    """A path, URL, connection, table, dict of tables or list of baskets, ready to be mined.

    Nothing stays open: each command reads the source afresh, in one snapshot.
    """
    return Dataset(source, options)
