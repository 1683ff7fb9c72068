"""These functions run on Spark's executors, where a row is (part, blob): a part's number and a pickled value."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa

from relmine.arrays import Ints, distinct_rows, to_arrow, to_numpy
from relmine.mining import threads
from relmine.mining.bitmap.fetch import Gatherer
from relmine.mining.bitmap.part import Part, gathered
from relmine.mining.bitmap.tallies import Breakdown
from relmine.mining.bitmap.visits import visits_of
from relmine.mining.counter import Census, TooMany
from relmine.observer import Observer
from relmine.version import __version__

SCHEMA = "part int, blob binary"
_BITMAP_BYTES = 256 * 2**20
_EXPECTED_ROWS = 1 << 22
Batches = Iterator[pa.RecordBatch]
Held = tuple[Part, Breakdown]


def build(version: str, code_count: int, products: range, lines: Batches) -> Batches:
    if version != __version__:
        raise ImportError(f"relmine {version} is needed")
    gatherers = defaultdict[int, Gatherer](lambda: Gatherer(_EXPECTED_ROWS))
    for number, batch in _by_part(lines):
        gatherers[number].add(batch)
    threads.keep_to_one()
    # An empty source still needs a part that says so.
    for number in list(gatherers) or [-1]:
        part = Part.of(gatherers[number].baskets(), code_count, products, _BITMAP_BYTES, Observer())
        yield _row(number, (part, Breakdown(np.empty(0, np.int32), 1, np.empty(0))))


def build_visits(number_of_code: Ints, products: range, lines: Batches) -> Batches:
    """Make each part's visits from its lines, which repeat their basket's circumstances."""
    threads.keep_to_one()
    for number, rows in _values(pack(lines)):
        part = gathered(rows.to_batches(), len(rows), len(number_of_code), products, 0)
        yield _row(number, visits_of(part, number_of_code, rows))


def pack(rows: Batches) -> Batches:
    """Pickle each part's rows into one blob."""
    batches = defaultdict(list)
    for number, batch in _by_part(rows):
        batches[number].append(batch)
    return (_row(number, pa.Table.from_batches(own)) for number, own in batches.items())


def attach(groups: int | None, rows: Batches) -> Batches:
    """Give each part its packed rows, as that many groups of baskets or, if `groups` is None, as amounts."""
    values = list(_values(rows))
    packed = {number: value for number, value in values if isinstance(value, pa.Table)}
    nothing = pa.table(dict.fromkeys(("basket", "number", "item", "amount"), pa.nulls(0)))
    for number, (part, breakdown) in (each for each in values if not isinstance(each[1], pa.Table)):
        own = packed.get(number, nothing)
        added = {"group_of": part.groups(own), "groups": groups} if groups else {"amounts": part.amounts(own)}
        yield _row(number, (part, breakdown._replace(**added)))


def answer(question: Callable[[Held], Any], rows: Batches) -> Batches:
    threads.keep_to_one()
    return (_row(number, question(held)) for number, held in _values(rows))


def combine(plus: Callable[[Any, Any], Any], rows: Batches) -> Batches:
    answers = (value for _, value in _values(rows))
    for first in answers:
        yield _row(0, reduce(plus, answers, first))


def census(held: Held) -> Census:
    return Census(held[0].census.by_code, held[0].census.sizes)


def add_censuses(first: Census, second: Census) -> Census:
    return Census.sum([first, second])


def common_pairs(codes: Ints, share: tuple[int, int], room: int, held: Held) -> Ints | None:
    """Return the part's common pairs of codes, or None if they outgrow the room."""
    try:
        return np.sort(held[0].common_pairs(codes, share, room), axis=1)
    except TooMany:
        return None


def add_pairs(first: Ints | None, second: Ints | None) -> Ints | None:
    return None if first is None or second is None else distinct_rows(np.vstack([first, second]))[0]


def count(codes: Ints, held: Held) -> Any:
    return held[0].count_codes(codes, held[1])


def _by_part(batches: Batches) -> Iterator[tuple[int, pa.RecordBatch]]:
    """Split batches by their `part` column, since Spark may give a task several parts and renumbers tasks in a union."""
    for batch in batches:
        numbers = to_numpy(batch["part"], np.int32)
        present = np.flatnonzero(np.bincount(numbers)).tolist()
        for number in present:
            yield number, batch.filter(to_arrow(numbers == number)) if len(present) > 1 else batch


def _row(number: int, value: Any) -> pa.RecordBatch:
    blob = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    offsets = pa.py_buffer(np.array([0, len(blob)], np.int32))
    blobs = pa.Array.from_buffers(pa.binary(), 1, [None, offsets, pa.py_buffer(blob)])
    return pa.record_batch([to_arrow(np.array([number], np.int32)), blobs], names=["part", "blob"])


def _values(rows: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, Any]]:
    for batch in rows:
        for number, blob in zip(*batch.columns, strict=True):
            yield number.as_py(), pickle.loads(blob.as_buffer())
