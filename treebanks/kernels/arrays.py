"""NumPy's `empty` and `zeros` for kernels. numba compiles its own anew for each shape and type."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _allocation(shape: Any, dtype: Any, cleared: bool) -> Any:
    from numba.np.arrayobj import _empty_nd_impl

    sizes = shape if isinstance(shape, types.BaseTuple) else [shape]
    kind = types.Array(dtype.dtype, len(sizes), "C")

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = cgutils.unpack_tuple(builder, args[0]) if sizes is shape else args[:1]
        pairs = zip(values, sizes, strict=True)
        lengths = [context.cast(builder, *pair, types.intp) for pair in pairs]
        array = _empty_nd_impl(context, builder, kind, lengths)
        if cleared:
            cgutils.memset(builder, array.data, builder.mul(array.itemsize, array.nitems), 0)
        return array._getvalue()

    return kind(shape, dtype), emit


@intrinsic
def empty(_: Any, shape: Any, dtype: Any) -> Any:
    return _allocation(shape, dtype, cleared=False)


@intrinsic
def zeros(_: Any, shape: Any, dtype: Any) -> Any:
    return _allocation(shape, dtype, cleared=True)
