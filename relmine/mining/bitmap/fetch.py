"""Fetching coded lines, in any order and with keys of any type, into baskets."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from relmine.arrays import Flags, Ints, allocate, offsets_of, to_arrow, to_numpy
from relmine.mining.bitmap.index import gather_runs
from relmine.sources.database import Database, Query


class Fetched(NamedTuple):
    """Basket b has the key `keys[b]` and the lines `codes[starts[b]:starts[b + 1]]`."""

    keys: pa.Array
    starts: Ints
    codes: Ints


def fetch_baskets(database: Database, held: Query) -> Fetched:
    batches = database.stream(held, "Fetch the baskets", _as_runs)
    if not batches:
        return Fetched(to_arrow(np.empty(0, np.int64)), np.zeros(1, np.int64), np.empty(0, np.int32))
    keys, owners = _number(pa.concat_arrays([keys for keys, _, _ in batches]))
    lengths = np.concatenate([lengths for _, lengths, _ in batches])
    starts = offsets_of(np.bincount(owners, lengths, len(keys)).astype(np.int64))
    gathered, places, at = allocate(starts[-1], np.int32), starts.copy(), 0
    while batches:
        _, lengths, codes = batches.pop(0)
        gather_runs(codes, lengths, owners[at : at + len(lengths)], places, gathered)
        at += len(lengths)
    return Fetched(keys, starts, gathered)


def locate(keys: pa.Array, wanted: pa.ChunkedArray) -> tuple[Ints, Flags]:
    """The basket of each wanted key that has one, and which those are."""
    places = pc.index_in(wanted.cast(keys.type), value_set=keys)
    return to_numpy(places.drop_null()), to_numpy(pc.is_valid(places), np.uint8).view(bool)


def _as_runs(batch: pa.RecordBatch) -> tuple[pa.Array, Ints, Ints]:
    """A basket's lines mostly lie together, so its key is kept once for each run of them."""
    runs = pc.run_end_encode(batch.column(0))
    lengths = np.diff(to_numpy(runs.run_ends), prepend=0)
    return runs.values, lengths, np.require(to_numpy(batch.column(1), np.int32), requirements="W")


def _number(run_keys: pa.Array) -> tuple[pa.Array, Ints]:
    """The distinct keys, and each run's place among them."""
    if pa.types.is_signed_integer(run_keys.type):
        values = to_numpy(run_keys)
        if (values[1:] >= values[:-1]).all():
            is_new = np.concatenate([[True], values[1:] != values[:-1]])
            return to_arrow(values[is_new]), np.cumsum(is_new, dtype=np.int32) - 1
    encoded = pc.dictionary_encode(run_keys)
    return encoded.dictionary, np.require(to_numpy(encoded.indices, np.int32), requirements="W")
