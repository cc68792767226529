"""Sixteen 32-bit integers as one value in a kernel. LLVM maps it to whatever vectors the processor has."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 16
_VECTOR = ir.VectorType(ir.IntType(32), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: _Lanes) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES = _Lanes()
Typed = tuple[Any, Callable]


def _row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """A pointer to row `arguments[1]` of `arguments[0]`, a contiguous (row, lane) array."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Typed:
    return _LANES(array, types.intp), lambda *at: at[1].load(_row(*at), align=4, typ=_VECTOR)


@intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Typed:
    def generate(*at: Any) -> None:
        at[1].store(at[3][2], _row(*at), align=4)

    return types.void(array, types.intp, value), generate


@intrinsic
def add(_: Any, first: Any, second: Any) -> Typed:
    return _LANES(first, second), lambda _, builder, __, values: builder.add(*values)


@intrinsic
def negate(_: Any, value: Any) -> Typed:
    return _LANES(value), lambda _, builder, __, values: builder.sub(ir.Constant(_VECTOR, None), *values)
