"""Rows are shuffled once into parts, which stay on the executors. Each question to them is one pass."""

import math
import pickle
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from relmine.mining.spark import executor
from relmine.sources.database import Query
from relmine.sources.spark import SparkDatabase

# A part of this many rows is a blob of about 100 MB.
_ROWS_PER_PART = 8_000_000
_FEWEST_ROWS_PER_PART = 1000
# More answers than this are added up on the executors first, which keeps the driver's memory flat.
_MOST_ANSWERS = 8


class Cluster:
    """`size` is the number of parts that so many rows make."""

    def __init__(self, database: SparkDatabase, rows: int) -> None:
        self._database = database
        # A range has a partition for each core, and Spark Connect has no other way to ask.
        cores = database.run(
            database.session.range(1 << 16).selectExpr("spark_partition_id()").distinct().count
        )
        waves = math.ceil(rows / (_ROWS_PER_PART * cores))
        self.size = max(1, min(waves * cores, rows // _FEWEST_ROWS_PER_PART))

    def by_part(self, query: Query, purpose: str, by: str = "basket") -> Any:
        """Return the query's rows, shuffled by one column and with the number of their part."""
        rows = self._database.frame(query, purpose).repartition(self.size, by)
        return rows.selectExpr("*", f"pmod(hash({by}), {self.size}) AS part")

    def kept(self, rows: Any, build: Callable[..., Any]) -> Any:
        """Have the executors build their parts from the rows, and keep them."""
        return self._database.kept(rows.mapInArrow(build, executor.SCHEMA))

    def ask(self, parts: Any, question: Callable[[Any], Any], plus: Callable[[Any, Any], Any]) -> Any:
        answers = parts.mapInArrow(partial(executor.answer, question), executor.SCHEMA)
        if self.size > _MOST_ANSWERS:
            answers = answers.repartition(_MOST_ANSWERS).mapInArrow(
                partial(executor.combine, plus), executor.SCHEMA
            )
        blobs = self._database.run(answers.toArrow)["blob"]
        return reduce(plus, (pickle.loads(blob.as_buffer()) for blob in blobs))
