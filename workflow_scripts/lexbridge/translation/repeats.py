"""How much a translation may repeat itself, judged by the translations that it learnt from."""

from itertools import count

import numpy as np

from lexbridge.corpus.sentences import Sentences

_LEAST_SIZE = 6  # tokens, since a small text may lack repeats that its language has
_MOST_SHARE = 0.01  # of the sentences may repeat an n-gram that is ruled out
_SAMPLE = 10_000  # sentences


def unrepeated_ngram_size(sentences: Sentences) -> int:
    """The least n such that next to no sentence has the same n-gram twice."""
    sample = sentences.take(np.arange(0, len(sentences), 1 + len(sentences) // _SAMPLE))
    repeating = [tuple(ids.tolist()) for ids in sample.split()]
    for size in count(_LEAST_SIZE):
        repeating = [ids for ids in repeating if _has_repeat(ids, size)]
        if len(repeating) <= _MOST_SHARE * len(sample):
            break
    return size


def _has_repeat(ids: tuple[int, ...], size: int) -> bool:
    ngrams = [ids[start : start + size] for start in range(len(ids) - size + 1)]
    return len(set(ngrams)) < len(ngrams)
