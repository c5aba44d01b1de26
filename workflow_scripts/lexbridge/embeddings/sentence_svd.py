"""Word vectors in seconds: a truncated SVD of which word occurs in which sentence."""

import numpy as np
from scipy.sparse import csr_array, vstack

from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import RESERVED
from lexbridge.evaluation.neighbours import unit

_POWER_ITERATIONS = 2


def svd_vectors(corpus: Corpus, size: int, seed: int) -> dict[str, np.ndarray]:
    """Unit vectors, by a randomised SVD of all languages' unit rows (Halko et al. 2011)."""
    parts = [corpus.train[c].incidence(len(v))[RESERVED:] for c, v in corpus.vocabularies.items()]
    matrix = vstack(parts, format="csr")  # [words, sentences]
    sentence_counts = np.maximum(matrix.sum(axis=1), 1)
    matrix = csr_array(matrix * sentence_counts[:, None] ** np.float32(-0.5))
    basis = np.random.default_rng(seed).standard_normal((matrix.shape[1], size), dtype=np.float32)
    for _ in range(_POWER_ITERATIONS):
        basis = _orthonormal(matrix.T @ (matrix @ basis))
    ends = np.cumsum([part.shape[0] for part in parts])
    return dict(zip(corpus.languages, np.split(unit(matrix @ basis), ends[:-1]), strict=True))


def _orthonormal(basis: np.ndarray) -> np.ndarray:
    """B V / sqrt(L), where B'B = V L V'. Columns beyond the rank of B become 0."""
    values, vectors = np.linalg.eigh((basis.T @ basis).astype(np.float64))
    within_rank = values > 1e-6 * values[-1]
    scales = np.where(within_rank, np.abs(values) + 1e-30, np.inf) ** -0.5
    return basis @ (vectors * scales).astype(np.float32)
