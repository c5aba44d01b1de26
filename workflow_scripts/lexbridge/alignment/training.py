"""Expectation maximisation, with the two directions made to agree (Liang et al. 2006).

A cell's expected link is the product of its two posteriors. Each token keeps its few highest, its
shares, and their sums by word pair are the table that both directions read in the next iteration.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from lexbridge.alignment.bitext import Batch, Bitext, FlatSentences, Grid
from lexbridge.alignment.emissions import Emissions, Shares, Smoothing, word_classes
from lexbridge.alignment.hmm import FIRST_JUMPS, JUMPS, Model, jump_weights
from lexbridge.alignment.spelling import first_letters, group_numbers, learn_stems
from lexbridge.compiled import Index, blocks, compiled, in_parallel
from lexbridge.progress import bar
from lexbridge.settings.methods import AlignerSettings
from lexbridge.sparse import membership

KEPT = 4  # shares of a token

_LEAST_SHARE = 1e-3
_BLOCK_TOKENS = 1 << 16  # whose shares one thread sums at a time
_RARE = 10  # occurrences up to which a word's links are too few to find its stem by
_MOST_UNLINKED = 50  # tokens of a sentence, beyond which they tell nothing of a rare word


class Training:
    """Holds `links`, `jumps`, `stems` and `scores` as the last iteration left them."""

    def __init__(self, text: Bitext, priors: csr_array | None = None, threads: int = 1) -> None:
        """`priors` are as in `Emissions`."""
        self._text, self._threads = text, threads
        self._grid, spellings = text.grid, text.spellings
        self.links = csr_array(text.shape, dtype=np.float32)
        self._priors = self.links.copy() if priors is None else priors
        self.counts = tuple(
            np.bincount(side.ids, minlength=words)
            for side, words in zip(self._grid.sides, text.shape, strict=True)
        )
        self.stems = tuple(first_letters(side.words) for side in spellings)
        self._stem_ids = list(map(group_numbers, self.stems))
        self._classes = list(map(word_classes, spellings, self.counts))
        self._alike = text.alike_words(threads)
        self._counter = LinkCounter(self._grid, text.shape)
        shape = len(self._grid.sides[0].ids), KEPT
        self._shares = Shares(np.zeros(shape, np.uint16), np.zeros(shape, np.float32))
        self.scores = np.full(len(text), np.nan, np.float32)
        self.jumps: np.ndarray | None = None
        self._copies = self._grid.copies()

    def run(self, settings: AlignerSettings) -> None:
        """Iterations of IBM Model 1, which is unordered, and then ordered ones, with jumps."""
        first_ordered = settings.unordered_rounds
        iterations = settings.unordered_rounds + settings.ordered_rounds
        first_guess: csr_array | None = self._text.associated_stems(self._stem_ids, self._threads)
        with bar(iterations) as advance:
            for iteration in range(iterations):
                if iteration == first_ordered:
                    self.jumps = np.stack([FIRST_JUMPS] * 2)
                is_last = iteration == iterations - 1
                self.jumps = self._expect(self.model(first_guess), scored=is_last)
                first_guess = None
                self.links = self._counter.count(self._shares, self._threads)
                if iteration == first_ordered:
                    self._learn_stems()
                advance()

    def model(self, stem_links: csr_array | None = None) -> Model:
        """As learnt so far. Once it has jumps, it leaves each pair's own links out."""
        tables = self.links, self._alike, self._priors
        words = self.counts, self._stem_ids, self._classes
        emissions = Emissions(*tables, *words, Smoothing(), stem_links)
        left_out = None if self.jumps is None else (self._shares, self._copies)
        return Model(self._grid, emissions, self.jumps, left_out)

    def _expect(self, model: Model, *, scored: bool) -> np.ndarray | None:
        """Renew the shares, and return the new weights of jumps."""
        ordered = model.jumps is not None

        def expect(batch: Batch) -> np.ndarray:
            inference = model.infer(batch, count_jumps=True)
            shares = self._shares.of(batch)
            agree(batch, inference.posteriors, _LEAST_SHARE, shares)
            if not ordered:  # a plain product would be too faint this early
                np.sqrt(shares.amounts, out=shares.amounts)
            if scored:
                self.scores[self._grid.rows[batch.pairs]] = model.scores(batch, inference)
            return inference.jumps

        taken = sum(model.map(expect, self._threads), np.zeros((2, JUMPS)))
        return np.stack([jump_weights(counts) for counts in taken]) if ordered else None

    def _learn_stems(self) -> None:
        unlinked = [np.maximum(1 - total, 0) for total in self._counter.totals(self._shares)]

        def learn(side: int) -> list[str]:
            stem_counts = np.bincount(self._stem_ids[1 - side], self.counts[1 - side])
            frequencies = (stem_counts + 1) / max(stem_counts.sum(), 1)
            translations = self._translations(side, unlinked)
            words = self._text.spellings[side].words
            return learn_stems(words, self.counts[side], translations, frequencies)

        self.stems = tuple(in_parallel(learn, (0, 1), self._threads))
        self._stem_ids = list(map(group_numbers, self.stems))

    def _translations(self, side: int, unlinked: Sequence[np.ndarray]) -> csr_array:
        """[the side's words, the other's stems]: the links of an average occurrence.

        A rare word may also translate whatever is left unlinked in its sentences, unless that is
        too much to tell anything. `unlinked` has a probability for each token of each side.
        """
        other = 1 - side
        tokens, other_tokens = self._grid.sides[side], self._grid.sides[other]
        counts = self.counts[side]

        rare = np.maximum(unlinked[side], 0.5) * (counts <= _RARE)[tokens.ids]
        rare_in = tokens.occurrences(len(counts), rare).T.tocsr()  # [words, sentences]
        is_free = unlinked[other] >= 0.5
        free_per_sentence = np.add.reduceat(is_free, other_tokens.starts[:-1], dtype=np.int32)
        is_free &= np.repeat(free_per_sentence <= _MOST_UNLINKED, self._grid.lengths[other])
        free_in = other_tokens.occurrences(len(self.counts[other]), unlinked[other] * is_free / 2)

        links = (self.links.T if side else self.links).tocsr() + rare_in @ free_in
        table = links @ membership(self._stem_ids[other])
        table.data /= np.repeat(np.maximum(counts, 1), np.diff(table.indptr))
        return table


