"""Coded lines are gathered into baskets here. They may come in any order, and have keys of any type."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from relmine.arrays import Flags, Ints, allocate, to_arrow, to_numpy
from relmine.deferred import deferred
from relmine.mining.jit import compiled

pc = deferred("pyarrow.compute")

_SPAN_PER_KEY = 8


class Fetched(NamedTuple):
    """Basket b has the key `keys[b]` and the lines `codes[starts[b]:ends[b]]`."""

    keys: pa.Array
    starts: Ints
    ends: Ints
    codes: Ints


class _Growing:
    def __init__(self, room: int, kind: type) -> None:
        self._room = allocate(room, kind)
        self.values = self._room[:0]

    def extend(self, more: Ints) -> None:
        start = len(self.values)
        self.reserve(len(more))
        self.values[start:] = more

    def reserve(self, more: int) -> None:
        start = len(self.values)
        stop = start + more
        if stop > len(self._room):
            self._room = allocate(2 * stop, self._room.dtype)
            self._room[:start] = self.values
        self.values = self._room[:stop]


class Gatherer:
    """A gatherer takes batches of (basket, code) rows, and keeps a key once for each run of lines that share it."""

    def __init__(self, expected: int) -> None:
        # Room that is never written costs nothing, and one array spares the copy that joining pieces takes.
        room = expected + expected // 16 + 1
        self._starts = _Growing(room, np.int64)
        self._numbers = _Growing(room, np.int64)
        self._codes = _Growing(2 * room, np.int32)
        self._texts: list[pa.Array] = []

    def add(self, batch: pa.RecordBatch) -> None:
        keys = batch.column(0)
        if pa.types.is_signed_integer(keys.type):
            values = to_numpy(keys, f"i{keys.type.byte_width}")
            last = self._numbers.values[-1:]
            firsts = np.flatnonzero(np.concatenate([[values[0] not in last], values[1:] != values[:-1]]))
            self._numbers.extend(values.take(firsts))
        else:
            runs = pc.run_end_encode(keys)
            firsts = np.concatenate([[0], to_numpy(runs.run_ends)[:-1]])
            self._texts.append(runs.values)
        self._starts.extend(firsts + len(self._codes.values))
        self._codes.extend(to_numpy(batch.column(1), np.int32))

    def baskets(self) -> Fetched:
        """Return the baskets. One whose lines form one run stays in place, and the others are copied after the last line."""
        self._starts.extend(np.array([len(self._codes.values)]))
        bounds = self._starts.values
        run_keys = pa.concat_arrays(self._texts) if self._texts else to_arrow(self._numbers.values)
        keys, owners = _numbered(run_keys)
        starts = allocate(len(keys), np.int64)
        ends = allocate(len(keys), np.int64)
        self._codes.reserve(_place_runs(bounds, owners, starts, ends))
        _gather_runs(self._codes.values, bounds, owners, starts, ends)
        return Fetched(keys, starts, ends, self._codes.values)


def locate(keys: pa.Array, wanted: pa.ChunkedArray) -> tuple[Ints, Flags]:
    """Return the positions in `keys` of the wanted keys that are there, and flags that say which those are."""
    wanted = wanted.cast(keys.type)
    if narrow := _narrow_range(keys, _SPAN_PER_KEY):
        low, span = narrow
        table = np.full(span + 1, -1, np.int32)
        table[to_numpy(keys) - low] = np.arange(len(keys), dtype=np.int32)
        found = table[np.minimum((to_numpy(wanted) - low).view(np.uint64), span)]
        is_found = found >= 0
        return found[is_found], is_found
    places = pc.index_in(wanted, value_set=keys)
    return to_numpy(places.drop_null()), to_numpy(pc.is_valid(places), np.uint8).view(bool)


def _narrow_range(keys: pa.Array, span_per_key: int) -> tuple[int, int] | None:
    """Return the start and length of the keys' range, if they count up so closely that they can index a table.

    That is many times quicker than a large hash table.
    """
    if not (pa.types.is_signed_integer(keys.type) and len(keys)):
        return None
    values = to_numpy(keys)
    low = int(values.min())
    span = int(values.max()) - low + 1
    return (low, span) if span <= span_per_key * len(keys) else None


def _numbered(run_keys: pa.Array) -> tuple[pa.Array, Ints]:
    """Return the distinct keys, and each run's position among them."""
    if narrow := _narrow_range(run_keys, 1):
        low, span = narrow
        places = to_numpy(run_keys) - low
        table = np.zeros(span, np.int32)
        table[places] = 1
        used = np.flatnonzero(table)
        table[used] = np.arange(len(used), dtype=np.int32)
        return to_arrow(used + low), table[places]
    if pa.types.is_signed_integer(run_keys.type):
        values = to_numpy(run_keys)
        # A parallel scan returns long sorted stretches, which a merge sort orders faster than a hash table fills.
        if np.count_nonzero(values[1:] < values[:-1]) <= len(values) // 50:
            keys = allocate(len(values), np.int64)
            owners = allocate(len(values), np.int32)
            count = _number_sorted(values, np.argsort(values, kind="stable"), keys, owners)
            return to_arrow(keys[:count]), owners
    encoded = run_keys.dictionary_encode()
    return encoded.dictionary, np.array(to_numpy(encoded.indices, np.int32))


