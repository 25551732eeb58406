"""What Numba lacks: reading at an address, calling one, and a dot product in a fixed order."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .elementary import inlined

BYTES, LANES = 8, 16
FLOATS, INTEGERS = types.CPointer(types.float64), types.CPointer(types.int64)


def _pointer_to(element: Any) -> Any:
    @intrinsic  # type: ignore[untyped-decorator]
    def at(_: Any, address: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

        return types.CPointer(element)(types.int64), emit

    return at


floats_at, integers_at = _pointer_to(types.float64), _pointer_to(types.int64)


@intrinsic  # type: ignore[untyped-decorator]
def call(_: Any, function: Any, memory: Any, arguments: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(64), [ir.IntType(64)] * 2)
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), values[1:])

    return types.int64(types.int64, types.int64, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def dot(_: Any, a: Any, b: Any, n: Any) -> Any:
    """The dot product of `n` numbers at two pointers, in `LANES` running sums."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        *pointers, count = arguments
        number, lanes = ir.DoubleType(), count.type(LANES)
        many = ir.VectorType(number, LANES)
        sums = cgutils.alloca_once_value(builder, many([0.0] * LANES))
        total = cgutils.alloca_once_value(builder, number(0.0))

        def add_products(into: Any, kind: Any, at: Any) -> None:
            starts = (builder.bitcast(builder.gep(p, [at]), kind.as_pointer()) for p in pointers)
            product = builder.fmul(*(builder.load(p, align=8, typ=kind) for p in starts))
            builder.store(builder.fadd(builder.load(into), product), into)

        whole = builder.sub(count, builder.urem(count, lanes))
        with cgutils.for_range_slice(builder, count.type(0), whole, lanes) as (at, _):
            add_products(sums, many, at)
        with cgutils.for_range_slice(builder, whole, count, count.type(1)) as (at, _):
            add_products(total, number, at)
        parts = [builder.extract_element(builder.load(sums), count.type(k)) for k in range(LANES)]
        while len(parts) > 1:
            parts = [builder.fadd(x, y) for x, y in zip(parts[::2], parts[1::2], strict=True)]
        return builder.fadd(parts[0], builder.load(total))

    return types.float64(FLOATS, FLOATS, types.int64), emit


@inlined  # type: ignore[untyped-decorator]
def inner(a: Any, b: Any) -> float:
    """`dot` of two contiguous vectors."""
    return float(dot(floats_at(a.ctypes.data), floats_at(b.ctypes.data), len(a)))
