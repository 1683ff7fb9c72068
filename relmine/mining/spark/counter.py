"""This counter runs the bitmap kernels on the executors' parts, so that only counts return."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from relmine.arrays import Ints
from relmine.mining.counter import CodedLines, Groups, Tally, TooMany
from relmine.mining.partitioned import PartitionedCounter
from relmine.mining.spark import executor
from relmine.mining.spark.cluster import Cluster
from relmine.sources.spark import SparkDatabase
from relmine.version import __version__

# Keeps a question within Spark Connect's limit on a message.
_CELLS_PER_QUESTION = 12_000_000


class SparkCounter(PartitionedCounter):
    def __init__(self, lines: CodedLines, database: SparkDatabase) -> None:
        self._lines = lines
        self._cluster = Cluster(database, lines.most_held)
        held = self._cluster.by_part(lines.held(), "Index the baskets on the executors")
        self._parts = self._cluster.kept(
            held, partial(executor.build, __version__, lines.code_count, lines.products)
        )
        self._parts_with = cache(self._with)
        self.census = self._cluster.ask(self._parts, executor.census, executor.add_censuses)

    def _common_pairs(self, codes: Ints, share: tuple[int, int], room: int) -> Iterator[Ints]:
        pairs = self._cluster.ask(
            self._parts, partial(executor.common_pairs, codes, share, room), executor.add_pairs
        )
        if pairs is None:
            raise TooMany
        yield pairs

    def _count(self, codes: Ints, by: Groups | None, weight: bool) -> Tally:
        parts = self._parts_with(by, weight)
        narrow = codes.astype(np.min_scalar_type(-len(self.census.by_code) - 1))
        questions = (
            partial(executor.count, some)
            for some in np.array_split(narrow, 1 + codes.size // _CELLS_PER_QUESTION)
        )
        return Tally.end_to_end([self._cluster.ask(parts, question, Tally.plus) for question in questions])

    def _with(self, by: Groups | None, weight: bool) -> Any:
        """Return the parts, each with its baskets' groups and amounts."""
        if not (by or weight):
            return self._parts
        parts = self._parts_with(by, False) if weight else self._parts
        query = by.query if by and not weight else self._lines.amounts()
        rows = self._cluster.by_part(query, "Send more about the baskets to their parts")
        both = parts.union(rows.mapInArrow(executor.pack, executor.SCHEMA)).repartition(
            self._cluster.size, "part"
        )
        attach = partial(executor.attach, by.size if by and not weight else None)
        return self._cluster.kept(both, attach)
