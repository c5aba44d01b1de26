"""Our links joined with an encoder's, which count for as much as they agree with our sure ones."""

import logging

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.bitext import Bitext
from lexbridge.alignment.decoding import Alignments

log = logging.getLogger(__name__)

_SURE = 0.9  # of our probabilities
_AGREEMENTS = 0.45, 0.85  # between these, the encoder's weight rises from 0 to its most
_MOST_WEIGHT = 0.6


def join(ours: Alignments, encoded: Alignments, text: Bitext, priors: csr_array) -> Alignments:
    """The weighted mean of the two probabilities, for the cells of either.

    The encoder never lowers a pair of words whose prior is above 0, or raises one that is below.
    """
    places, own, encoders = _side_by_side(ours, encoded)
    is_sure = own > _SURE
    agreement = encoders[is_sure].mean() if is_sure.any() else 1
    weight = np.interp(agreement, _AGREEMENTS, (0, _MOST_WEIGHT))
    log.info("The encoder's agreement is %.2f, and its weight %.2f", agreement, weight)
    if weight == 0:
        log.warning("The encoder agrees too little with the text's sure links, and is not used.")
    change = np.float32(weight) * (encoders - own)
    if priors.nnz and len(own):
        priors = priors.copy()
        priors.resize(text.shape)
        first, second = (_word_ids(text, side, places) for side in (0, 1))
        change[priors[first, second] * change < 0] = 0
    return Alignments.of([(places, own + change)], ours.scores)


def _side_by_side(
    ours: Alignments, encoded: Alignments
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sorted places [3, cells] that either has, and each one's probabilities of them."""
    places = np.hstack([ours[:3], encoded[:3]])
    shape = places.max(axis=1, initial=0) + 1
    cells, numbers = np.unique(np.ravel_multi_index(tuple(places), shape), return_inverse=True)
    own, encoders = np.zeros((2, len(cells)), np.float32)
    own[numbers[: len(ours.pairs)]] = ours.probabilities
    encoders[numbers[len(ours.pairs) :]] = encoded.probabilities
    return np.array(np.unravel_index(cells, shape), np.int32), own, encoders


def _word_ids(text: Bitext, side: int, places: np.ndarray) -> np.ndarray:
    sentences = text.sides[side]
    return sentences.ids[sentences.starts[places[0]] + places[1 + side]]
