"""The orthogonal map between two sets of paired vectors."""

import numpy as np


def procrustes(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The orthogonal W that brings `source @ W` closest to `target`."""
    left, _, right = np.linalg.svd((source.T @ target).astype(np.float64), full_matrices=False)
    return (left @ right).astype(np.float32)
