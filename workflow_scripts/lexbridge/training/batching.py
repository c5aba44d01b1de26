"""Batches of sentences of similar length."""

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


def token_batches(
    source: np.ndarray, target: np.ndarray, tokens: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Split pairs of the given lengths into batches of at most `tokens` padded tokens a side.

    Pairs of equal lengths change places with each call, so the number of batches doesn't change.
    """
    # Source lengths rise and fall in turn, so that they don't jump where the target's does.
    order = np.lexsort((rng.random(len(source)), np.where(target % 2, -source, source), target))
    cuts, rows, longest = [], 0, 0
    for place, length in enumerate(np.maximum(source, target)[order].tolist()):
        if rows and (rows + 1) * max(longest, length) > tokens:
            cuts.append(place)
            rows = longest = 0
        rows, longest = rows + 1, max(longest, length)
    batches = np.split(order, cuts)
    return [batches[i] for i in rng.permutation(len(batches))]


def draw_directions(setting: str, rng: np.random.Generator) -> list[bool]:
    """For each time that a batch is generated, whether it goes backward."""
    return {"both": [False, True], "forward": [False], "random": [rng.random() < 0.5]}[setting]
