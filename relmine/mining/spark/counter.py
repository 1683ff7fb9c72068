"""Baskets are shuffled once into parts, which stay on the executors. Each question is one pass; only counts return."""

import math
import pickle
from collections.abc import Callable, Iterator
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from relmine.arrays import Ints
from relmine.mining.counter import CodedLines, Groups, Tally, TooMany
from relmine.mining.partitioned import PartitionedCounter
from relmine.mining.spark import executor
from relmine.sources.database import Query
from relmine.sources.spark import SparkDatabase
from relmine.version import __version__

# A part of this many rows is a blob of about 100 MB.
_ROWS_PER_PART = 8_000_000
_FEWEST_ROWS_PER_PART = 1000
# More answers than this are added up on the executors first, which keeps the driver's memory flat.
_MOST_ANSWERS = 8
# Keeps a question within Spark Connect's limit on a message.
_CELLS_PER_QUESTION = 12_000_000


class SparkCounter(PartitionedCounter):
    def __init__(self, lines: CodedLines, database: SparkDatabase) -> None:
        self._lines = lines
        self._database = database
        # A range has a partition for each core, and Spark Connect has no other way to ask.
        cores = database.run(
            database.session.range(1 << 16).selectExpr("spark_partition_id()").distinct().count
        )
        waves = math.ceil(lines.most_held / (_ROWS_PER_PART * cores))
        self._size = max(1, min(waves * cores, lines.most_held // _FEWEST_ROWS_PER_PART))
        held = self._by_part(lines.held(), "Index the baskets on the executors")
        build = partial(executor.build, __version__, lines.code_count, lines.products)
        self._parts = database.kept(held.mapInArrow(build, executor.SCHEMA))
        self._parts_with = cache(self._with)
        self.census = self._ask(self._parts, executor.census, executor.add_censuses)

    def _common_pairs(self, codes: Ints, share: tuple[int, int], room: int) -> Iterator[Ints]:
        pairs = self._ask(self._parts, partial(executor.common_pairs, codes, share, room), executor.add_pairs)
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
        return Tally.end_to_end([self._ask(parts, question, Tally.plus) for question in questions])

    def _with(self, by: Groups | None, weight: bool) -> Any:
        """Return the parts, each with its baskets' groups and amounts."""
        if not (by or weight):
            return self._parts
        parts = self._parts_with(by, False) if weight else self._parts
        query = by.query if by and not weight else self._lines.amounts()
        rows = self._by_part(query, "Send more about the baskets to their parts")
        both = parts.union(rows.mapInArrow(executor.pack, executor.SCHEMA)).repartition(self._size, "part")
        attach = partial(executor.attach, by.size if by and not weight else None)
        return self._database.kept(both.mapInArrow(attach, executor.SCHEMA))

    def _by_part(self, query: Query, purpose: str) -> Any:
        rows = self._database.frame(query, purpose).repartition(self._size, "basket")
        return rows.selectExpr("*", f"pmod(hash(basket), {self._size}) AS part")

    def _ask(
        self, parts: Any, question: Callable[[executor.Held], Any], plus: Callable[[Any, Any], Any]
    ) -> Any:
        answers = parts.mapInArrow(partial(executor.answer, question), executor.SCHEMA)
        if self._size > _MOST_ANSWERS:
            answers = answers.repartition(_MOST_ANSWERS).mapInArrow(
                partial(executor.combine, plus), executor.SCHEMA
            )
        return reduce(
            plus, (pickle.loads(blob.as_buffer()) for blob in self._database.run(answers.toArrow)["blob"])
        )
