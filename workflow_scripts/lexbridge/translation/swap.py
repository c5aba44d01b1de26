"""A model's starting weights: from scratch, or an old model's under a new vocabulary."""

from collections.abc import Sequence

import numpy as np

from lexbridge.corpus.sentences import RESERVED
from lexbridge.formats.vectors import Vectors
from lexbridge.settings.translation import Swap
from lexbridge.translation.projection import LinkCounts, Request, project
from lexbridge.translation.units import Units
from lexbridge.translation.weights import OUTPUT_BIAS, TABLES, Architecture, Weights


def fresh_weights(
    architecture: Architecture, units: Sequence[Units], cbow: Sequence[np.ndarray], seed: int
) -> Weights:
    """Tables that start from CBoW vectors. Reserved ids and tags start at random."""
    rng, size, tables = np.random.default_rng(seed), architecture.size, {}
    for name, side, vectors in zip(TABLES, units, cbow, strict=True):
        tables[name] = rng.normal(0, size**-0.5, (len(side.vocabulary), size))
        tables[name][RESERVED : RESERVED + len(vectors)] = vectors
    return Weights(architecture, tables)


def swap_vocabularies(
    model: Weights,
    old: Sequence[Units],
    new: Sequence[Vectors],
    swap: Swap,
    seed: int,
    links: LinkCounts | None = None,
) -> Weights:
    """Project each side's `new` vectors into the model's table. All other weights stay."""
    arrays = dict(model.arrays)
    known = [
        Vectors(units.vocabulary.words, arrays[name][RESERVED:])
        for name, units in zip(TABLES, old, strict=True)
    ]
    for side, name in enumerate(TABLES):
        request = Request(
            new[side],
            known[side],
            swap.neighbours,
            swap.fit_scale,
            seed,
            old[side].respell if old[side].pieces else None,
            _carried_over(links.mean_rows(side, known[1 - side]), known[side]) if links else None,
        )
        rows = project(request, swap.projection, swap.shared)
        arrays[name] = np.vstack([arrays[name][:RESERVED], rows])
    bias = _guess_bias(arrays.pop(OUTPUT_BIAS), known[1], new[1].words)
    return Weights(model.architecture, arrays | {OUTPUT_BIAS: bias})


def _carried_over(linked: Vectors, table: Vectors) -> Vectors:
    """Rows from the other side's table, mapped into this one by way of the tokens that it has."""
    if not any(token in table.rows for token in linked.words):
        return Vectors([], table.matrix[:0])
    return Vectors(linked.words, project(Request(linked, table, fit_scale=True), "linear"))


def _guess_bias(bias: np.ndarray, old: Vectors, tokens: Sequence[str]) -> np.ndarray:
    """A bias says how common a token is. A new one takes that of the shared ones near its rank."""
    shared = [(rank, old.rows[token]) for rank, token in enumerate(tokens) if token in old.rows]
    ranks, rows = np.array(shared or [(0, 0)]).T
    guessed = np.interp(np.arange(len(tokens)), ranks, bias[RESERVED:][rows])
    return np.append(bias[:RESERVED], guessed)