@compiled
def _number_sorted(values: Ints, order: Ints, keys: Ints, owners: Ints) -> int:
    """Fill `keys` with the distinct values and `owners` with each value's place there, given their sorting `order`."""
    count = 0
    for run in order:
        if count == 0 or keys[count - 1] != values[run]:
            keys[count] = values[run]
            count += 1
        owners[run] = count - 1
    return count


@compiled
def _place_runs(bounds: Ints, owners: Ints, starts: Ints, ends: Ints) -> int:
    """Set each basket's `starts` and `ends`, and return the room needed after the last line.

    Run r is the lines `bounds[r]:bounds[r + 1]` of basket `owners[r]`. A basket of several runs gets an empty place there.
    """
    for basket in range(len(ends)):
        ends[basket] = 0
    for run in range(len(owners)):
        owner = np.uint32(owners[run])
        starts[owner] = -1 if ends[owner] else bounds[run]
        ends[owner] += bounds[run + 1] - bounds[run]
    free = bounds[-1]
    for basket in range(len(ends)):
        if starts[basket] < 0:
            starts[basket] = free
            free += ends[basket]
            ends[basket] = starts[basket]
        else:
            ends[basket] += starts[basket]
    return int(free - bounds[-1])


@compiled
def _gather_runs(codes: Ints, bounds: Ints, owners: Ints, starts: Ints, ends: Ints) -> None:
    """Copy the runs of each basket that `_place_runs` put after the last line to its place, advancing its `ends`."""
    for run in range(len(owners)):
        basket = np.uint32(owners[run])
        if starts[basket] >= bounds[-1]:
            for at in range(np.uint64(bounds[run]), np.uint64(bounds[run + 1])):
                codes[np.uint64(ends[basket])] = codes[at]
                ends[basket] += 1


def hashes(keys: pa.Array) -> Ints:
    """Return 32 well-mixed bits for each key. An integer gets the same as its digits do as text."""
    values = np.zeros(len(keys), np.uint64)
    if pa.types.is_integer(keys.type):
        values = to_numpy(keys.cast(pa.int64(), safe=False)).view(np.uint64)
    elif len(keys):
        text = keys.cast(pa.large_string())
        _, offsets, characters = text.buffers()
        _hash_texts(
            np.frombuffer(offsets, np.int64)[text.offset :], np.frombuffer(characters, np.uint8), values
        )
    # These are the rounds of SplitMix64.
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values = (values ^ values >> np.uint64(shift)) * np.uint64(multiplier)
    return values >> np.uint64(32)


@compiled
def _hash_texts(offsets: Ints, characters: Ints, out: Ints) -> None:
    for row in range(len(out)):
        value = np.uint64(0)
        for character in characters[offsets[row] : offsets[row + 1]]:
            if 48 <= character <= 57:
                value = value * np.uint64(10) + np.uint64(character - 48)
            else:
                value = value * np.uint64(131) + np.uint64(character)
        out[row] = value
