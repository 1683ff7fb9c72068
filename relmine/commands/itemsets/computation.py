"""`itemsets` finds the frequent itemsets and names them. `rules` shares its handling of the options."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pyarrow as pa

from relmine.arrays import Flags, allocate, finite_to_arrow, to_arrow
from relmine.baskets.baskets import Baskets
from relmine.baskets.conditions import Conditions
from relmine.baskets.context_measures import revenue
from relmine.baskets.labels import Labels, lists_of
from relmine.baskets.merchandise import kept_charges_notes
from relmine.baskets.naming import near_matches, with_attributes_of
from relmine.baskets.outsized import outsized_notes
from relmine.caller import setting
from relmine.commands.itemsets import DEFAULT_SUPPORT, ItemsetOptions
from relmine.commands.itemsets.fields import check_fields, wanted_measures
from relmine.commands.itemsets.result import Itemsets
from relmine.commands.run import Run
from relmine.errors import InputError
from relmine.mining.constraints import Constraints, condensed, searched
from relmine.mining.measures import fraction
from relmine.mining.search import Search
from relmine.mining.threads import in_parallel
from relmine.mining.top_k import descend
from relmine.output.result import Result
from relmine.wording import counted, percent

LEAST_COUNT = 10
NO_BASKETS = "There is no basket to mine."
TOO_LITTLE = "There is too little data: a pattern in fewer than ten baskets cannot be told from chance."
_MEASURES = ("support", "revenue")

Chosen = TypeVar("Chosen", bound=ItemsetOptions)
Mined = TypeVar("Mined", bound=Result)


def itemsets(run: Run, options: ItemsetOptions) -> Itemsets:
    return mined(run, options, Itemsets, _table, _why_empty)


def check_itemset_fields(options: ItemsetOptions) -> None:
    check_fields(
        options, ["items"], ["item_keys"], ["count", "support", *wanted_measures(options, _MEASURES)]
    )


def mined(
    run: Run,
    options: Chosen,
    kind: type[Mined],
    table_of: Callable[[Baskets, Search, Chosen], tuple[pa.Table, list[str]]],
    why_empty: Callable[[Run, Baskets, Chosen], list[str]],
) -> Mined:
    """Mine at the options' threshold, or at one that gives their `top_k`, and then filter and shorten the rows."""
    patterns = {name: getattr(options, name, ()) for name in ("consequent", "antecedent", "include")}
    baskets = run.baskets(with_attributes_of(run.lines, [each for own in patterns.values() for each in own]))
    for name, own in patterns.items():
        unmatched = (each for each in own if not _matches(baskets, each))
        run.note(
            *(f"{setting(name)} {each!r} matches no item.{near_matches(baskets, each)}" for each in unmatched)
        )

    def at(chosen: Chosen) -> Mined:
        search = baskets.search()
        table, notes = table_of(baskets, search, chosen)
        thresholds = chosen.thresholds() | {"min_count": min_count(baskets, chosen)}
        result = run.result(kind, table, baskets, thresholds=thresholds, levels=search.levels)
        if chosen.having:
            result = result.filter(chosen.having)
        if len(table) and not len(result):
            notes.append(f"{setting('having')} leaves none of {counted(len(table), kind.noun)}.")
        latest_notes[:] = notes
        return result

    latest_notes: list[str] = []
    if options.top_k:
        lowest = min_count(baskets, options) if options.min_support or options.min_count else 1
        highest = int(baskets.items.counts.max(initial=0))
        result = descend(
            lambda count: at(replace(options, min_support=None, min_count=count, trace=False)),
            highest,
            lowest,
            options.top_k,
        )
        result = result.sort("count", options.top_k)
    else:
        result = at(options)
    run.note(*latest_notes)
    if len(result) and not getattr(options, "significant", False):
        run.note(*kept_charges_notes(baskets, result.info["thresholds"]["min_count"]))
    if len(result) and options.max_length != 1:
        run.note(*outsized_notes(baskets))
    elif not (len(result) or options.top_k or run.notes):
        run.note(*why_empty(run, baskets, options))
    return result.sort(top=options.top) if options.top else result


