"""A word's grammar, from its neighbours and affixes, in a space that two languages share.

A noun after `the` and a noun after `der` end up close. That tells a translation from another form
of it, and from the words that merely stand beside it.
"""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import coo_array, csr_array, hstack

from lexbridge.alignment.sparse import membership
from lexbridge.corpus.sentences import Sentences

_NEIGHBOURS = 60  # the commonest words, which are told apart as neighbours
_FUNCTION_WORDS = 30  # the commonest words, which form no collocation
_AFFIXES, _AFFIX_WEIGHT = 40, 0.6  # the commonest of each length
_DIMENSIONS = 24


def neighbours(sentences: Sentences, counts: np.ndarray) -> csr_array:
    """[words, 2 * kinds of neighbour]: roots of the shares of what stands before and after."""
    rare, edge = _NEIGHBOURS, _NEIGHBOURS + 1
    kinds = np.minimum(sentences.ids, rare)
    first = sentences.positions == 0
    before = np.where(first, edge, np.roll(kinds, 1))
    after = np.where(np.roll(first, -1), edge, np.roll(kinds, -1))
    ones, shape = np.ones(len(kinds), np.float32), (len(counts), edge + 1)
    table = hstack([csr_array((ones, (sentences.ids, side)), shape) for side in (before, after)])
    return csr_array(table / (counts[:, None] + np.float32(1))).sqrt()


def with_affixes(contexts: csr_array, affixes: Iterable[np.ndarray]) -> csr_array:
    """Add a column for each common affix. `affixes` give every word the number of its own."""
    columns = [
        membership(groups)[:, np.argsort(-np.bincount(groups), kind="stable")[:_AFFIXES]]
        for groups in affixes
    ]
    return hstack([contexts, hstack(columns) * np.float32(_AFFIX_WEIGHT)], format="csr")


def bigrams(sentences: Sentences, words: int) -> csr_array:
    """[words, words]: how often two words stand side by side, in either order."""
    inside = np.flatnonzero(sentences.positions > 0)
    places = sentences.ids[inside - 1], sentences.ids[inside]
    ordered = csr_array((np.ones(len(inside), np.float32), places), (words, words))
    return csr_array(ordered + ordered.T)


def collocation(bigram_counts: csr_array, counts: np.ndarray) -> np.ndarray:
    """[words]: how often a word stands beside one particular content word (high priest)."""
    content = np.arange(len(counts)) >= _FUNCTION_WORDS
    most = csr_array(bigram_counts * content).max(axis=1).toarray()
    return np.minimum(np.maximum(most - 1, 0) / (counts + 1), 1)


def shared_space(one: csr_array, other: csr_array, pairs: coo_array) -> list[np.ndarray]:
    """Both languages' [words, dimensions], by canonical correlation over weighted word pairs."""
    weights = pairs.data / max(pairs.data.sum(), 1)
    ridge = 0.004 + 8 / max(pairs.nnz, 1)
    means, whitenings, whitened = [], [], []
    for contexts, words in ((one, pairs.row), (other, pairs.col)):
        rows = contexts[words].toarray()
        means.append(weights @ rows)
        rows = (rows - means[-1]) * np.sqrt(weights)[:, None]
        variances, axes = np.linalg.eigh(rows.T @ rows)
        whitenings.append(axes / np.sqrt(variances + ridge))
        whitened.append(rows @ whitenings[-1])
    left, correlations, right = np.linalg.svd(whitened[0].T @ whitened[1], full_matrices=False)
    projections = [
        (whitening @ axes * correlations)[:, :_DIMENSIONS]
        for whitening, axes in zip(whitenings, (left, right.T), strict=True)
    ]
    return [
        contexts @ projection - mean @ projection
        for contexts, mean, projection in zip((one, other), means, projections, strict=True)
    ]
