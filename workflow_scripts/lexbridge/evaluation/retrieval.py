"""Sentence retrieval: a score for word vectors that needs no dictionary."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np

from lexbridge.corpus.sentences import RESERVED, Sentences
from lexbridge.evaluation.neighbours import csls_blocks


def retrieval_accuracy(
    vectors: Mapping[str, np.ndarray], sentences: Mapping[str, Sentences], k: int = 10
) -> float:
    """The share of sentences, in %, whose nearest sentence by CSLS is their translation.

    A sentence is the sum of its known words' vectors; `vectors` has no rows for reserved ids.
    Every ordered pair of languages counts, on the sentences that both have.
    """
    sums = {language: _sums(vectors[language], side) for language, side in sentences.items()}
    hits = []
    for source, target in permutations(sentences, 2):
        both = (sentences[source].lengths > 0) & (sentences[target].lengths > 0)
        if both.any():
            rows = np.arange(both.sum())
            blocks = csls_blocks(sums[source][both], sums[target][both], rows, k)
            hits.append(np.concatenate([block.argmax(axis=1) for block in blocks]) == rows)
    return 100 * float(np.concatenate(hits).mean()) if hits else 0.0


def _sums(vectors: np.ndarray, sentences: Sentences) -> np.ndarray:
    rows = (ids[ids >= RESERVED] - RESERVED for ids in sentences.split())
    return np.stack([vectors[known].sum(axis=0) for known in rows])  # [sentences, size]
