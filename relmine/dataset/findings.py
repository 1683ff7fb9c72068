"""`discover`, `explain` and `recommend`."""

from collections.abc import Iterator
from contextlib import contextmanager

from relmine.baskets.conditions import Conditions
from relmine.baskets.lines import Lines
from relmine.baskets.naming import condition_named, with_attributes_of
from relmine.baskets.outsized import outsized_note
from relmine.baskets.usable import usable_attributes
from relmine.commands.discover import DiscoverOptions, FindingOptions, discovery
from relmine.commands.discover.result import Findings
from relmine.commands.explain import ExplainOptions, explanation
from relmine.commands.explain.result import Explanation
from relmine.commands.recommend import RecommendOptions
from relmine.commands.recommend.evaluation import evaluate
from relmine.commands.recommend.ranker import Ranker
from relmine.commands.recommend.recommender import Recommender
from relmine.commands.recommend.result import Recommendations
from relmine.commands.report import ReportOptions
from relmine.commands.report.result import Report
from relmine.dataset.base import Connected, takes
from relmine.errors import InputError
from relmine.infer.model import Model
from relmine.options.mining import CommandOptions
from relmine.output.result import Info, Result
from relmine.output.sql import pretty_sql


class Finding(Connected):
    @takes(DiscoverOptions)
    def discover(self, options: DiscoverOptions) -> Findings:
        with self._discovery(options) as (found, info):
            search = found.tester.search
            return Findings(found.table, info, self._files(search), search.baskets.identities)

    @takes(ReportOptions)
    def report(self, options: ReportOptions) -> Report:
        from relmine.commands.report.content import content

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