def agree(batch: Batch, posteriors: list[np.ndarray], least: float, shares: Shares) -> None:
    """Fill `shares` with each token's highest products of the two posteriors, if over `least`."""
    _agree(*posteriors, *batch.sides, batch.cell_starts, np.float32(least), shares)


class LinkCounter:
    """Sums shares by word pair. A row is summed by one thread, in the order of the corpus."""

    def __init__(self, grid: Grid, shape: tuple[int, int]) -> None:
        first, self._second = grid.sides
        self._shape = shape
        ones = np.ones(len(first.ids), np.int8)
        places = first.ids, np.arange(len(ones), dtype=np.int32)
        self._tokens = csr_array((ones, places), (shape[0], len(ones)))  # [first words, tokens]
        # For each token of the first side, where its pair's second sentence begins.
        self._second_starts = np.repeat(self._second.starts[:-1].astype(np.int32), grid.lengths[0])

    def totals(self, shares: Shares) -> tuple[np.ndarray, np.ndarray]:
        """For each side, [tokens]: the sum of each one's shares."""
        second = np.zeros(len(self._second.ids), np.float32)
        for positions, amounts in zip(shares.positions.T, shares.amounts.T, strict=True):
            np.add.at(second, self._second_starts + positions, amounts)
        return shares.amounts.sum(axis=1), second

    def count(self, shares: Shares, threads: int) -> csr_array:
        """[first words, second words]: the expected links."""

        def rows(words: slice) -> csr_array:
            starts = self._tokens.indptr[words.start : words.stop + 1]
            room = np.minimum(np.diff(starts) * np.int64(KEPT), self._shape[1]).sum() + 1
            data, indices = np.empty(room, np.float32), np.empty(room, np.int32)
            indptr = np.zeros(len(starts), np.int32)
            text = self._tokens.indices, starts, self._second_starts, self._second.ids
            _sum_rows(*text, shares, np.zeros(self._shape[1]), data, indices, indptr)
            parts = data[: indptr[-1]], indices[: indptr[-1]], indptr
            return csr_array(parts, (len(starts) - 1, self._shape[1]))

        word_blocks = blocks(np.diff(self._tokens.indptr), _BLOCK_TOKENS)
        return vstack(in_parallel(rows, word_blocks, threads), "csr")


@compiled
def _agree(
    reverse: np.ndarray,
    forward: np.ndarray,
    first: FlatSentences,
    second: FlatSentences,
    cell_starts: np.ndarray,
    least: np.float32,
    shares: Shares,
) -> None:
    positions, amounts = shares
    last = amounts.shape[1] - 1
    for pair in range(len(cell_starts) - 1):
        cell = Index(cell_starts[pair])
        width = Index(second.starts[pair + 1] - second.starts[pair])
        for token in range(first.starts[pair], first.starts[pair + 1]):
            for slot in range(last + 1):
                amounts[token, slot] = 0
            floor = least
            for j in range(width):
                amount = reverse[cell + j] * forward[cell + j]
                if amount > floor:  # insert it in order
                    slot = last
                    while slot > 0 and amounts[token, slot - 1] < amount:
                        amounts[token, slot] = amounts[token, slot - 1]
                        positions[token, slot] = positions[token, slot - 1]
                        slot -= 1
                    amounts[token, slot], positions[token, slot] = amount, j
                    floor = max(least, amounts[token, last])
            cell += width


@compiled
def _sum_rows(
    tokens: np.ndarray,
    token_starts: np.ndarray,
    second_starts: np.ndarray,
    second_ids: np.ndarray,
    shares: Shares,
    sums: np.ndarray,
    data: np.ndarray,
    indices: np.ndarray,
    indptr: np.ndarray,
) -> None:
    """Write a CSR row for each word, from its tokens' shares. `sums` is a dense row of zeros."""
    # Fetching first, in a loop with no branch, lets the processor overlap its cache misses.
    first, size = token_starts[0], KEPT * (token_starts[-1] - token_starts[0])
    words, amounts = np.empty(size, np.int32), np.empty(size, np.float32)
    for n in range(size // KEPT):
        token = Index(tokens[Index(first + n)])
        for slot in range(KEPT):
            partner = Index(second_starts[token] + shares.positions[token, slot])
            words[Index(KEPT * n + slot)] = second_ids[partner]
            amounts[Index(KEPT * n + slot)] = shares.amounts[token, slot]
    end = 0
    for row in range(len(token_starts) - 1):
        for n in range(KEPT * (token_starts[row] - first), KEPT * (token_starts[row + 1] - first)):
            word, amount = Index(words[Index(n)]), amounts[Index(n)]
            indices[Index(end)] = word
            end += (sums[word] == 0) & (amount > 0)  # a new column is kept
            sums[word] += amount
        for entry in range(indptr[row], end):
            data[entry] = sums[indices[entry]]
            sums[indices[entry]] = 0
        indptr[row + 1] = end
