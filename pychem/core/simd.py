"""Explicit vectors for compiled loops: 64 bytes, so 8 float64 or 16 float32 lanes.

They are generic LLVM vectors, which compile for AVX-512, AVX2 and Arm alike. ``+ - * /`` work on them,
with a number on either side too, and round exactly as scalars do. Nothing checks bounds.
"""

import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

BYTES = 64
LANES = BYTES // 8
PANEL = 32


def aligned(*shape: int, fill: float | None = None, dtype: type = np.float64) -> np.ndarray:
    """An array that starts on a vector boundary."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + BYTES, np.uint8)
    offset = -raw.ctypes.data % BYTES
    array: np.ndarray = raw[offset : offset + size].view(dtype).reshape(shape)
    if fill is not None:
        array.fill(fill)
    return array


def padded(count: int, multiple: int = LANES) -> int:
    return -(-count // multiple) * multiple


class Vector(types.Type):
    def __init__(self, dtype: Any, count: int | None = None) -> None:
        self.dtype, self.count = dtype, count or BYTES * 8 // dtype.bitwidth
        super().__init__(f"Vector({dtype} x {self.count})")


@register_model(Vector)
class VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.count))


def _spread(builder: Any, scalar: Any, count: int) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, count), ir.Undefined)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(ir.IntType(32), count), None))


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, vector: Vector) -> Any:
    if isinstance(kind, Vector):
        return value if kind.dtype == vector.dtype else builder.sitofp(value, context.get_value_type(vector))
    return _spread(builder, context.cast(builder, value, kind, vector.dtype), vector.count)


def _llvm(builder: Any, name: str, result: Any, *args: Any, flags: tuple[str, ...] = ()) -> Any:
    vector = args[-1].type
    suffix = f"v{vector.count}{vector.element.intrinsic_name}"
    signature = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, args, fastmath=flags)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, vector: Vector) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), context.get_value_type(vector).as_pointer())


def _loader(count: int | None = None) -> Any:
    def typer(typing: Any, array: Any, index: Any) -> Any:
        vector = Vector(array.dtype, count)

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.load(_address(context, builder, array, args[0], args[1], vector), align=4)

        return vector(array, types.intp), emit

    return intrinsic(typer)


#: (array, index): the vector that starts at a flat index of a C-ordered array.
load = _loader()
#: PANEL lanes, in as many registers as that takes.
load_panel = _loader(PANEL)


@intrinsic
def as_double(typing: Any, vector: Any) -> Any:
    wide = Vector(types.float64, vector.count)
    return wide(vector), lambda context, builder, _, args: builder.fpext(args[0], context.get_value_type(wide))


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, args[0], args[1], value), align=4)

    return (types.void(array, types.intp, value), emit) if value.dtype == array.dtype else None


@intrinsic
def add_distance_terms(typing: Any, total: Any, vector: Any, value: Any) -> Any:
    """For floats, total + (vector - value)^2. For integers, which are exact, the cross term total + vector x value.

    An int32 holds two int16, and the products of both are added.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        others = _spread(builder, args[2], vector.count)
        if vector.dtype != types.int32:
            gap = builder.fsub(args[1], others)
            return _llvm(builder, "fmuladd", gap.type, gap, gap, args[0])
        # Written in the form that LLVM turns into one instruction where there is one.
        halves, wide = (ir.VectorType(ir.IntType(bits), 2 * vector.count) for bits in (16, 32))
        products = builder.mul(*(builder.sext(builder.bitcast(each, halves), wide) for each in (args[1], others)))
        lanes = (ir.Constant(args[0].type, list(range(first, wide.count, 2))) for first in (0, 1))
        even, odd = (builder.shuffle_vector(products, products, mask) for mask in lanes)
        return builder.add(args[0], builder.add(even, odd))

    return vector(vector, vector, vector.dtype), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Ask for a vector that will be loaded soon. It may lie past the array's end."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(
            _address(context, builder, array, args[0], args[1], Vector(array.dtype)), cgutils.voidptr_t
        )
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])

    return types.void(array, types.intp), emit


@intrinsic
def transpose(typing: Any, source: Any, source_index: Any, target: Any, target_index: Any) -> Any:
    """Copy a tile of PANEL by PANEL, turned about its diagonal."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = Vector(source.dtype)
        size, half = vector.count, vector.count // 2
        zips = [[first + k // 2 + k % 2 * size for k in range(size)] for first in (0, half)]
        masks = [ir.Constant(ir.VectorType(ir.IntType(32), size), order) for order in zips]

        def row(kind: Any, array: Any, index: Any, offset: int) -> Any:
            return _address(context, builder, kind, array, builder.add(index, index.type(offset)), vector)

        for top, left in itertools.product(range(0, PANEL, size), repeat=2):  # Squares that fit in registers.
            rows = [builder.load(row(source, args[0], args[1], (top + k) * PANEL + left), align=4) for k in range(size)]
            for _ in range(size.bit_length() - 1):  # Each perfect shuffle moves one bit from the row to the column.
                rows = [builder.shuffle_vector(rows[k], rows[k + half], mask) for k in range(half) for mask in masks]
            for k, turned in enumerate(rows):
                builder.store(turned, row(target, args[2], args[3], (left + k) * PANEL + top), align=4)

    return types.void(source, types.intp, target, types.intp), emit


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    """A float in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _spread(builder, args[0], Vector(value).count)

    return Vector(value)(value), emit


