"""The object that `connect` returns. Each command that reads a source is one of its methods."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from relmine.advice import inspection
from relmine.advice.empty import no_itemsets, no_rules
from relmine.advice.outsized import outsized_note
from relmine.errors import InputError
from relmine.findings import discovery, explanation
from relmine.findings.evaluation import evaluate
from relmine.findings.naming import condition_named, with_attributes_of
from relmine.findings.recommender import Ranker
from relmine.findings.significance import significant
from relmine.mining.conditions import Conditions
from relmine.mining.rules import mine_rules
from relmine.mining.search import Search
from relmine.mining.tables import itemset_table, rule_table
from relmine.model.build import build_model
from relmine.model.lines import Lines
from relmine.model.model import Model
from relmine.model.usable import usable_attributes
from relmine.options.declare import Options
from relmine.options.findings import DiscoverOptions, ExplainOptions, RecommendOptions
from relmine.options.invocation import Invocation
from relmine.options.mining import CommandOptions, InspectOptions, ItemsetOptions, RuleOptions, SearchOptions
from relmine.options.source import ConnectOptions
from relmine.options.toml import model_toml, with_saved_model
from relmine.output import files
from relmine.output.console import Console
from relmine.output.sql import pretty_sql
from relmine.recommending import Recommender
from relmine.result import Explanation, Findings, Info, Inspection, Itemsets, Recommendations, Result, Rules
from relmine.sources.database import Database
from relmine.sources.locate import locate
from relmine.version import __version__
from relmine.wording import counted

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

        own = signature(function)
        parameters = [next(iter(own.parameters.values())), *signature(declared).parameters.values()]
        call.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
        call.__doc__ = function.__doc__ or declared.__doc__
        return call  # type: ignore[return-value]

    return decorate


class Dataset:
    def __init__(self, source: Any, options: ConnectOptions, verbose: bool = False) -> None:
        self._source = locate(source)
        self._options = with_saved_model(options)
        self._call = Invocation(self._source.location, options)
        self._verbose = verbose

    def __repr__(self) -> str:
        return f"<relmine dataset {self._source.location or 'in memory'}>"

    @takes(InspectOptions)
    def inspect(self, options: InspectOptions) -> Inspection:
        with self._snapshot(options) as database:
            search, found = inspection.inspect(database, self._options, self._call)
            info, sources = self._info(search, **found, notes=[]), self._files(search)
        if options.save:
            files.check_target(path := Path(options.save).expanduser(), sources)
            with files.replacing(path) as file:
                file.write(model_toml(info.model, path, [each["option"] for each in info.attributes]))
            info.notes.append(f"Saved the model to {path}.")
        return Inspection.of(info, sources)

    @takes(ItemsetOptions)
    def itemsets(self, options: ItemsetOptions) -> Itemsets:
        with self._search(options) as search:
            lattice = search.lattice(search.min_count(options), options.max_length, show_trace=options.trace)
            return self._mined(Itemsets, itemset_table(search, lattice), search, options, no_itemsets)

    @takes(RuleOptions)
    def rules(self, options: RuleOptions) -> Rules:
        with self._search(options) as search:
            lattice, rules = mine_rules(search, options)
            if not (options.significant and (tested := len(rules.both))):
                return self._mined(Rules, rule_table(search, lattice, rules), search, options, no_rules)
            passed, fields = significant(search, lattice, rules, search.min_count(options))
            result = self._mined(
                Rules, rule_table(search, lattice, passed, fields), search, options, lambda *_: []
            )
            result.info.notes.append(f"{len(passed.both):,} of {counted(tested, 'rule')} pass the test.")
            return result

    @takes(DiscoverOptions)
    def discover(self, options: DiscoverOptions) -> Findings:
        with self._search(options, lambda model: discovery.chosen_model(model, options.about)) as search:
            table, own, notes = discovery.discover(search, options)
            info = self._info(search, **own)
            info.notes.extend([*filter(None, [outsized_note(search)]), *notes])
            return Findings(table, info, self._files(search))

    @takes(ExplainOptions)
    def explain(self, options: ExplainOptions) -> Explanation:
        if not (options.if_ and options.then):
            raise InputError("a rule needs --if and --then, as in --if pasta --then 'pasta sauce'.")

        def complete(model: Model) -> Model:
            offered = [] if model.attributes else usable_attributes(Lines(model))
            return with_attributes_of(model, [*options.if_, *options.then], offered)

        with self._search(options, complete) as search:
            table, own = explanation.explain(search, options)
            own["sql"] = pretty_sql(own["sql"], own["dialect"])
            return Explanation(table, self._info(search, **own), self._files(search))

    @takes(RecommendOptions)
    def recommend(self, options: RecommendOptions) -> Result:
        names, key = [*options.have, *options.segment], options.for_customer
        with self._search(options, lambda model: with_attributes_of(model, names)) as search:
            if options.evaluate:
                table, notes = evaluate(search)
                return Result(table, self._info(search, notes=search.notes() + notes), self._files(search))
            conditions = Conditions(search)
            items = [conditions.members(condition_named(conditions, name, "--have"))[0] for name in names]
            ranker = Ranker(search, with_history=key is not None)
            if key is not None and key not in ranker.customers:
                raise InputError(
                    f"--for-customer: there is no customer {key!r}. Leave it out for a new customer."
                )
            table = ranker.table(
                [ranker.translated(search.vocabulary, search.census.code[items])],
                [ranker.customers.get(str(key), 0)],
                options.top,
            )
            info = self._info(search, notes=search.notes() + ranker.notes)
            return Recommendations(table.drop_columns("basket"), info, self._files(search))

    def recommender(self) -> Recommender:
        """Learn once, to score many baskets."""
        with self._search(CommandOptions()) as search:
            ranker = Ranker(search, with_history=True)
            return Recommender(ranker, self._info(search, notes=search.notes() + ranker.notes))

    @contextmanager
    def _snapshot(self, options: CommandOptions) -> Iterator[Database]:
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

    def _mined(
        self,
        kind: type[AnyResult],
        table: Any,
        search: Search,
        options: SearchOptions,
        why_empty: Callable[[Search, Any, Invocation], list[str]],
    ) -> AnyResult:
        thresholds = options.thresholds() | {"min_count": search.min_count(options)}
        info = self._info(search, thresholds=thresholds, levels=search.levels)
        if table.num_rows == 0:
            info.notes.extend(why_empty(search, options, self._call))
        elif options.max_length != 1:
            info.notes.extend(filter(None, [outsized_note(search)]))
        result = kind(table, info, self._files(search))
        return result.sort(options.sort, options.top) if options.sort or options.top else result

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


@takes(ConnectOptions)
def connect(source: Any, options: ConnectOptions) -> Dataset:
    """A path, URL, connection, table, dict of tables or list of baskets, ready to be mined.

    Nothing stays open: each command reads the source afresh, in one snapshot.
    """
    return Dataset(source, options)
