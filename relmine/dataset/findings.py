"""`discover`, `explain` and `recommend`."""

from collections.abc import Iterator
from contextlib import contextmanager

from relmine.advice.outsized import outsized_note
from relmine.dataset.base import Connected, takes
from relmine.errors import InputError
from relmine.findings import discovery, explanation
from relmine.findings.evaluation import evaluate
from relmine.findings.naming import condition_named, with_attributes_of
from relmine.findings.recommender import Ranker
from relmine.mining.conditions import Conditions
from relmine.model.lines import Lines
from relmine.model.model import Model
from relmine.model.usable import usable_attributes
from relmine.options.findings import (
    DiscoverOptions,
    ExplainOptions,
    FindingOptions,
    RecommendOptions,
    ReportOptions,
)
from relmine.options.mining import CommandOptions
from relmine.output.sql import pretty_sql
from relmine.results.base import Info, Result
from relmine.results.mining import Explanation, Findings, Recommendations, Report
from relmine.results.recommender import Recommender


class Finding(Connected):
    @takes(DiscoverOptions)
    def discover(self, options: DiscoverOptions) -> Findings:
        with self._discovery(options) as (found, info):
            search = found.tester.search
            return Findings(found.table, info, self._files(search), search.baskets.identities)

    @takes(ReportOptions)
    def report(self, options: ReportOptions) -> Report:
        from relmine.report.content import content

        with self._discovery(options) as (found, info):
            search = found.tester.search
            info["command"] = self._call.text("report", options)
            result = Report(found.table, info, self._files(search), search.baskets.identities)
            result.content = content(found)
            return result

    @takes(ExplainOptions)
    def explain(self, options: ExplainOptions) -> Explanation:
        def complete(model: Model) -> Model:
            offered = [] if model.asked.attributes else usable_attributes(Lines(model))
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
            flags = ["--have"] * len(options.have) + ["--segment"] * len(options.segment)
            items = [
                conditions.members(condition_named(conditions, *each))[0]
                for each in zip(names, flags, strict=True)
            ]
            if key is not None and not search.baskets.model.customer:
                raise InputError("--for-customer needs a column of customers. Name it with --customer.")
            ranker = Ranker(search, with_history=key is not None)
            if key is not None and key not in ranker.customers:
                raise InputError(
                    f"--for-customer: there is no customer {key!r}. Leave it out for a new customer."
                )
            table = ranker.table(
                [ranker.translated(search.baskets.identities, search.census.code[items])],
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
    def _discovery(self, options: FindingOptions) -> Iterator[tuple[discovery.Discovery, Info]]:
        with self._search(options, lambda model: discovery.chosen_model(model, options.about)) as search:
            found = discovery.discover(search, options)
            info = self._info(search, **found.info)
            info.notes.extend([*filter(None, [outsized_note(search)]), *found.notes])
            yield found, info
