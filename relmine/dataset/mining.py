"""`inspect`, `itemsets` and `rules`."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import pyarrow as pa

from relmine.arrays import Floats
from relmine.baskets.naming import with_attributes_of
from relmine.baskets.outsized import outsized_note
from relmine.commands.inspect import InspectOptions
from relmine.commands.inspect.result import Inspection
from relmine.commands.itemsets import ItemsetOptions, SearchOptions
from relmine.commands.itemsets.result import Itemsets
from relmine.commands.itemsets.tables import itemset_table, rule_table
from relmine.commands.rules import RuleOptions
from relmine.commands.rules.empty import no_itemsets, no_rules
from relmine.commands.rules.result import Rules
from relmine.dataset.base import Connected, takes
from relmine.mining.rules import mine_rules
from relmine.mining.search import Search
from relmine.mining.top_k import descend
from relmine.options.invocation import Invocation
from relmine.output.result import Result
from relmine.results.mining import check_fields
from relmine.wording import counted

Chosen = TypeVar("Chosen", bound=SearchOptions)
AnyResult = TypeVar("AnyResult", bound=Result)


class Mining(Connected):
    @takes(InspectOptions)
    def inspect(self, options: InspectOptions) -> Inspection:
        from relmine.commands.inspect import inspection

        with self._snapshot(options) as database:
            search, found = inspection.inspect(database, self._options, self._call)
            return Inspection.of(self._info(search, **found, notes=[]), self._files(search))

    @takes(ItemsetOptions)
    def itemsets(self, options: ItemsetOptions) -> Itemsets:
        return self._mined(Itemsets, itemset_table, options, no_itemsets)

    @takes(RuleOptions)
    def rules(self, options: RuleOptions) -> Rules:
        return self._mined(Rules, _rule_table, options, no_rules)

    def _mined(
        self,
        kind: type[AnyResult],
        table_of: Callable[[Search, Chosen], pa.Table],
        options: Chosen,
        why_empty: Callable[[Search, Chosen, Invocation], list[str]],
    ) -> AnyResult:
        check_fields(options)
        named = [
            name for side in ("include", "antecedent", "consequent") for name in getattr(options, side, ())
        ]
        with self._search(options, lambda model: with_attributes_of(model, named)) as search:
            found = 0

            def mined(own: Chosen) -> AnyResult:
                nonlocal found
                table = table_of(search, own)
                thresholds = own.thresholds() | {"min_count": search.min_count(own)}
                info = self._info(search, thresholds=thresholds, levels=search.levels)
                result, found = (
                    kind(table, info, self._files(search), search.baskets.identities),
                    table.num_rows,
                )
                return result.filter(own.having) if own.having else result

            if options.top_k:
                lowest = search.min_count(options) if options.min_support or options.min_count else 1
                result = descend(
                    lambda count: mined(replace(options, min_support=None, min_count=count, trace=False)),
                    int(search.census.counts.max(initial=0)),
                    lowest,
                    options.top_k,
                ).sort("count", options.top_k)
            else:
                result = mined(options)
            if len(result) and options.max_length != 1:
                result.info.notes.extend(filter(None, [outsized_note(search)]))
            elif found and not len(result):
                result.info.notes.append(f"--having leaves none of {counted(found, kind.noun)}.")
            elif not (found or options.top_k or search.own_notes):
                result.info.notes.extend(why_empty(search, options, self._call))
        return result.sort(options.sort, options.top) if options.sort or options.top else result


def _rule_table(search: Search, options: RuleOptions) -> pa.Table:
    lattice, rules = mine_rules(search, options)
    added: dict[str, Floats] = {}
    if options.significant and (tested := len(rules.both)):
        from relmine.commands.rules.significance import significant

        rules, added = significant(search, lattice, rules, search.min_count(options))
        search.note(f"{len(rules.both):,} of {counted(tested, 'rule')} pass the test.", "test")
    return rule_table(search, lattice, rules, options, added)
