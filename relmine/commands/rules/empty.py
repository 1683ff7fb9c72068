"""Why nothing was found, and what to try."""

from dataclasses import replace

import numpy as np

from relmine.commands.itemsets import SearchOptions
from relmine.commands.rules import RuleOptions
from relmine.commands.rules.thresholds import LEAST_COUNT, lower_counts, pair_rules, suggest
from relmine.errors import BudgetError
from relmine.mining.measures import at_least, evaluate
from relmine.mining.search import Search
from relmine.options.invocation import Invocation
from relmine.wording import counted, percent

NO_BASKETS = "There is no basket to mine."
_TOO_LITTLE = "There is too little data: a pattern in fewer than ten baskets cannot be told from chance."


def no_itemsets(search: Search, options: SearchOptions, call: Invocation) -> list[str]:
    items = np.flatnonzero(search.is_named)
    if not len(items):
        return [NO_BASKETS if search.total == 0 else "No basket holds an item."]
    count, wanted = int(search.census.counts[items[-1]]), search.min_count(options)
    if count >= wanted:
        return ["There are frequent itemsets, but none passes the other filters."]
    cause = (
        f"No item reaches the minimum support of {counted(wanted, 'basket')}: "
        f"the commonest, {search.label(items[-1])}, is in {count:,} ({percent(count / search.total)})."
    )
    if count < LEAST_COUNT:
        return [cause, _TOO_LITTLE]
    lower = max(LEAST_COUNT, int(search.census.counts[items[-20:][0]]))
    return [cause, f"Try: {call.text('itemsets', replace(options, min_support=None, min_count=lower))}"]


def no_rules(search: Search, options: RuleOptions, call: Invocation) -> list[str]:
    if search.total == 0:
        return [NO_BASKETS]
    with search.observer.aside():
        cause, found = _cause(search, options), suggest(search, options)
    if found is None:
        return [cause, _TOO_LITTLE]
    # These were not tried, so the promise is made without them.
    tried = replace(options, **found.changes, having=None, significant=False, top=None)
    command = call.with_item(found.item).text("rules", tried)
    return [cause, f"This gives {counted(found.rules, 'rule')}: {command}"]


def _cause(search: Search, options: RuleOptions) -> str:
    wanted = search.min_count(options)
    if options.max_length == 1:
        return "A rule has at least two items, and --max-length is 1."
    try:
        for count in lower_counts(wanted, 1):
            lattice, rules = pair_rules(search, options, count)
            if len(rules.both):
                break
    except BudgetError:
        return f"No rule meets the thresholds at a minimum support of {counted(wanted, 'basket')}."
    if not len(rules.both):
        return "No two items that could form a rule share a basket."

    def closest(name: str) -> tuple[str, float]:
        values = np.nan_to_num(evaluate(name, rules.contingency(lattice)), nan=-1)
        best = int(np.argmax(values))
        left, right = (search.label(lattice.item[side[best]]) for side in (rules.left, rules.right))
        return f"{left} → {right}", float(values[best])

    if count < wanted:
        pair, share = closest("support")
        return (
            f"No pair reaches the minimum support of {counted(wanted, 'basket')} ({percent(wanted / search.total)}): "
            f"the commonest, {pair}, is in {round(share * search.total):,} ({percent(share)})."
        )
    for name in ("confidence", "lift", "correlation"):
        if (floor := getattr(options, f"min_{name}")) is not None:
            pair, value = closest(name)
            rules = rules.where(at_least(name, rules.contingency(lattice), floor))
            if not len(rules.both):
                return f"No rule reaches --min-{name} {floor:g}: the best pair, {pair}, has {value:.3g}."
    return "Some rules meet the thresholds, but none passes the other filters."
