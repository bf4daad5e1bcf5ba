"""Eight float32 lanes as one value inside a kernel.

LLVM's own vectoriser pays off only on long loops, and ours are 8 to 64 numbers long. These
operations compile to whatever vector instructions the CPU has. Lanes add, subtract and multiply
with the usual operators. An `offset` counts numbers from the start of a C-contiguous float32
array of any shape, and is not checked.
"""

import operator
import platform
from collections.abc import Callable
from functools import wraps
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    register_jitable,
    register_model,
    type_callable,
)

LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT, _VOID = ir.IntType(32), ir.VoidType()
_FLAGS = ("contract", "nsz")


@register_jitable
def padded(width: int) -> int:
    """The smallest whole number of lanes that holds `width` numbers."""
    return -(-width // LANES) * LANES


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _Lanes()


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _is_floats(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float32 and array.layout == "C"


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), _VECTOR.as_pointer())


def _shuffle(builder: Any, value: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.Constant(ir.VectorType(_INT, len(order)), order))


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    function_type = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), args)


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """The eight numbers that start at `offset`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return (_lanes(array, types.intp), emit) if _is_floats(array) else None


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    """Overwrite the eight numbers that start at `offset`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args), align=4)
        return context.get_dummy_value()

    return (types.void(array, types.intp, _lanes), emit) if _is_floats(array) else None


@intrinsic
def prefetch_line(_: Any, array: Any, offset: Any) -> Any:
    """Start to fetch, for writing, the cache line that holds `offset`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        for_writing, keep_close, is_data = _INT(1), _INT(3), _INT(1)
        _call(builder, "llvm.prefetch.p0", _VOID, address, for_writing, keep_close, is_data)
        return context.get_dummy_value()

    return (types.void(array, types.intp), emit) if _is_floats(array) else None


def _operation(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """For a function that builds LLVM's code from values. A kernel calls it without `builder`."""

    def define(build: Callable[..., Any]) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return build(builder, *args)

        return intrinsic(wraps(build)(lambda *_: (signature, emit)))

    return define


@_operation(_lanes(types.float32))
def splat(builder: Any, number: Any) -> Any:
    """One number in every lane."""
    first = builder.insert_element(ir.Constant(_VECTOR, ir.Undefined), number, _INT(0))
    return _shuffle(builder, first, [0] * LANES)


@_operation(types.float32(_lanes))
def total(builder: Any, value: Any) -> Any:
    """The sum of the lanes, by halves: a fixed order, so the same on every CPU."""
    half = LANES // 2
    while half:
        low, high = list(range(half)), list(range(half, 2 * half))
        value = builder.fadd(_shuffle(builder, value, low), _shuffle(builder, value, high))
        half //= 2
    return builder.extract_element(value, _INT(0))


@_operation(_lanes(_lanes, _lanes))
def minimum(builder: Any, left: Any, right: Any) -> Any:
    """The smaller number in each lane."""
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


@_operation(_lanes(_lanes, _lanes))
def over_root(builder: Any, top: Any, bottom: Any) -> Any:
    """top / sqrt(bottom), lane by lane."""
    return builder.fdiv(top, _call(builder, f"llvm.sqrt.v{LANES}f32", _VECTOR, bottom))


@_operation(types.int64(_lanes, _lanes))
def exceeding(builder: Any, left: Any, right: Any) -> Any:
    """An integer whose bit i is set if lane i of `left` is the larger."""
    larger = builder.fcmp_ordered(">", left, right)
    return builder.zext(builder.bitcast(larger, ir.IntType(LANES)), ir.IntType(64))


@_operation(types.int64(types.int64))
def lowest_bit(builder: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set; one must be."""
    return builder.cttz(bits, cgutils.true_bit)


def _define(operation: Callable[[Any, Any], Any], in_place: Any, instruction: str) -> None:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args, flags=_FLAGS)

    def result(left: Any, right: Any) -> Any:
        return _lanes if left == right == _lanes else None

    for each in (operation, in_place):
        type_callable(each)(lambda _: result)
        lower_builtin(each, _lanes, _lanes)(emit)


_define(operator.add, operator.iadd, "fadd")
_define(operator.sub, operator.isub, "fsub")
_define(operator.mul, operator.imul, "fmul")

FLUSH_DENORMALS = 0x9FC0  # x86's default mode, with tiny numbers read and written as zero


@_operation(types.int32(types.int32))
def swap_float_mode(builder: Any, mode: Any) -> Any:
    """Set this thread's floating-point mode and return the old one, which the caller restores.

    Denormal numbers are very slow on x86. Elsewhere this does nothing.
    """
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return mode
    old, new = cgutils.alloca_once(builder, _INT), cgutils.alloca_once_value(builder, mode)
    for name, slot in (("stmxcsr", old), ("ldmxcsr", new)):
        _call(builder, f"llvm.x86.sse.{name}", _VOID, builder.bitcast(slot, cgutils.voidptr_t))
    return builder.load(old)
