"""When no rule is found, a note says why, and gives a command that does find some."""

from dataclasses import replace

import numpy as np

from relmine.baskets.baskets import Baskets
from relmine.caller import setting
from relmine.commands.itemsets.computation import NO_BASKETS, TOO_LITTLE, min_count
from relmine.commands.rules import RuleOptions
from relmine.commands.rules.thresholds import lower_counts, pair_rules, suggest
from relmine.commands.run import Run
from relmine.errors import BudgetError
from relmine.mining.measures import at_least, evaluate
from relmine.wording import counted, percent


def why_no_rules(run: Run, baskets: Baskets, options: RuleOptions) -> list[str]:
    if baskets.total == 0:
        return [NO_BASKETS]
    with run.observer.aside():
        cause = _cause(baskets, options)
        found = suggest(baskets, options)
    if found is None:
        return [cause, TOO_LITTLE]
    # These were not tried, so the promise is made without them.
    tried = replace(options, **found.changes, having=None, significant=False, top=None)
    return [
        cause,
        f"This gives {counted(found.rules, 'rule')}: {run.invocation.with_item(found.item).text('rules', tried)}",
    ]


def _cause(baskets: Baskets, options: RuleOptions) -> str:
    wanted = min_count(baskets, options)
    if options.max_length == 1:
        return f"A rule has at least two items, and {setting('max_length')} is 1."
    try:
        for count in lower_counts(wanted, 1):
            lattice, rules = pair_rules(baskets, options, count)
            if len(rules.both):
                break
    except BudgetError:
        return f"No rule meets the thresholds at a minimum support of {counted(wanted, 'basket')}."
    if not len(rules.both):
        return "No two items that could form a rule share a basket."

    def closest(name: str) -> tuple[str, float]:
        values = np.nan_to_num(evaluate(name, rules.contingency(lattice)), nan=-1)
        best = int(np.argmax(values))
        left, right = (baskets.items.labels[lattice.item[side[best]]] for side in (rules.left, rules.right))
        return f"{left} → {right}", float(values[best])

    if count < wanted:
        pair, share = closest("support")
        return (
            f"No pair reaches the minimum support of {counted(wanted, 'basket')} ({percent(wanted / baskets.total)}): "
            f"the commonest, {pair}, is in {round(share * baskets.total):,} ({percent(share)})."
        )
    for name in ("confidence", "lift", "correlation"):
        if (floor := getattr(options, f"min_{name}")) is not None:
            pair, value = closest(name)
            rules = rules.where(at_least(name, rules.contingency(lattice), floor))
            if not len(rules.both):
                return f"No rule reaches {setting(f'min_{name}')} {floor:g}: the best pair, {pair}, has {value:.3g}."
    return "Some rules meet the thresholds, but none passes the other filters."
