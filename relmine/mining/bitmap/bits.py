"""The kernels need these instructions, which Numba lacks. LLVM picks each processor's best form of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

BLOCK = 8
"""A bitmap is whole blocks of this many words, unless it is under half a block."""
LANES = 16
"""So many single-precision floats are added at once."""
_BLOCK_TYPE = ir.VectorType(ir.IntType(64), BLOCK)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [index])


@contextmanager
def _blocks(context: Any, builder: Any, signature: Any, values: Any) -> Iterator[list[Any]]:
    """Emit a loop over the blocks of several runs of words, and yield a pointer to each run's current block.

    `values` holds an array and a start for each run, and then the runs' length in words.
    """
    starts = [
        _address(context, builder, signature.args[n], *values[n : n + 2])
        for n in range(0, len(values) - 1, 2)
    ]
    index = values[-1].type
    with cgutils.for_range_slice(builder, index(0), values[-1], index(BLOCK)) as (word, _):
        yield [builder.bitcast(builder.gep(start, [word]), _BLOCK_TYPE.as_pointer()) for start in starts]


def _call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


@intrinsic  # type: ignore[untyped-decorator]
def popcount(_context: Any, _word: Any) -> Any:
    return types.int64(types.uint64), lambda _c, builder, _s, words: builder.ctpop(words[0])


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(_context: Any, _word: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, words: Any) -> Any:
        return builder.cttz(words[0], context.get_constant(types.boolean, True))

    return types.int64(types.uint64), generate


@intrinsic  # type: ignore[untyped-decorator]
def common_bits(_context: Any, first: Any, _at: Any, second: Any, _second_at: Any, _words: Any) -> Any:
    """Count the bits that two runs of whole blocks share. A plain loop would spend most of its time on its remainder."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        total = cgutils.alloca_once_value(builder, ir.Constant(_BLOCK_TYPE, None))
        with _blocks(context, builder, signature, values) as pointers:
            both = builder.and_(*(builder.load(pointer, align=8) for pointer in pointers))
            counts = _call(builder, f"llvm.ctpop.v{BLOCK}i64", _BLOCK_TYPE, both)
            builder.store(builder.add(builder.load(total), counts), total)
        return _call(builder, f"llvm.vector.reduce.add.v{BLOCK}i64", ir.IntType(64), builder.load(total))

    return types.int64(first, types.uint64, second, types.uint64, types.uint64), generate


@intrinsic  # type: ignore[untyped-decorator]
def intersect(
    _context: Any, out: Any, _at: Any, first: Any, _first_at: Any, second: Any, _second_at: Any, _words: Any
) -> Any:
    """Write to `out` the bits that two runs of whole blocks share. Each run is given as an array and a start."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with _blocks(context, builder, signature, values) as (target, *pointers):
            both = builder.and_(*(builder.load(pointer, align=8) for pointer in pointers))
            builder.store(both, target, align=8)
        return context.get_dummy_value()

    return types.none(out, types.uint64, first, types.uint64, second, types.uint64, types.uint64), generate


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_context: Any, array: Any, _index: Any) -> Any:
    """Ask the processor to load an array's element ahead of its use. An index out of range does no harm."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature.args[0], *values), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *map(ir.IntType(32), (0, 3, 1)))
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def accumulate(_context: Any, singles: Any, _length: Any) -> Any:
    """Replace the first floats by their running totals, a block of LANES at a time. The last block is done whole.

    A window over the values is doubled until it is a block wide. Each total is then that a block earlier plus its window.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block_type = ir.VectorType(ir.FloatType(), LANES)
        shifts = [1 << power for power in range(LANES.bit_length() - 1)]
        totals, *earlier = (
            cgutils.alloca_once_value(builder, ir.Constant(block_type, None)) for _ in range(len(shifts) + 1)
        )
        index = values[1].type
        with cgutils.for_range_slice(builder, index(0), values[1], index(LANES)) as (start, _):
            address = _address(context, builder, signature.args[0], values[0], start)
            pointer = builder.bitcast(address, block_type.as_pointer())
            windows = builder.load(pointer, align=4)
            for shift, before in zip(shifts, earlier, strict=True):
                lanes = ir.Constant(
                    ir.VectorType(ir.IntType(32), LANES), list(range(LANES - shift, 2 * LANES - shift))
                )
                shifted = builder.shuffle_vector(builder.load(before), windows, lanes)
                builder.store(windows, before)
                windows = builder.fadd(windows, shifted)
            builder.store(builder.fadd(builder.load(totals), windows), totals)
            builder.store(builder.load(totals), pointer, align=4)
        return context.get_dummy_value()

    return types.none(singles, types.int64), generate
