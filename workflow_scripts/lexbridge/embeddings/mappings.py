"""Linear maps from one language's vectors to another's, learnt from a dictionary."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from lexbridge.evaluation.neighbours import cosine_blocks, nearest
from lexbridge.settings.methods import ProcrustesSettings, RcslsSettings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Spaces:
    """What a mapping learns from. The vectors have length 1, and frequent words come first."""

    source: np.ndarray  # [source words, size]
    target: np.ndarray  # [target words, size]
    pairs: np.ndarray  # [n, 2]: the rows of known translations; none for an unsupervised method
    dev_retrieval: Callable[[np.ndarray], float]  # scores a map on held-out sentences

    def pairs_of_first(self, words: int) -> np.ndarray:
        """The pairs of so many of the most frequent source words."""
        return self.pairs[np.isin(self.pairs[:, 0], np.unique(self.pairs[:, 0])[:words])]


def fit_procrustes(spaces: Spaces, settings: ProcrustesSettings, seed: int) -> np.ndarray:
    pairs = spaces.pairs_of_first(settings.dictionary_words)
    return procrustes(spaces.source[pairs[:, 0]], spaces.target[pairs[:, 1]])


def fit_rcsls(spaces: Spaces, settings: RcslsSettings, seed: int) -> np.ndarray:
    """The map, of those after each step, with the best dev sentence retrieval."""
    pairs = spaces.pairs_of_first(settings.dictionary_words)
    descent = settings.neighbours, settings.learning_rate, settings.steps
    tried = []
    for mapping, loss in rcsls(spaces.source, spaces.target, pairs, *descent):
        score = spaces.dev_retrieval(mapping)
        log.info("loss %.4f, dev retrieval %.1f%%", loss, score)
        tried.append((score, mapping))
    return max(tried[1:] or tried, key=lambda step: step[0])[1]


def procrustes(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The orthogonal W that brings `source @ W` closest to `target`."""
    left, _, right = np.linalg.svd((source.T @ target).astype(np.float64), full_matrices=False)
    return (left @ right).astype(np.float32)


def rcsls(
    source: np.ndarray, target: np.ndarray, pairs: np.ndarray, k: int, rate: float, iterations: int
) -> Iterator[tuple[np.ndarray, float]]:
    """RCSLS (Joulin et al. 2018): a linear map R trained on the score that it is tested by.

    Yields R and its loss at the Procrustes start, and after each step that lowers the loss.
    The vectors have length 1, and `pairs` [n, 2] has their row numbers. R is not constrained.
    A step that raises the loss is undone, and halves the rate.
    """
    mapping = procrustes(source[pairs[:, 0]], target[pairs[:, 1]])
    loss, gradient = loss_and_gradient(mapping, source, target, pairs, k)
    yield mapping, loss
    for _ in range(iterations):
        tried = mapping - rate * gradient
        new_loss, new_gradient = loss_and_gradient(tried, source, target, pairs, k)
        if new_loss < loss:
            mapping, loss, gradient = tried, new_loss, new_gradient
            yield mapping, loss
        else:
            rate /= 2


def loss_and_gradient(
    mapping: np.ndarray, source: np.ndarray, target: np.ndarray, pairs: np.ndarray, k: int
) -> tuple[float, np.ndarray]:
    """The mean of -2 xR.y + the mean of the k largest xR.y' + the mean of the k largest x'R.y."""
    x, y = source[pairs[:, 0]], target[pairs[:, 1]]
    near_x = _neighbour_means(x @ mapping, target, k)
    near_y = _neighbour_means(y @ mapping.T, source, k)
    gradient = (x.T @ (near_x - 2 * y) + near_y.T @ y) / len(pairs)
    return float((gradient * mapping).sum()), gradient  # given the neighbours, it is linear in R


def _neighbour_means(queries: np.ndarray, candidates: np.ndarray, k: int) -> np.ndarray:
    k = min(k, len(candidates))
    blocks = cosine_blocks(queries, candidates)
    return np.concatenate([candidates[nearest(block, k)].mean(axis=1) for block in blocks])
