"""The aligner's links joined with an encoder's, which weigh by their agreement with sure ones."""

import logging

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.bitext import Bitext
from lexbridge.alignment.decoding import Alignments

log = logging.getLogger(__name__)

_SURE = 0.9  # of the aligner's probabilities
_AGREEMENTS = 0.45, 0.85  # between these, the encoder's weight rises from 0 to its most
_MOST_WEIGHT = 0.6


def join(aligned: Alignments, encoded: Alignments, text: Bitext, priors: csr_array) -> Alignments:
    """The weighted mean of the two probabilities, for the cells of either.

    The encoder never lowers a pair of words whose prior is above 0, or raises one that is below.
    """
    places, by_aligner, by_encoder = _side_by_side(aligned, encoded)
    is_sure = by_aligner > _SURE
    agreement = by_encoder[is_sure].mean() if is_sure.any() else 1
    weight = np.interp(agreement, _AGREEMENTS, (0, _MOST_WEIGHT))
    log.info("The encoder's agreement is %.2f, and its weight %.2f", agreement, weight)
    if weight == 0:
        log.warning("The encoder agrees too little with the text's sure links, and is not used.")
    change = np.float32(weight) * (by_encoder - by_aligner)
    if priors.nnz and len(by_aligner):
        priors = priors.copy()
        priors.resize(text.shape)
        first, second = (_word_ids(text, side, places) for side in (0, 1))
        change[priors[first, second] * change < 0] = 0
    return Alignments.of([(places, by_aligner + change)], aligned.scores)


def _side_by_side(
    aligned: Alignments, encoded: Alignments
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sorted places [3, cells] that either has, and each one's probabilities of them."""
    places = np.hstack([aligned[:3], encoded[:3]])
    shape = places.max(axis=1, initial=0) + 1
    cells, numbers = np.unique(np.ravel_multi_index(tuple(places), shape), return_inverse=True)
    by_aligner, by_encoder = np.zeros((2, len(cells)), np.float32)
    by_aligner[numbers[: len(aligned.pairs)]] = aligned.probabilities
    by_encoder[numbers[len(aligned.pairs) :]] = encoded.probabilities
    return np.array(np.unravel_index(cells, shape), np.int32), by_aligner, by_encoder


def _word_ids(text: Bitext, side: int, places: np.ndarray) -> np.ndarray:
    sentences = text.sides[side]
    return sentences.ids[sentences.starts[places[0]] + places[1 + side]]
