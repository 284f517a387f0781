"""Machine instructions that numba lacks, and hashes."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from bornagain.runtime.jit import i64, inner, instruction


@instruction(lambda word: i64((int(word) % 2**64).bit_count()))
def popcount(_context: Any, word: Any) -> Any:
    """The number of set bits of a 64-bit integer."""
    return types.int64(word), lambda _c, builder, _s, arguments: builder.ctpop(arguments[0])


@instruction(lambda word: i64(int(word).bit_length()))
def bit_length(_context: Any, _word: Any) -> Any:
    """Of an integer that is not negative."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        zeros = builder.ctlz(arguments[0], cgutils.false_bit)
        return builder.sub(zeros.type(64), zeros)

    return types.int64(types.int64), generate


@instruction(lambda condition, chosen, other: chosen if condition else other)
def select(_context: Any, _condition: Any, _chosen: Any, _other: Any) -> Any:
    """`chosen if condition else other` without a branch, where the CPU would often guess wrong."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        value = builder.select(*arguments)
        value.set_metadata("unpredictable", builder.module.add_metadata([]))
        return value

    return types.int64(types.boolean, types.int64, types.int64), generate


@instruction(lambda _array, _index: None)
def prefetch(_context: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]`, so that several cache misses overlap."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, is_data = word(0), word(3), word(1)
        builder.call(function, [address, for_reading, keep_close, is_data])

    return types.void(array, types.int64), generate


@inner
def scramble(value: int) -> int:
    """A 64-bit hash, in wrapping arithmetic: two rounds of xor-shift and multiply."""
    value = (value ^ ((value >> 32) & 0xFFFFFFFF)) * 0x2545F4914F6CDD1D
    value = (value ^ ((value >> 29) & 0x7FFFFFFFF)) * 0x5851F42D4C957F2D
    return value ^ ((value >> 32) & 0xFFFFFFFF)


@inner
def hash_node(cut: int, low: int, high: int) -> int:
    mixed = low * 0x2545F4914F6CDD1D + high * 0x5851F42D4C957F2D + cut * 0x3C6EF372FE94F82B
    return (mixed >> 32) & 0xFFFFFFFF
