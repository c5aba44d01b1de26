"""Batches of verses of similar length."""

import numpy as np

_POOL_BATCHES = 50


def length_batches(lengths: np.ndarray, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Split the row numbers into batches, in random order.

    Rows are sorted within random pools, not all together, so that a row's company changes with
    each call. The number of batches is the same every time.
    """
    order = rng.permutation(len(lengths))
    batches = []
    for start in range(0, len(order), size * _POOL_BATCHES):
        pool = order[start : start + size * _POOL_BATCHES]
        pool = pool[np.argsort(lengths[pool], kind="stable")]
        batches += [pool[i : i + size] for i in range(0, len(pool), size)]
    return [batches[i] for i in rng.permutation(len(batches))]