def min_count(baskets: Baskets, options: ItemsetOptions) -> int:
    """Return the least number of baskets. Where both a share and a count are given, both hold."""
    share = options.min_support or (0 if options.min_count else DEFAULT_SUPPORT)
    return max(1, options.min_count or 1, math.ceil(fraction(float(share)) * baskets.total))


def constraints_of(baskets: Baskets, options: ItemsetOptions) -> Constraints:
    if options.condensed and baskets.items.hierarchy:
        raise InputError(
            f"closed and maximal itemsets and generators need one level of items. Give {setting('item')} one column."
        )
    return Constraints(
        min_count=min_count(baskets, options),
        max_count=math.floor(fraction(float(options.max_support)) * baskets.total)
        if options.max_support
        else None,
        min_length=options.min_length,
        max_length=options.max_length,
        included=marked(baskets, options.include),
        condensed=options.condensed,
        show_trace=options.trace,
    )


def marked(baskets: Baskets, patterns: Sequence[str]) -> Flags | None:
    """Mark the items that any of the patterns means, or return None where there is no pattern."""
    if not patterns:
        return None
    flags = np.zeros(len(baskets.items), bool)
    for pattern in patterns:
        flags[_matches(baskets, pattern)] = True
    return flags


def _matches(baskets: Baskets, pattern: str) -> list[int]:
    """Only a pattern with an equals sign can mean attribute values."""
    return baskets.items.find(pattern, products_only="=" not in pattern)


def _table(baskets: Baskets, search: Search, options: ItemsetOptions) -> tuple[pa.Table, list[str]]:
    wanted = constraints_of(baskets, options)
    wants_revenue = "revenue" in wanted_measures(options, _MEASURES)
    if options.condensed:
        rows, found = condensed(search, wanted)
        names, keys = lists_of(baskets.items, rows)
    else:
        lattice = searched(search, wanted)
        search.observer.stage("Name the itemsets")
        labels = Labels(baskets.items, lattice)
        chosen = wanted.nodes_that_meet(lattice)
        nodes = slice(1, None) if chosen is None else np.flatnonzero(chosen)
        names = labels.every_itemset() if isinstance(nodes, slice) else labels.of(nodes)
        keys = labels.keys(names)
        found = lattice.count[nodes]
        rows = lattice.itemsets(np.arange(len(lattice))[nodes]) if wants_revenue else np.empty((0, 0))
    counts = allocate(len(found), np.int64)
    shares = allocate(len(found), np.float64)
    in_parallel(
        lambda work: work(),
        [lambda: np.copyto(counts, found), lambda: np.divide(found, baskets.total, out=shares)],
    )
    columns = {"items": names, "count": to_arrow(counts), "support": to_arrow(shares)}
    if wants_revenue:
        columns["revenue"] = finite_to_arrow(revenue(Conditions(baskets), rows, rows[:, :0]))
    return pa.table(columns | {"item_keys": keys}), []


def _why_empty(run: Run, baskets: Baskets, options: ItemsetOptions) -> list[str]:
    named = np.flatnonzero(baskets.items.is_named)
    if not len(named):
        return [NO_BASKETS if baskets.total == 0 else "No basket holds an item."]
    counts = baskets.items.counts[named].tolist()
    wanted = min_count(baskets, options)
    if counts[-1] >= wanted:
        return ["There are frequent itemsets, but none passes the other filters."]
    cause = (
        f"No item reaches the minimum support of {counted(wanted, 'basket')}: the commonest, "
        f"{baskets.items.labels[named[-1]]}, is in {counts[-1]:,} ({percent(counts[-1] / baskets.total)})."
    )
    if counts[-1] < LEAST_COUNT:
        return [cause, TOO_LITTLE]
    lower = replace(options, min_support=None, min_count=max(LEAST_COUNT, counts[-20:][0]))
    return [cause, f"Try: {run.invocation.text('itemsets', lower)}"]