@intrinsic
def head(typing: Any, vector: Any, count: Any, fill: Any) -> Any:
    """The first ``count`` lanes, and ``fill`` in any others."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = ir.Constant(ir.VectorType(args[1].type, vector.count), list(range(vector.count)))
        kept = builder.icmp_signed("<", lanes, _spread(builder, args[1], vector.count))
        return builder.select(kept, args[0], _as_vector(context, builder, args[2], fill, vector))

    return vector(vector, types.intp, fill), emit


def _comparison(relation: str) -> Any:
    def typer(typing: Any, vector: Any, limit: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            passed = builder.fcmp_ordered(relation, args[0], _as_vector(context, builder, args[1], limit, vector))
            return builder.zext(builder.bitcast(passed, ir.IntType(vector.count)), ir.IntType(64))

        return types.int64(vector, limit), emit

    return intrinsic(typer)


#: (vector, limit): an integer whose bit k says whether lane k is at most the limit.
at_most = _comparison("<=")
below = _comparison("<")


@intrinsic
def any_below(typing: Any, vector: Any, limit: Any) -> Any:
    """Whether `below` would set any bit, but sooner. No lane may be NaN."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        low, count = args[0], vector.count
        while count > LANES:
            count //= 2
            halves = (ir.Constant(ir.VectorType(cgutils.int32_t, count), list(range(k, k + count))) for k in (0, count))
            low = _lesser(builder, *(builder.shuffle_vector(low, low, half) for half in halves))
        passed = builder.fcmp_ordered("<", low, _spread(builder, args[1], count))
        return cgutils.is_true(builder, builder.bitcast(passed, ir.IntType(count)))

    return types.boolean(vector, vector.dtype), emit


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@intrinsic
def holds(typing: Any, vector: Any, value: Any) -> Any:
    """Whether any lane equals an integer."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        equal = builder.icmp_signed("==", args[0], _spread(builder, args[1], vector.count))
        return cgutils.is_true(builder, builder.bitcast(equal, ir.IntType(vector.count)))

    return types.boolean(vector, vector.dtype), emit


@intrinsic
def shift(typing: Any, vector: Any, first: Any) -> Any:
    """The lanes moved up by one to make room for ``first``, and the lane that this pushes out."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = ir.Constant(ir.VectorType(cgutils.int32_t, vector.count), [vector.count, *range(vector.count - 1)])
        moved = builder.shuffle_vector(args[0], _spread(builder, args[1], vector.count), lanes)
        last = builder.extract_element(args[0], cgutils.int32_t(vector.count - 1))
        return context.make_tuple(builder, signature.return_type, [moved, last])

    return types.Tuple([vector, vector.dtype])(vector, vector.dtype), emit


@intrinsic
def where_above(typing: Any, vector: Any, limit: Any, chosen: Any, otherwise: Any) -> Any:
    """The lanes of ``chosen`` where the vector is above the limit, and ``otherwise`` in the rest."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        above = builder.fcmp_ordered(">", args[0], _as_vector(context, builder, args[1], limit, vector))
        return builder.select(above, args[2], _as_vector(context, builder, args[3], otherwise, chosen))

    return chosen(vector, limit, chosen, otherwise), emit


@intrinsic
def first_bit(typing: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return types.int64(types.int64), emit


def _lanewise(operation: Callable[..., Any]) -> Any:
    """A compiled function of vectors, where all but the first may be numbers instead."""

    def typer(typing: Any, vector: Any, *others: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            rest = zip(cgutils.unpack_tuple(builder, args[1]), others, strict=True)
            return operation(builder, args[0], *(_as_vector(context, builder, *each, vector) for each in rest))

        return vector(vector, types.StarArgTuple.from_types(others)), emit

    return intrinsic(typer)


sqrt = _lanewise(lambda builder, a: _llvm(builder, "sqrt", a.type, a))
minimum = _lanewise(_lesser)
maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
#: (vector, number): that number in a vector of the same kind.
like = _lanewise(lambda builder, a, b: b)
#: a * b + c, fused where the processor can, so that the last bit may differ between processors.
multiply_add = _lanewise(lambda builder, a, b, c: _llvm(builder, "fmuladd", a.type, a, b, c))


def _reduction(name: str, *start: float) -> Any:
    def typer(typing: Any, vector: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            lane, flags = args[0].type.element, ("reassoc", "nnan", "nsz")
            return _llvm(builder, f"vector.reduce.{name}", lane, *map(lane, start), args[0], flags=flags)

        return vector.dtype(vector), emit

    return intrinsic(typer)


least = _reduction("fmin")
greatest = _reduction("fmax")
total = _reduction("fadd", 0.0)


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    @type_callable(function)
    def result_type(context: Any) -> Any:
        return lambda a, b: next((kind for kind in (a, b) if isinstance(kind, Vector)), None)

    @lower_builtin(function, Vector, Vector)
    @lower_builtin(function, Vector, types.Number)
    @lower_builtin(function, types.Number, Vector)
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        operands = zip(args, signature.args, strict=True)
        is_float = isinstance(signature.return_type.dtype, types.Float)
        return getattr(builder, instruction if is_float else instruction.removeprefix("f"))(
            *(_as_vector(context, builder, *operand, signature.return_type) for operand in operands)
        )


for _name, _instruction in [("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")]:
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)
