"""Sixteen 32-bit numbers as one value in a kernel. LLVM maps it to whatever vectors the processor has."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, register_model

LANES = 16
_FAST = ("fast",)

Typed = tuple[Any, Callable]


class _Lanes(types.Type):
    def __init__(self, number: Any) -> None:
        self.is_float = number == types.float32
        super().__init__(f"Lanes({number})")


def _vector(lanes: _Lanes) -> ir.VectorType:
    return ir.VectorType(ir.FloatType() if lanes.is_float else ir.IntType(32), LANES)


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, _vector(lanes))


def _row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """A pointer to row `arguments[1]` of `arguments[0]`, a contiguous (row, lane) array."""
    array = signature.args[0]
    data = context.make_array(array)(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _vector(_Lanes(array.dtype)).as_pointer()), [arguments[1]])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Typed:
    lanes = _Lanes(array.dtype)
    return lanes(array, types.intp), lambda *at: at[1].load(_row(*at), align=4, typ=_vector(lanes))


@intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Typed:
    def generate(*at: Any) -> None:
        at[1].store(at[3][2], _row(*at), align=4)

    return types.void(array, types.intp, value), generate


@intrinsic
def add(_: Any, first: Any, second: Any) -> Typed:
    return first(first, second), lambda _, builder, __, pair: (builder.fadd if first.is_float else builder.add)(*pair)


@intrinsic
def negate(_: Any, whole: Any) -> Typed:
    return whole(whole), lambda _, builder, __, values: builder.sub(ir.Constant(_vector(whole), None), *values)


@intrinsic
def multiply_add(_: Any, first: Any, second: Any, third: Any) -> Typed:
    def generate(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.fadd(builder.fmul(*values[:2], flags=_FAST), values[2], flags=_FAST)

    return first(first, second, third), generate


@intrinsic
def total(_: Any, floats: Any) -> Typed:
    def generate(_: Any, builder: Any, __: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _vector(floats)])
        reduce = get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{LANES}f32")
        return builder.call(reduce, [ir.Constant(ir.FloatType(), 0), *values], fastmath=_FAST)

    return types.float32(floats), generate


@njit(cache=True)
def aligned(rows: int) -> np.ndarray:
    """Whole zeros as (row, lane), with each row on one cache line."""
    spare = np.zeros((rows + 1) * LANES, np.int32)
    skip = np.int64(-np.int64(spare.ctypes.data) % (4 * LANES)) // 4
    return spare[skip : skip + rows * LANES].reshape(rows, LANES)
