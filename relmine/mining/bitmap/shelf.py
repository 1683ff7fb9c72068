"""Rows that do not fit in memory are split into parts, which wait in a private folder."""

import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from shutil import rmtree
from typing import Any

import numpy as np
import pyarrow as pa

from relmine.arrays import to_arrow
from relmine.mining.bitmap.fetch import hashes
from relmine.sources.database import Database, Query


class Shelf:
    """The folder is deleted when the database closes."""

    def __init__(self, database: Database, parts: int) -> None:
        self._database = database
        self._parts = parts
        self._folder = Path(tempfile.mkdtemp(prefix="relmine-"))
        database.on_close(weakref.finalize(self, rmtree, self._folder, ignore_errors=True))

    def split(
        self, queries: Iterable[Query], purpose: str, by: str = "basket"
    ) -> Iterator[Iterable[pa.RecordBatch]]:
        """Yield the rows of each part, by a hash of one column, from one pass over the queries."""
        with ExitStack() as files:
            writers: dict[int, Any] = {}

            def route(batch: pa.RecordBatch) -> None:
                parts = (hashes(batch[by]) % np.uint64(self._parts)).astype(np.uint16)
                batch = batch.take(to_arrow(np.argsort(parts, kind="stable")))
                start = 0
                for number, rows in enumerate(np.bincount(parts).tolist()):
                    if number not in writers:
                        file = files.enter_context(self._path("rows", number).open("wb"))
                        writers[number] = files.enter_context(pa.ipc.new_stream(file, batch.schema))
                    if rows:
                        writers[number].write_batch(batch.slice(start, rows))
                    start += rows

            for query in queries:
                self._database.stream(query, purpose, route)
        for number in self.each():
            if number not in writers:
                yield ()
                continue
            with pa.OSFile(str(self._path("rows", number))) as file:
                yield pa.ipc.open_stream(file)
            self._path("rows", number).unlink()

    def split_into_tables(
        self, query: Query, purpose: str, use: Callable[[int, pa.Table], None], by: str = "basket"
    ) -> None:
        """Call `use` with each part's number and all its rows."""
        empty = pa.table(dict.fromkeys(query.selected_columns.keys(), pa.nulls(0)))
        for number, rows in enumerate(self.split([query], purpose, by)):
            batches = list(rows)
            use(number, pa.Table.from_batches(batches) if batches else empty)

    def each(self) -> Iterator[int]:
        """Yield the parts' numbers, showing progress and handing memory back between them."""
        for number in range(self._parts):
            self._database.observer.advance(number / self._parts)
            yield number
            pa.default_memory_pool().release_unused()

    def save(self, name: str, number: int, value: Any) -> None:
        with self._path(name, number).open("wb") as file:
            pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)

    def load(self, name: str, number: int) -> Any:
        with self._path(name, number).open("rb") as file:
            return pickle.load(file)

    def _path(self, name: str, number: int) -> Path:
        return self._folder / f"{name}-{number}"
