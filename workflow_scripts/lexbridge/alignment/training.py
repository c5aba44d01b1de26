"""Expectation maximisation, with the two directions made to agree (Liang et al. 2006)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment import hmm
from lexbridge.alignment.classes import word_classes
from lexbridge.alignment.counting import KEPT, LinkCounter, agree
from lexbridge.alignment.emissions import Emissions, Shares, Smoothing
from lexbridge.alignment.grid import Batch, Grid
from lexbridge.alignment.meetings import alike_words, associated_stems
from lexbridge.alignment.model import Model
from lexbridge.alignment.sparse import membership
from lexbridge.alignment.spelling import Spellings, group_numbers
from lexbridge.alignment.stems import first_letters, learn_stems
from lexbridge.compiled import in_parallel
from lexbridge.corpus.sentences import Sentences
from lexbridge.progress import bar

_LEAST_SHARE = 1e-3
_RARE = 10  # occurrences up to which a word's links are too few to find its stem by
_MOST_UNLINKED = 50  # tokens of a sentence


class Training:
    """Holds `links`, `stems` and `scores` as the last iteration left them."""

    def __init__(
        self,
        sides: Sequence[Sentences],
        spellings: Sequence[Spellings],
        priors: csr_array,
        threads: int,
    ) -> None:
        self._grid = grid = Grid(sides)
        self._spellings, self._priors, self._threads = spellings, priors, threads
        self.counts = tuple(
            np.bincount(side.ids, minlength=words)
            for side, words in zip(grid.sides, priors.shape, strict=True)
        )
        self.stems = tuple(first_letters(side.words) for side in spellings)
        self._stem_ids = list(map(group_numbers, self.stems))
        self._classes = list(map(word_classes, spellings, self.counts))
        self._alike = alike_words(grid, spellings, threads)
        self._counter = LinkCounter(grid, priors.shape)
        shape = len(grid.sides[0].ids), KEPT
        self._shares = Shares(np.zeros(shape, np.uint16), np.zeros(shape, np.float32))
        self.links = csr_array(priors.shape, dtype=np.float32)
        self.scores = np.full(len(sides[0]), np.nan, np.float32)
        guess = associated_stems(grid, self._stem_ids, threads)
        self._model = Model(grid, self._emissions(guess), None)

    def run(self, unordered: int, ordered: int) -> Model:
        """`unordered` iterations of IBM Model 1, and then `ordered` ones with jumps."""
        left_out = self._shares, self._grid.copies()
        with bar(unordered + ordered) as advance:
            for iteration in range(unordered + ordered):
                if iteration == unordered:
                    first_jumps = np.stack([hmm.FIRST_JUMPS] * 2)
                    self._model = replace(self._model, jumps=first_jumps, left_out=left_out)
                jumps = self._expect(scored=iteration == unordered + ordered - 1)
                self.links = self._counter.count(self._shares, self._threads)
                if iteration == unordered:
                    self._learn_stems()
                self._model = replace(self._model, emissions=self._emissions(), jumps=jumps)
                advance()
        return self._model

    def _emissions(self, stem_links: csr_array | None = None) -> Emissions:
        tables = self.links, self._alike, self._priors
        return Emissions(
            *tables, self.counts, self._stem_ids, self._classes, Smoothing(), stem_links
        )

    def _expect(self, *, scored: bool) -> np.ndarray | None:
        """Renew the shares, and return the new weights of jumps."""
        model, ordered = self._model, self._model.jumps is not None

        def expect(batch: Batch) -> np.ndarray:
            inference, shares = model.infer(batch, count_jumps=True), self._shares.of(batch)
            agree(batch, inference.posteriors, _LEAST_SHARE, shares)
            if not ordered:  # a plain product would be too faint this early
                np.sqrt(shares.amounts, out=shares.amounts)
            if scored:
                self.scores[self._grid.rows[batch.pairs]] = model.scores(batch, inference)
            return inference.jumps

        taken = sum(model.map(expect, self._threads), np.zeros((2, hmm.JUMPS)))
        return np.stack([hmm.jump_weights(counts) for counts in taken]) if ordered else None

    def _learn_stems(self) -> None:
        unlinked = [np.maximum(1 - total, 0) for total in self._counter.totals(self._shares)]

        def learn(side: int) -> list[str]:
            stem_counts = np.bincount(self._stem_ids[1 - side], self.counts[1 - side])
            frequencies = (stem_counts + 1) / max(stem_counts.sum(), 1)
            words, translations = self._spellings[side].words, self._translations(side, unlinked)
            return learn_stems(words, self.counts[side], translations, frequencies)

        self.stems = tuple(in_parallel(learn, (0, 1), self._threads))
        self._stem_ids = list(map(group_numbers, self.stems))

    def _translations(self, side: int, unlinked: Sequence[np.ndarray]) -> csr_array:
        """[the side's words, the other's stems]: the links of an average occurrence.

        A rare word may also translate whatever is left unlinked in its sentences, unless that is
        too much to tell anything. `unlinked` has a probability for each token of each side.
        """
        ours, theirs, counts = self._grid.sides[side], self._grid.sides[1 - side], self.counts[side]
        rare = np.maximum(unlinked[side], 0.5) * (counts <= _RARE)[ours.ids]
        loose = unlinked[1 - side] >= 0.5
        few = np.add.reduceat(loose, theirs.starts[:-1], dtype=np.int32) <= _MOST_UNLINKED
        loose = unlinked[1 - side] * (loose & np.repeat(few, self._grid.lengths[1 - side]))
        sentences = ours.occurrences(len(counts), rare).T.tocsr()
        guesses = sentences @ theirs.occurrences(len(self.counts[1 - side]), loose / 2)
        links = (self.links.T if side else self.links).tocsr() + guesses
        table = links @ membership(self._stem_ids[1 - side])
        table.data /= np.repeat(np.maximum(counts, 1), np.diff(table.indptr))
        return table
