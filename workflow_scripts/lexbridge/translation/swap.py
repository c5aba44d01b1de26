"""A model's starting weights: from scratch, or an old model's under a new vocabulary."""

import logging
from collections.abc import Sequence

import numpy as np

from lexbridge.corpus.sentences import RESERVED
from lexbridge.formats.vectors import Vectors
from lexbridge.settings.methods import AlignerSettings
from lexbridge.settings.translation import Swap
from lexbridge.translation.bitext import ALIGNED_PAIRS, Bitext
from lexbridge.translation.projection import LinkCounts, Request, needs_links, project
from lexbridge.translation.units import Units
from lexbridge.translation.weights import OUTPUT_BIAS, TABLES, Architecture, Weights

log = logging.getLogger(__name__)


def fresh_weights(architecture: Architecture, units: Sequence[Units], seed: int) -> Weights:
    """Tables that start from CBoW vectors. Reserved ids and tags start at random."""
    rng, size, tables = np.random.default_rng(seed), architecture.size, {}
    for name, side in zip(TABLES, units, strict=True):
        vectors = _cbow(side).matrix
        tables[name] = rng.normal(0, size**-0.5, (len(side.vocabulary), size))
        tables[name][RESERVED : RESERVED + len(vectors)] = vectors
    return Weights(architecture, tables)


def swap_vocabularies(
    model: Weights,
    old: Sequence[Units],
    new: Sequence[Units],
    swap: Swap,
    seed: int,
    train: Bitext | None,
    aligner: AlignerSettings | None,
) -> Weights:
    """Project each side's `new` units into the model's table. All other weights stay.

    Only a projection by links needs the `train` pairs, in the new ids, and the `aligner`.
    """
    if swap.projection == "none":
        return model
    links = None
    if needs_links(swap.projection):
        assert train and aligner
        links = LinkCounts.learn(_spelt(train, new), aligner)
    arrays = dict(model.arrays)
    known = [
        Vectors(units.vocabulary.words, arrays[name][RESERVED:])
        for name, units in zip(TABLES, old, strict=True)
    ]
    for side, name in enumerate(TABLES):
        request = Request(
            _cbow(new[side]),
            known[side],
            swap.neighbours,
            swap.fit_scale,
            seed,
            old[side].respell if old[side].pieces else None,
            _carried_over(links.mean_rows(side, known[1 - side]), known[side]) if links else None,
        )
        rows = project(request, swap.projection, swap.shared)
        arrays[name] = np.vstack([arrays[name][:RESERVED], rows])
        log.info("%s: %d of %d tokens are shared", name, len(request.anchors), len(rows))
    bias = _guess_bias(arrays.pop(OUTPUT_BIAS), known[1], new[1].vocabulary.words)
    return Weights(model.architecture, arrays | {OUTPUT_BIAS: bias})


def _cbow(units: Units) -> Vectors:
    assert units.vectors is not None
    return Vectors(units.vocabulary.words[: len(units.vectors)], units.vectors)


def _spelt(pairs: Bitext, units: Sequence[Units]) -> list[tuple[list[str], ...]]:
    """The first pairs, as tokens."""
    pairs = pairs.take(np.arange(min(len(pairs), ALIGNED_PAIRS)))
    sides = []
    for sentences, side in zip((pairs.source, pairs.target), units, strict=True):
        tokens = side.vocabulary.words
        sides.append(
            [[tokens[n - RESERVED] for n in ids if n >= RESERVED] for ids in sentences.split()]
        )
    return list(zip(*sides, strict=True))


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
