"""The test reads every basket, in parts that keep each customer's baskets together."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, Protocol, TypeVar

import pyarrow as pa
import sqlalchemy as sa

from relmine.baskets.baskets import Baskets
from relmine.baskets.engines import parts_needed
from relmine.baskets.lines import remembered
from relmine.deferred import deferred
from relmine.mining.bitmap.counter import BitmapCounter
from relmine.mining.bitmap.part import gathered
from relmine.mining.bitmap.shelf import Shelf
from relmine.mining.bitmap.visits import CIRCUMSTANCES, NO_DAY, Visits, visits_of
from relmine.sources import functions as fn

cluster = deferred("relmine.mining.spark.cluster")
executor = deferred("relmine.mining.spark.executor")

Answer = TypeVar("Answer")


class Ask(Protocol):
    """Put a question to each part, wherever it lives, and add up the answers with `plus`."""

    def __call__(
        self, question: Callable[[Visits], Answer], plus: Callable[[Answer, Answer], Answer]
    ) -> Answer: ...


@remembered
def visits_in_parts(baskets: Baskets) -> Ask:
    rows = baskets.rows
    day = sa.func.coalesce(rows.c.day, NO_DAY).label("day")
    hour = sa.func.coalesce(rows.c.hour, 0).label("hour")
    query = sa.select(rows.c.basket, rows.c.buyer, rows.c.store, day, hour)
    parts = parts_needed(baskets.coding, baskets.memory)
    is_on_executors = baskets.database.is_distributed and baskets.engine == "bitmap"
    if parts == 1 and not is_on_executors:
        return _in_memory(baskets, query)
    # A customer's baskets share a lot, and every other basket has one of its own.
    lot = sa.case((rows.c.buyer > 0, rows.c.buyer), else_=-fn.numbered(rows.c.basket, first=1))
    lots = baskets.database.keep(
        query.add_columns(fn.as_integer(lot).label("lot")), "lots", "Share out the baskets", ["basket"]
    )
    held = baskets.database.step(baskets.coding.held(), "held")
    lines = sa.select(held, lots.c.lot).join_from(held, lots, lots.c.basket == held.c.basket)
    if is_on_executors:
        return _on_executors(baskets, lines.add_columns(*(lots.c[name] for name in CIRCUMSTANCES)))
    return _on_disk(baskets, lines, lots, parts)


def _in_memory(baskets: Baskets, rows: Any) -> Ask:
    counter = baskets.counter
    part = (
        counter if isinstance(counter, BitmapCounter) else BitmapCounter(baskets.coding, baskets.memory)
    ).part
    visits = visits_of(
        part, counter.census.rank, baskets.database.fetch(rows, "Fetch who bought each basket, and when")
    )
    return lambda question, plus: question(visits)


def _on_disk(baskets: Baskets, lines: Any, lots: sa.FromClause, parts: int) -> Ask:
    coding = baskets.coding
    shelf = Shelf(baskets.database, parts)
    shelf.split_into_tables(
        sa.select(lots), "Fetch who bought each basket, and when", partial(shelf.save, "facts"), by="lot"
    )
    # Spark hands over a whole result at once, so it is asked for a slice at a time.
    slices = parts if baskets.database.is_distributed else 0
    queries = [lines.where(sa.func.abs(lots.c.lot) % slices == n) for n in range(slices)] or [lines]
    for number, rows in enumerate(shelf.split(queries, "Fetch the baskets by customer", by="lot")):
        part = gathered(rows, coding.most_held // parts, coding.code_count, coding.products, 0)
        facts: pa.Table = shelf.load("facts", number)
        shelf.save("visits", number, visits_of(part, baskets.counter.census.rank, facts))
        del part, facts
    return lambda question, plus: reduce(
        plus, (question(shelf.load("visits", number)) for number in shelf.each())
    )


def _on_executors(baskets: Baskets, lines: Any) -> Ask:
    spark = cluster.Cluster(baskets.database, baskets.coding.most_held)
    rows = spark.by_part(lines, "Gather each customer's baskets on the executors", by="lot")
    build = partial(executor.build_visits, baskets.counter.census.rank, baskets.coding.products)
    return partial(spark.ask, spark.kept(rows, build))
