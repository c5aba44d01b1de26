"""Compiling inner loops, running them on several threads, and a vector type for them.

The compiler vectorises a sentence's short loops poorly. With a vector of `LANES` float32 numbers,
which has `+`, `*` and `/`, a loop instead works on `LANES` sentences at once, in whatever vector
registers the processor has.
"""

import math
import operator
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numba.extending import lower_builtin, models, register_model, type_callable

Item = TypeVar("Item")
Result = TypeVar("Result")

# numba tests a signed index for being negative, which keeps a loop from being vectorised.
Index = np.uint64

LANES = 16

# Callers leave out an intrinsic's first parameter, which a type checker can't know.
intrinsic: Callable[..., Callable[..., Any]] = extending.intrinsic

_LLVM_TYPE = ir.VectorType(ir.FloatType(), LANES)


def compiled(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile on first use, to run without the interpreter's lock.

    numba's cache notices only changes to a function's own file, so a compiled function must not
    call one from another file.
    """
    options: dict[str, Any] = {
        "nogil": True,
        "fastmath": True,
        "error_model": "numpy",
        "no_cfunc_wrapper": True,
        # A callee that stays apart is optimised once in a new compile and twice in the cache, which
        # would round the first run differently from later ones.
        "forceinline": True,
    }
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return numba.njit(function, **options)


def in_parallel(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> list[Result]:
    """The results, in the order of `items`."""
    if threads == 1:
        return list(map(function, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))


def blocks(costs: np.ndarray, budget: int) -> list[slice]:
    """Consecutive runs of items that each cost about `budget`. There is always at least one."""
    cuts = np.flatnonzero(np.diff((np.cumsum(costs) - costs) // budget)) + 1
    return list(map(slice, [0, *cuts.tolist()], [*cuts.tolist(), len(costs)]))


class _Vector(types.Type):
    def __init__(self) -> None:
        super().__init__("float32x16")


_VECTOR = _Vector()


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _LLVM_TYPE)


def aligned_zeros(*shape: int) -> np.ndarray:
    """float32 [*shape, LANES], with no vector across two cache lines."""
    size = math.prod(shape) * LANES
    memory = np.zeros(size + LANES, np.float32)
    start = -memory.ctypes.data // 4 % LANES
    return memory[start : start + size].reshape(*shape, LANES)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _LLVM_TYPE.as_pointer()), [arguments[1]])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """A row of a contiguous float32 array [rows, LANES]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _VECTOR(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, row: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, vector), generate


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """The number in every lane."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_LLVM_TYPE(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _VECTOR(types.float32), generate


@intrinsic
def positive(_: Any, vector: Any) -> Any:
    """The vector with 0 in place of each negative number."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        zeros = _LLVM_TYPE(None)
        return builder.select(builder.fcmp_ordered(">", arguments[0], zeros), arguments[0], zeros)

    return _VECTOR(vector), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @type_callable(operation)
    def result_type(_: Any) -> Any:
        return lambda left, right: _VECTOR if left == right == _VECTOR else None

    @lower_builtin(operation, _Vector, _Vector)
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=("fast",))


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
