"""A model's starting weights: from scratch, or an old model's under a new vocabulary."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lexbridge.adaptation.projection import project
from lexbridge.adaptation.units import Units
from lexbridge.adaptation.weights import OUTPUT_BIAS, TABLES, Architecture, Weights
from lexbridge.corpus.vocabulary import RESERVED
from lexbridge.formats.word2vec import Vectors


def fresh_weights(
    architecture: Architecture, units: Sequence[Units], cbow: Sequence[np.ndarray], seed: int
) -> Weights:
    """Tables that start from CBoW vectors. Reserved ids and tags start at random."""
    rng, size, tables = np.random.default_rng(seed), architecture.size, {}
    for name, own, vectors in zip(TABLES, units, cbow, strict=True):
        tables[name] = rng.normal(0, size**-0.5, (len(own.vocabulary), size))
        tables[name][RESERVED : RESERVED + len(vectors)] = vectors
    return Weights(architecture, tables)


def swap_vocabularies(
    model: Weights, old: Sequence[Units], new: Sequence[Vectors], method: str, **options: Any
) -> Weights:
    """Project each side's `new` vectors into the model's table. All other weights stay."""
    arrays = dict(model.arrays)
    bias = arrays.pop(OUTPUT_BIAS)
    for name, units, vectors in zip(TABLES, old, new, strict=True):
        table, respell = arrays[name], units.respell if units.pieces else None
        known = Vectors(units.vocabulary.words, table[RESERVED:])
        rows = project(vectors, known, method, respell=respell, **options)
        arrays[name] = np.vstack([table[:RESERVED], rows])
    # A bias says how common a token is. A new token takes that of the shared ones near its rank.
    shared = [
        (rank, known.rows[word]) for rank, word in enumerate(vectors.words) if word in known.rows
    ]
    ranks, rows = np.array(shared or [(0, 0)]).T
    guessed = np.interp(np.arange(len(vectors.words)), ranks, bias[RESERVED:][rows])
    return Weights(model.architecture, arrays | {OUTPUT_BIAS: np.append(bias[:RESERVED], guessed)})
