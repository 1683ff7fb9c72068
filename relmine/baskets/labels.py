"""The nodes of a lattice become Arrow lists of names and of keys, with no Python object made for a row."""

import numpy as np
import pyarrow as pa

from relmine.arrays import Ints, allocate, distinct, offsets_of, to_arrow, to_numpy
from relmine.baskets.items import Items
from relmine.mining.jit import Loop
from relmine.mining.lattice import PAD, Lattice
from relmine.mining.threads import even_ranges, in_parallel


class Labels:
    """Within a list, attributes come first and products follow by name. Each name is stored once."""

    def __init__(self, items: Items, lattice: Lattice, is_partial: bool = False) -> None:
        """A partial lattice can have items in its longer nodes that it lacks as single ones."""
        used = distinct(lattice.item[1:]) if is_partial else lattice.item[lattice.level(1)]
        used = used[np.argsort(items.place[used])]
        self._names = items.label_array(used)
        self._first_product = int(np.count_nonzero(~items.is_product[used]))
        self._keys = items.key_array(used[self._first_product :])
        name_of = np.zeros(lattice.item_count, np.int16 if len(used) < 2**15 else np.int32)
        name_of[used] = np.arange(len(used))
        size = sum(length * lattice.width(length) for length in range(1, lattice.depth + 1))
        self._values = allocate(size, name_of.dtype)
        self._offsets = allocate(len(lattice) + 1, np.int32 if size < 2**31 else np.int64)
        self._offsets[:2] = 0
        for length in range(1, lattice.depth + 1):
            self._spell_level(lattice, length, name_of)

    def every_itemset(self) -> pa.Array:
        return self._lists(self._offsets[1:], self._values)

    def of(self, nodes: Ints) -> pa.Array:
        return self._slices(self._offsets.take(nodes), self._offsets.take(nodes + 1))

    def split(self, nodes: Ints) -> tuple[pa.Array, pa.Array]:
        """Return the lists of the nodes' attributes, and those of their products."""
        starts = self._offsets.take(nodes)
        stops = self._offsets.take(nodes + 1)
        cuts = starts.copy()
        while self._first_product:
            is_attribute = (cuts < stops) & (self._values.take(cuts, mode="clip") < self._first_product)
            if not is_attribute.any():
                break
            cuts += is_attribute
        return self._slices(starts, cuts), self._slices(cuts, stops)

    def keys(self, names: pa.Array) -> pa.Array:
        """Return the keys that go with lists of names from here."""
        return _keys_beside(names, self._keys, self._first_product)

    def _spell_level(self, lattice: Lattice, length: int, name_of: Ints) -> None:
        level = lattice.level(length)
        steps = lattice.width(length) * length
        spell = _spell.sized(3 * steps)
        base = int(self._offsets[level.start]) - level.start * length
        in_parallel(
            lambda piece: spell(
                lattice.parent, lattice.item, name_of, self._offsets, self._values, length, base, *piece
            ),
            even_ranges(level.start, level.stop, steps),
        )

    def _slices(self, starts: Ints, stops: Ints) -> pa.Array:
        offsets = offsets_of(stops - starts).astype(np.int32)
        values = allocate(offsets[-1], self._values.dtype)
        if len(values):
            _copy_slices.sized(2 * len(values))(self._values, starts, offsets, values)
        return self._lists(offsets, values)

    def _lists(self, offsets: Ints, values: Ints) -> pa.Array:
        names = pa.DictionaryArray.from_arrays(to_arrow(values), self._names, safe=False)
        list_type = pa.list_ if offsets.dtype == np.int32 else pa.large_list
        return pa.Array.from_buffers(
            list_type(names.type), len(offsets) - 1, [None, pa.py_buffer(offsets)], children=[names]
        )


def lists_of(items: Items, rows: Ints) -> tuple[pa.Array, pa.Array]:
    """Return the names of padded rows of items, and their keys."""
    places = np.sort(np.append(items.place, np.int32(PAD))[rows], axis=1)
    names = pa.DictionaryArray.from_arrays(to_arrow(places[places != PAD]), items.label_array(items.in_order))
    lists = pa.ListArray.from_arrays(
        to_arrow(offsets_of((places != PAD).sum(axis=1)).astype(np.int32)), names
    )
    return lists, _keys_beside(
        lists, items.key_array(items.products), len(items.in_order) - len(items.products)
    )


def _keys_beside(names: pa.Array, keys: pa.Array, first_product: int) -> pa.Array:
    """Return lists of keys that share their memory with the lists of names, unless some names are of attributes."""
    places = names.values.indices
    if first_product:
        # Parquet and pandas take no null in a dictionary, so an attribute's place in it is null instead.
        shifted = to_numpy(places, f"i{places.type.byte_width}") - first_product
        places = to_arrow(np.maximum(shifted, 0), shifted >= 0)
    values = (
        pa.DictionaryArray.from_arrays(places, keys, safe=False)
        if len(keys) > keys.null_count
        else pa.nulls(len(places), keys.type)
    )
    return type(names).from_arrays(names.offsets, values)


@Loop
def _spell(
    parent: Ints,
    item: Ints,
    name_of: Ints,
    offsets: Ints,
    values: Ints,
    length: int,
    base: int,
    start: int,
    stop: int,
) -> None:
    """A node's list is its parent's with one more name put in its place, without a branch."""
    for node in range(start, stop):
        source = np.uint64(offsets[parent[node]])
        target = np.uint64(base + node * length)
        carried = name_of[item[node]]
        for position in range(np.uint64(length - 1)):
            name = values[source + np.uint64(position)]
            values[target + np.uint64(position)] = min(name, carried)
            carried = max(name, carried)
        values[target + np.uint64(length - 1)] = carried
        offsets[node + 1] = base + (node + 1) * length


@Loop
def _copy_slices(source: Ints, starts: Ints, offsets: Ints, target: Ints) -> None:
    for row in range(len(starts)):
        shift = starts[row] - offsets[row]
        for at in range(offsets[row], offsets[row + 1]):
            target[np.uint32(at)] = source[np.uint64(at + shift)]
