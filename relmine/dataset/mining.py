"""`inspect`, `itemsets` and `rules`."""

from collections.abc import Callable
from typing import Any, TypeVar

from relmine.advice.empty import no_itemsets, no_rules
from relmine.advice.outsized import outsized_note
from relmine.dataset.base import Connected, takes
from relmine.mining.rules import mine_rules
from relmine.mining.search import Search
from relmine.mining.tables import itemset_table, rule_table
from relmine.options.invocation import Invocation
from relmine.options.mining import InspectOptions, ItemsetOptions, RuleOptions, SearchOptions
from relmine.results.base import Result
from relmine.results.mining import Inspection, Itemsets, Rules
from relmine.wording import counted

AnyResult = TypeVar("AnyResult", bound=Result)


class Mining(Connected):
    @takes(InspectOptions)
    def inspect(self, options: InspectOptions) -> Inspection:
        from relmine.advice import inspection

        with self._snapshot(options) as database:
            search, found = inspection.inspect(database, self._options, self._call)
            return Inspection.of(self._info(search, **found, notes=[]), self._files(search))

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
            from relmine.findings.significance import significant

            passed, fields = significant(search, lattice, rules, search.min_count(options))
            result = self._mined(
                Rules, rule_table(search, lattice, passed, fields), search, options, lambda *_: []
            )
            result.info.notes.append(f"{len(passed.both):,} of {counted(tested, 'rule')} pass the test.")
            return result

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
        result = kind(table, info, self._files(search), search.baskets.identities)
        return result.sort(options.sort, options.top) if options.sort or options.top else result
