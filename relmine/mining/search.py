"""A model's baskets, ready to be counted."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from relmine.arrays import Flags, Ints, distinct
from relmine.baskets.baskets import Baskets
from relmine.baskets.engines import make_counter
from relmine.baskets.lines import Lines
from relmine.commands.itemsets import DEFAULT_SUPPORT, SearchOptions
from relmine.errors import InputError
from relmine.infer.build import build_model
from relmine.infer.model import Model
from relmine.mining.apriori import Admits, Limits, apriori
from relmine.mining.budget import Budget, default_memory
from relmine.mining.conditional import ConditionalCounter
from relmine.mining.hierarchy import Hierarchy
from relmine.mining.lattice import PAD, Lattice, Nodes
from relmine.mining.measures import fraction
from relmine.mining.trace import Trace
from relmine.options.source import ConnectOptions
from relmine.wording import listed

NO_ATTRIBUTE = -1
# The lattice keeps counts in 32 bits.
_MOST_BASKETS = 2**31 - 1
_NO_PAIRS = (
    "No basket holds two items. If the key numbers the lines, give another --basket, such as a customer and a day; "
    "if only an order's first line has it, fill it down."
)


class Search:
    def __init__(self, baskets: Baskets, engine: str, memory: int) -> None:
        self.baskets = baskets
        self.engine = engine
        self.memory = memory
        self.observer = baskets.database.observer
        self.vocabulary = baskets.vocabulary
        self.counter = make_counter(engine, baskets, memory)
        self.census = self.counter.census
        self.total = self.census.total
        if self.total > _MOST_BASKETS:
            raise InputError(
                f"there are {self.total:,} baskets, and the limit is {_MOST_BASKETS:,}. Use --since or --where."
            )
        self.levels: list[dict[str, int]] = []
        """The trace of the latest search."""
        self.own_notes: dict[str, str] = {}

    @classmethod
    def of(cls, model: Model, options: ConnectOptions) -> Self:
        return cls(Baskets(Lines(model)), options.engine, int(options.memory_limit or default_memory()))

    def changed(self, **options: Any) -> Self:
        """The same snapshot under other model options."""
        model = build_model(self.baskets.model.source, replace(self.baskets.model.asked, **options))
        return self.on(Lines(model))

    def on(self, lines: Lines) -> Self:
        return type(self)(Baskets(lines), self.engine, self.memory)

    @cached_property
    def is_named(self) -> Flags:
        """For each item, whether it is a product or an attribute value, rather than a mark that one is known."""
        return self.census.code < self.vocabulary.products.stop

    @cached_property
    def attribute_of(self) -> Ints:
        """For each item, the attribute of which it is a value."""
        by_code = np.full(self.vocabulary.size, NO_ATTRIBUTE, np.int32)
        by_code[: len(self.vocabulary.attribute_of)] = self.vocabulary.attribute_of
        return by_code[self.census.code]

    @cached_property
    def is_product(self) -> Flags:
        is_product: Flags = self.is_named & (self.attribute_of == NO_ATTRIBUTE)
        return is_product

    @cached_property
    def known(self) -> Ints:
        """For each attribute, the item that the baskets hold in which it is known."""
        return self.census.rank[self.vocabulary.products.stop :]

    @cached_property
    def hierarchy(self) -> Hierarchy | None:
        """Where several levels of items are mined."""
        parents = self.vocabulary.parents
        if parents is None:
            return None
        by_code = np.full(self.vocabulary.size, PAD)
        by_code[self.vocabulary.products.start + np.flatnonzero(parents >= 0)] = self.census.rank[
            self.vocabulary.products.start + parents[parents >= 0]
        ]
        return Hierarchy(by_code[self.census.code])

    def label(self, item: int) -> str:
        return self.vocabulary.labels[self.census.code[item]]

    def min_count(self, options: SearchOptions) -> int:
        """Where both a share and a count are given, both hold."""
        share = options.min_support or (0 if options.min_count else DEFAULT_SUPPORT)
        return max(1, options.min_count or 1, math.ceil(fraction(float(share)) * self.total))

    def lattice(
        self,
        min_count: int,
        max_length: int | None,
        *,
        wanted: Flags | None = None,
        given: int | None = None,
        admits: Admits | None = None,
        for_rules: bool = False,
        show_trace: bool = False,
    ) -> Lattice:
        """With a `given` item, of the baskets that hold it."""
        wanted = self.is_named if wanted is None else wanted
        counter, admits = self.counter, self.hierarchy.admits if self.hierarchy else admits
        if given is not None:
            wanted = wanted & (np.arange(len(wanted)) != given)
            wanted &= ~self.hierarchy.related(given, np.arange(len(wanted))) if self.hierarchy else True
            counter = ConditionalCounter(counter, given, wanted & (self.census.counts >= min_count))
        trace = Trace(counter, self.vocabulary, min_count, self.observer, show_trace)
        limits = Limits(min(min_count, self.total + 1), max_length, Budget(self.memory, for_rules), admits)
        self.levels = trace.levels
        return apriori(counter, wanted, limits, trace)

    def lattice_of(self, parts: Iterable[Ints]) -> Lattice:
        """These padded rows and their prefixes, counted."""
        # As an unsigned number, PAD sorts last.
        rows = [np.sort(part.astype(np.int32).view(np.uint32), axis=1).view(np.int32) for part in parts]
        lattice, nodes = (
            Lattice(self.total, self.vocabulary.size),
            [np.zeros(len(part), np.int64) for part in rows],
        )
        while longer := [n for n, part in enumerate(rows) if (part[:, lattice.depth :][:, :1] != PAD).any()]:
            alive = [rows[n][:, lattice.depth] != PAD for n in longer]
            rows, nodes = (
                [column[n][own] for n, own in zip(longer, alive, strict=True)] for column in (rows, nodes)
            )
            keys = [
                node * lattice.item_count + part[:, lattice.depth]
                for node, part in zip(nodes, rows, strict=True)
            ]
            found = distinct(np.concatenate(keys))
            nodes = [len(lattice) + np.searchsorted(found, own) for own in keys]
            parent, item = np.divmod(found, lattice.item_count)
            counts = self.counter.count(
                np.column_stack([lattice.itemsets(parent), item]).astype(np.int32)
            ).totals()
            lattice.add_level([Nodes(parent, item, counts)])
        return lattice

    def note(self, text: str, topic: str | None = None) -> None:
        """A later note on the same topic takes its place."""
        self.own_notes[topic or text] = text

    def notes(self) -> list[str]:
        names = defaultdict(list)
        for attribute, known in zip(
            self.baskets.model.attributes, self.census.counts[self.known].tolist(), strict=True
        ):
            names[known].append(attribute.name)
        return (
            self.baskets.notes
            + list(self.own_notes.values())
            + [_NO_PAIRS]
            * (
                self.total >= 10
                and len(self.census.sizes) == 2
                and self.baskets.model.given.layout == "lines"
            )
            + [
                f"{listed(own, most=20)} {'is' if len(own) == 1 else 'are'} known for {known:,} of {self.total:,} baskets "
                f"({known / self.total:.1%})."
                for known, own in names.items()
                if known < self.total
            ]
        )
