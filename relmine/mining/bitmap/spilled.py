"""Baskets that do not fit in memory wait on disk, and the bitmap kernels count them a part at a time."""

import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property, reduce
from pathlib import Path
from shutil import rmtree
from typing import Any

import numpy as np
import pyarrow as pa

from relmine.arrays import Ints, to_arrow, to_numpy
from relmine.mining.bitmap.fetch import Gatherer
from relmine.mining.bitmap.part import Part
from relmine.mining.bitmap.tallies import Breakdown
from relmine.mining.counter import Census, CodedLines, Groups, Tally
from relmine.mining.jit import compiled
from relmine.mining.partitioned import PartitionedCounter
from relmine.sources.database import Query


class SpilledCounter(PartitionedCounter):
    def __init__(self, lines: CodedLines, memory: int, parts: int) -> None:
        self._lines = lines
        self._parts = parts
        self._bitmap_bytes = memory // 16
        self._observer = lines.database.observer
        self._folder = Path(tempfile.mkdtemp(prefix="relmine-"))
        lines.database.on_close(weakref.finalize(self, rmtree, self._folder, ignore_errors=True))
        self._grouped: dict[Groups, str] = {}
        censuses = []
        for number, rows in enumerate(self._split(lines.held(), "Fetch the baskets")):
            gatherer = Gatherer(lines.most_held // parts)
            for batch in rows:
                gatherer.add(batch)
            part = Part.of(
                gatherer.baskets(), lines.code_count, lines.products, self._bitmap_bytes, self._observer
            )
            self._save("baskets", number, part)
            censuses.append(part.census)
            del gatherer, part
        self.census = Census.sum(censuses)

    def _common_pairs(self, codes: Ints, share: tuple[int, int], room: int) -> Iterator[Ints]:
        return (self._part(number).common_pairs(codes, share, room) for number in self._each())

    def _count(self, codes: Ints, by: Groups | None, weight: bool) -> Tally:
        if by and by not in self._grouped:
            self._grouped[by] = self._prepare(f"groups{len(self._grouped)}", by.query, Part.groups)

        def of_part(number: int) -> Tally:
            group_of = self._load(self._grouped[by], number) if by else np.empty(0, np.int32)
            amounts = self._load(self._amounts, number) if weight else np.empty(0)
            return self._part(number).count_codes(codes, Breakdown(group_of, by.size if by else 1, amounts))

        return reduce(Tally.plus, map(of_part, self._each()))

    @cached_property
    def _amounts(self) -> str:
        return self._prepare("amounts", self._lines.amounts(), Part.amounts)

    def _prepare(self, name: str, query: Query, of_rows: Callable[[Part, pa.Table], Ints]) -> str:
        names = list(query.selected_columns.keys())
        for number, rows in enumerate(self._split(query, "Fetch more about the baskets")):
            part, batches = self._part(number), list(rows)
            table = pa.Table.from_batches(batches) if batches else pa.table(dict.fromkeys(names, pa.nulls(0)))
            self._save(name, number, of_rows(part, table))
        return name

    def _split(self, query: Query, purpose: str) -> Iterator[Iterator[pa.RecordBatch]]:
        """Yield the rows of each part, by a hash of the first column, from one pass over the query."""
        with ExitStack() as files:
            writers: dict[int, Any] = {}

            def route(batch: pa.RecordBatch) -> None:
                parts = (_hashes(batch.column(0)) % np.uint64(self._parts)).astype(np.uint16)
                batch = batch.take(to_arrow(np.argsort(parts, kind="stable")))
                start = 0
                for number, rows in enumerate(np.bincount(parts).tolist()):
                    if number not in writers:
                        file = files.enter_context(self._path("rows", number).open("wb"))
                        writers[number] = files.enter_context(pa.ipc.new_stream(file, batch.schema))
                    if rows:
                        writers[number].write_batch(batch.slice(start, rows))
                    start += rows

            self._lines.database.stream(query, purpose, route)
        for number in self._each():
            if number not in writers:
                yield iter(())
                continue
            with pa.OSFile(str(self._path("rows", number))) as file:
                yield iter(pa.ipc.open_stream(file))
            self._path("rows", number).unlink()

    def _each(self) -> Iterator[int]:
        for number in range(self._parts):
            self._observer.advance(number / self._parts)
            yield number
            pa.default_memory_pool().release_unused()

    def _part(self, number: int) -> Part:
        return self._load("baskets", number)

    def _save(self, name: str, number: int, value: Any) -> None:
        with self._path(name, number).open("wb") as file:
            pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)

    def _load(self, name: str, number: int) -> Any:
        with self._path(name, number).open("rb") as file:
            return pickle.load(file)

    def _path(self, name: str, number: int) -> Path:
        return self._folder / f"{name}-{number}"


def _hashes(keys: pa.Array) -> Ints:
    if pa.types.is_integer(keys.type):
        values = to_numpy(keys.cast(pa.int64(), safe=False)).view(np.uint64)
    else:
        text, values = keys.cast(pa.large_string()), np.empty(len(keys), np.uint64)
        offsets, characters = (
            np.frombuffer(text.buffers()[n], kind) for n, kind in ((1, np.int64), (2, np.uint8))
        )
        _hash_texts(offsets[text.offset :], characters, values)
    return values * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)


@compiled
def _hash_texts(offsets: Ints, characters: Ints, out: Ints) -> None:
    for row in range(len(out)):
        value = np.uint64(0)
        for at in range(offsets[row], offsets[row + 1]):
            value = value * np.uint64(131) + characters[at]
        out[row] = value
