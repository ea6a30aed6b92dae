"""What a processor does in one instruction or none, and Numba does not offer."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

COPIED = 16  # bytes
unsigned = np.uintp
"""An index made so needs no test for counting from the end, which would be much of a small loop's work."""


def _address(context: Any, builder: Any, kind: Any, array: Any, element: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [element])


@intrinsic
def prefetch(_: Any, table: Any, element: Any) -> Any:
    """Start to bring an element of a contiguous array into the cache, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, table, *arguments)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        reading, keep, data = map(cgutils.int32_t, (0, 3, 1))
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), reading, keep, data])

    return types.void(table, types.int64), generate


@intrinsic
def either(_: Any, condition: Any, first: Any, second: Any) -> Any:
    """`first if condition else second`, where a processor cannot guess the condition and so must not branch on it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), generate


@intrinsic
def add_four(_: Any, sums: Any, place: Any, table: Any, element: Any) -> Any:
    """`sums[place : place + 4] += table[element : element + 4]`, for contiguous arrays of signed integers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target, source = (
            builder.bitcast(
                _address(context, builder, kind, *where), ir.VectorType(ir.IntType(kind.dtype.bitwidth), 4).as_pointer()
            )
            for kind, where in ((sums, arguments[:2]), (table, arguments[2:]))
        )
        before = builder.load(target, align=1)
        builder.store(builder.add(before, builder.sext(builder.load(source, align=1), before.type)), target, align=1)

    return types.void(sums, types.int64, table, types.int64), generate


@intrinsic
def copy_block(_: Any, target: Any, place: Any, source: Any, element: Any) -> Any:
    """`target[place : place + COPIED] = source[element : element + COPIED]`, for contiguous arrays of bytes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        to, start = (
            _address(context, builder, target, *arguments[:2]),
            _address(context, builder, source, *arguments[2:]),
        )
        cgutils.raw_memcpy(builder, to, start, cgutils.intp_t(COPIED), 1)

    return types.void(target, types.int64, source, types.int64), generate
