"""Compiling inner loops, and running them on several threads."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numba
import numpy as np

Item = TypeVar("Item")
Result = TypeVar("Result")

# numba tests a signed index for being negative, which keeps a loop from being vectorised.
Index = np.uint64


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
