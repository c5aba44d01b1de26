"""The chance that one word translates as another, from expected links, stems and spelling."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.grid import Batch, Grid
from lexbridge.alignment.sparse import membership, values
from lexbridge.alignment.spelling import Spellings

_STEM = 4  # letters
_WORD_PRIOR = np.float32(20)  # links that a word needs to weigh as much as its stem
_STEM_PRIOR = np.float32(5)  # links that a stem needs to weigh as much as plain frequency
_UNLINKED = np.float32(0.3)


class Emissions:
    """p(f | e) = (links(e, f) + likeness + A p(stem f | stem e) p(f | stem f)) / (links(e) + A).

    Stems back off to plain frequency in the same way. Both directions share one table of links.
    """

    def __init__(
        self, grid: Grid, spellings: Sequence[Spellings], counts: Sequence[np.ndarray]
    ) -> None:
        self._grid, self._counts = grid, [own.astype(np.float32) for own in counts]
        self._stems = [own.stems(_STEM) for own in spellings]
        self._members = [membership(stems) for stems in self._stems]
        likeness = spellings[0].likeness(spellings[1], *grid.words)
        shorter = np.minimum(*(s.lengths[w] for s, w in zip(spellings, grid.words, strict=True)))
        trust = np.where(likeness == 1, 1, np.minimum(shorter / 5, 1))
        self._alike = np.square(np.maximum(2 * likeness - 1, 0) * trust, dtype=np.float32)
        seen = [np.maximum(own, 1) for own in self._counts]
        # Unseen words don't enter the total, so one sentence's links don't depend on the others.
        totals = [max(own.sum(), 1) for own in self._counts]
        self._frequency = [own / total for own, total in zip(seen, totals, strict=True)]
        self._stem_frequency = [
            (of_stem + (own == 0)) / total
            for of_stem, own, total in zip(
                self._by_stem(self._counts), self._counts, totals, strict=True
            )
        ]

    def update(self, links: csr_array) -> None:
        first, second = self._grid.words
        by_stem = csr_array(self._members[0].T @ links @ self._members[1])
        self._word_links = _padded(values(links, first, second) + self._alike)
        self._stem_links = _padded(values(by_stem, self._stems[0][first], self._stems[1][second]))
        self._totals = [links.sum(axis=1), links.sum(axis=0)]
        self._stem_totals = self._by_stem(self._totals)
        self._free = [np.maximum(c - t, 0) for c, t in zip(self._counts, self._totals, strict=True)]

    def of(
        self, batch: Batch, own: np.ndarray | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For generating each language: the first three arguments of `hmm.posteriors`.

        `own` is the batch's share of the links, which is left out: a sentence can't vouch for
        itself, so rare words don't collect the words around them.
        """
        word, stem = self._word_links[batch.pairs], self._stem_links[batch.pairs]
        real = batch.pairs < len(self._grid)
        used = [np.zeros(words.shape, np.float32) for words in batch.words]
        if own is not None:
            word, stem = np.maximum(word - own, 0), np.maximum(stem - own, 0)
            used = [own.sum(axis=2), own.sum(axis=0).T]
        for made, by in ((0, 1), (1, 0)):
            f, e = batch.words[made], batch.words[by].T
            frequency, stem_frequency = self._frequency[made][f], self._stem_frequency[made][f]
            chances = (stem.T if made else stem) + _STEM_PRIOR * stem_frequency[:, :, None]
            chances *= (frequency / stem_frequency)[:, :, None]
            stem_totals = np.maximum(self._stem_totals[by][e] - used[by].T, 0)
            chances *= _WORD_PRIOR / (stem_totals + _STEM_PRIOR)
            chances += word.T if made else word
            chances /= np.maximum(self._totals[by][e] - used[by].T, 0) + _WORD_PRIOR
            chances *= real.T if made else real
            free = self._free[made][f]
            if own is not None:
                free = np.maximum(free - np.maximum(1 - used[made], 0), 0)
            unlinked = _UNLINKED / 2 * (free / max(self._free[made].sum(), 1) + frequency)
            yield np.ascontiguousarray(chances), unlinked, batch.lengths[by]

    def _by_stem(self, sides: Sequence[np.ndarray]) -> list[np.ndarray]:
        """For each word, the sum over the words of its stem."""
        pairs = zip(self._stems, sides, strict=True)
        return [np.bincount(stems, own)[stems].astype(np.float32) for stems, own in pairs]


def _padded(pairs: np.ndarray) -> np.ndarray:
    return np.append(pairs, np.float32(0))
