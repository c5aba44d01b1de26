"""Classes of words that stand in for parts of speech, and how readily two classes are linked."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.sparse import membership
from lexbridge.alignment.spelling import Spellings, group_numbers, head

_CLASSES = 400  # the rarest share the last one
_COMMON_COUNT, _COMMON_SHARE = 20, 8e-4


def word_classes(spellings: Spellings, counts: np.ndarray) -> np.ndarray:
    """A common word or a mark is its own class. The others go by their last two letters."""
    common = counts > max(_COMMON_COUNT, _COMMON_SHARE * counts.sum())
    groups = group_numbers(
        f" {word}" if alone else "0" if word[-1:].isdigit() else head(word[:-3:-1].lower(), 2)
        for word, alone in zip(spellings.words, common | ~spellings.is_word, strict=True)
    )
    tokens = np.bincount(groups, counts)
    ranks = np.argsort(np.argsort(-tokens, kind="stable"))
    return np.where(tokens > 0, np.minimum(ranks, _CLASSES - 1), _CLASSES - 1).astype(np.int32)[
        groups
    ]


def class_affinities(links: csr_array, classes: Sequence[np.ndarray], prior: float) -> np.ndarray:
    """float32 [first classes, second classes]: their links, over what chance would give them.

    `prior` links are added to both. If it is infinite, every affinity is 1.
    """
    first, second = (membership(side, _CLASSES) for side in classes)
    found = (first.T.tocsr() @ links @ second).toarray()
    expected = np.outer(found.sum(axis=1), found.sum(axis=0)) / max(found.sum(), 1)
    return (1 + (found - expected) / (expected + prior)).astype(np.float32)
