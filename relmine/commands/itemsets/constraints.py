"""What the options demand of an itemset or a rule, and the smallest search that finds all that meet it."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from relmine.arrays import Flags, Ints
from relmine.baskets import products
from relmine.commands.itemsets import SearchOptions
from relmine.errors import InputError
from relmine.mining.condensed import closures, is_generator
from relmine.mining.lattice import PAD, Lattice
from relmine.mining.measures import fraction
from relmine.mining.search import Search
from relmine.wording import suggestion

# A search for each of this many items is still quicker than the full one.
_FEW_ITEMS = 20


def named(search: Search, patterns: Sequence[str], flag: str) -> Flags | None:
    """For each item, whether a pattern means it. Only a pattern with an equals sign means attribute values."""
    if not patterns:
        return None
    vocabulary, by_code = search.vocabulary, np.zeros(search.vocabulary.size, bool)
    for pattern in patterns:
        first = 0 if "=" in pattern else vocabulary.products.start
        codes = products.find(pattern, [names[first:] for names in vocabulary.spellings])
        if not codes:
            search.note(f"{flag} {pattern!r} matches no item.{suggestion(pattern, vocabulary.labels)}")
        by_code[first + np.array(codes, int)] = True
    return by_code[search.census.code]


def searched(
    search: Search, options: SearchOptions, demands: Sequence[Flags | None], for_rules: bool
) -> Lattice:
    """A lattice with every frequent itemset that has an item of each demand, and all their subsets."""
    min_count, counts = search.min_count(options), search.census.counts
    choices = [np.flatnonzero(each & (counts >= min_count)) for each in demands if each is not None]
    anchors = min(choices, key=lambda items: counts[items].sum(), default=None)
    if (
        anchors is None
        or options.max_length == 1
        or (len(anchors) > _FEW_ITEMS and counts[anchors].sum() > search.total)
    ):
        return search.lattice(min_count, options.max_length, for_rules=for_rules, show_trace=options.trace)
    wanted, parts = search.is_named.copy(), []
    levels: dict[int, Counter[str]] = {}
    for item in anchors.tolist():
        own = search.lattice(
            min_count,
            options.max_length and options.max_length - 1,
            wanted=wanted,
            given=item,
            for_rules=for_rules,
        )
        wanted[item] = False
        company = own.itemsets(np.arange(len(own)))
        parts += [company, np.column_stack([company, np.full(len(company), item, np.int32)])]
        for level in search.levels:
            levels.setdefault(level["level"] + 1, Counter()).update(level)
    search.levels = [dict(figures, level=level) for level, figures in levels.items()]
    if options.trace:
        lines = "Level {level}: {candidates:,} candidates with a wanted item, {pruned:,} pruned, {frequent:,} frequent"
        search.observer.trace([lines.format_map(level) for level in search.levels])
    return search.lattice_of(parts)


def condensed(search: Search, options: SearchOptions) -> tuple[Ints, Ints]:
    """The closed or maximal itemsets, or the generators, as rows with their counts."""
    if search.hierarchy:
        raise InputError(
            "closed and maximal itemsets and generators need one level of items. Give --item once."
        )
    min_count = search.min_count(options)
    generators = search.lattice(min_count, options.max_length, admits=is_generator, show_trace=options.trace)
    if options.closed or options.maximal:
        return closures(search, generators, min_count, options.maximal)
    return generators.itemsets(np.arange(1, len(generators))), generators.count[1:]


def rows_that_meet(search: Search, options: SearchOptions, rows: Ints, counts: Ints) -> Flags:
    meets = within_limits(search, options, (rows != PAD).sum(axis=1), counts)
    if (included := named(search, options.include, "--include")) is not None:
        meets &= np.append(included, False)[rows].any(axis=1)
    return meets


def nodes_that_meet(search: Search, options: SearchOptions, lattice: Lattice) -> Flags | None:
    """None where every node does."""
    included = named(search, options.include, "--include")
    if included is None and not (options.min_length or options.max_support):
        return None
    meets = within_limits(search, options, lattice.lengths(np.arange(len(lattice))), lattice.count)
    return meets if included is None else meets & (lattice.sums(included) > 0)


def within_limits(search: Search, options: SearchOptions, lengths: Ints, counts: Ints) -> Flags:
    most = math.floor(fraction(float(options.max_support or 1)) * search.total)
    return (
        (lengths >= (options.min_length or 1))
        & (lengths <= (options.max_length or math.inf))
        & (counts <= most)
    )
