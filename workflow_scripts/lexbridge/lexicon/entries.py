"""A lexicon as people read it: words, scores, counts and examples."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexbridge.embeddings.verse_svd import occurrences
from lexbridge.text.sentences import Sentences

_SHOWN, _LEAST_SCORE = 5, 0.01
_IDEAL_TOKENS = 12  # of an example, on both sides together


class Entry(NamedTuple):
    source: str
    target: str
    rank: int
    score: float
    together: int  # the sentence pairs that have both words
    example: int | None  # the number of one of those


def list_entries(
    lexicon: csr_array, words: Sequence[Sequence[str]], sides: Sequence[Sentences]
) -> Iterator[Entry]:
    """Each word's best candidates, common words first. Punctuation is left out."""
    # Sentences are renumbered so that the best example comes first.
    order = np.argsort(np.abs(sides[0].lengths + sides[1].lengths - _IDEAL_TOKENS), kind="stable")
    found = [occurrences(side.take(order), int(side.ids.max()) + 1) for side in sides]
    places = [np.split(own.indices, own.indptr[1:-1]) for own in found]
    is_word = [np.array([any(map(str.isalnum, word)) for word in own]) for own in words]
    for row in np.flatnonzero(is_word[0]).tolist():
        span = slice(lexicon.indptr[row], lexicon.indptr[row + 1])
        targets, scores = lexicon.indices[span], lexicon.data[span]
        best = [n for n in np.lexsort((targets, -scores)) if is_word[1][targets[n]]][:_SHOWN]
        for rank, n in enumerate(best, 1):
            if rank > 1 and scores[n] < _LEAST_SCORE:
                break
            fewer, more = sorted((places[0][row], places[1][targets[n]]), key=len)
            both = fewer[more.take(more.searchsorted(fewer), mode="clip") == fewer]
            example = int(order[both[0]]) if len(both) else None
            score = round(float(scores[n]), 4)
            yield Entry(words[0][row], words[1][targets[n]], rank, score, len(both), example)
