"""Word vectors in seconds: a truncated SVD of which word occurs in which sentence."""

import numpy as np
from scipy.sparse import csr_array, vstack

from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import RESERVED
from lexbridge.evaluation.neighbours import unit


def svd_vectors(corpus: Corpus, size: int, seed: int) -> dict[str, np.ndarray]:
    """Unit vectors, by a randomised SVD of all languages' unit rows (Halko et al. 2011)."""
    parts = [corpus.train[c].incidence(len(v))[RESERVED:] for c, v in corpus.vocabularies.items()]
    matrix = vstack(parts, format="csr")
    matrix = csr_array(matrix * np.maximum(matrix.sum(axis=1), 1)[:, None] ** np.float32(-0.5))
    basis = np.random.default_rng(seed).standard_normal((matrix.shape[1], size), dtype=np.float32)
    for _ in range(2):
        basis = matrix.T @ (matrix @ basis)
        values, turn = np.linalg.eigh((basis.T @ basis).astype(np.float64))
        scales = np.where(values > 1e-6 * values[-1], np.abs(values) + 1e-30, np.inf) ** -0.5
        basis = basis @ (turn * scales).astype(np.float32)  # orthonormal
    ends = np.cumsum([part.shape[0] for part in parts])
    return dict(zip(corpus.languages, np.split(unit(matrix @ basis), ends[:-1]), strict=True))
