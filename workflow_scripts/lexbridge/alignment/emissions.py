"""The probability that one word translates as another.

It comes from the two words' expected links and their spelling, and backs off to their stems and
classes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.bitext import Batch, FlatSentences
from lexbridge.alignment.spelling import Spellings, group_numbers, head
from lexbridge.compiled import Index, compiled
from lexbridge.sparse import compact, membership

_KNOWN_LIKENESS = 1000  # so that a known translation in the sentence wins against word order

# The columns of a side's statistics of words.
_FREQUENCY, _STEM_FREQUENCY, _LINKS, _STEM_LINKS, _UNLINKED_SHARE, _ONE_UNLINKED = range(6)
# The rows of a side's factors for tokens.
_STEM_BACKOFF, _SHARE_OF_STEM, _STEM_WEIGHT, _NORMALISER, _NO_LINK = range(5)
# The axes of `own`, which has what a token's own sentence pair gave to the tables.
_WORD, _STEM = range(2)
_OWN_LINKS, _OWN_OCCURRENCES = range(2)

_CLASSES = 400  # the rarest share the last one
_COMMON_COUNT, _COMMON_SHARE = 20, 8e-4  # a word above both is a class of its own


class Smoothing(NamedTuple):
    """The model's constants. They are stored with an aligner, so that its links never change."""

    word_prior: float = 20.0  # A: links that a word needs to weigh as much as its stem
    stem_prior: float = 4.0  # links that a stem needs to weigh as much as plain frequency
    unlinked: float = 0.2  # the weight of no link, for words as they were left unlinked
    any_unlinked: float = 0.01  # and for all words, by frequency
    class_prior: float = 3.0  # links that two classes need for an affinity to show


class Shares(NamedTuple):
    """What each token of the first side last gave to the expected links: its likeliest few."""

    positions: np.ndarray  # uint16 [tokens, kept], in the second sentence
    amounts: np.ndarray  # float32 [tokens, kept], highest first

    def of(self, batch: Batch) -> "Shares":
        return Shares(self.positions[batch.tokens[0]], self.amounts[batch.tokens[0]])


class Emissions:
    """p(f | e) = (links(e, f) + likeness + A backoff(f | e)) / (links(e) + A).

    The backoff is p(stem f | stem e) p(f | stem f), times the affinity of the two words' classes.
    Stems back off to plain frequency in the same way. Both directions share one table of links.
    """

    def __init__(
        self,
        links: csr_array,
        alike: csr_array,
        priors: csr_array,
        counts: Sequence[np.ndarray],
        stems: Sequence[np.ndarray],
        classes: Sequence[np.ndarray],
        smoothing: Smoothing,
        stem_links: csr_array | None = None,
    ) -> None:
        """The tables are [first words, second words]. `stems` and `classes` number each word.

        A positive prior counts as so many links, and gives the pair great likeness. A negative one
        takes away the pair's links and likeness, which leaves it what other words of the two stems
        give. `stem_links` stands in for the sum of `links` over stems.
        """
        self.counts = counts
        self.linked = links.sum(axis=1), links.sum(axis=0)
        if priors.nnz:
            rejected, known = priors < 0, priors > 0
            links = links - links * rejected + priors.maximum(0)
            alike = alike - alike * rejected + _KNOWN_LIKENESS * known
        if stem_links is None:
            stem_links = membership(stems[0]).T.tocsr() @ links @ membership(stems[1])
        self._stems, self._classes, self._smoothing = stems, classes, smoothing
        self._affinities = _class_affinities(links, classes, smoothing.class_prior)
        self.word_table, self._stem_table = compact(links + alike), compact(stem_links)
        self._statistics = [
            self._word_statistics(side, links.sum(axis=1 - side), stem_links.sum(axis=1 - side))
            for side in (0, 1)
        ]

    def frequencies(self, side: int) -> np.ndarray:
        """float32 [words]: each one's share of the tokens."""
        return self._statistics[side][:, _FREQUENCY]

    def of(
        self, batch: Batch, left_out: tuple[Shares, np.ndarray] | None = None
    ) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """For generating each side: the emissions [cells], and those from no word [its tokens].

        `left_out` has the corpus's shares of the links, and how many copies of each pair gave the
        same. A pair can't vouch for itself, so rare words don't collect the words around them.
        """
        stems = [side.grouped(of) for side, of in zip(batch.sides, self._stems, strict=True)]
        levels = {_WORD: (self.word_table, batch.sides), _STEM: (self._stem_table, stems)}
        own = [np.zeros((2, 2, len(side.ids)), np.float32) for side in batch.sides]
        cells = []
        for level, (table, sides) in levels.items():
            cells.append(batch.look_up(table, sides))
            if left_out:
                shares, copies = left_out[0].of(batch), left_out[1][batch.pairs]
                mentions = [sides[n].first_mentions(table.shape[n]) for n in (0, 1)]
                totals = own[0][level], own[1][level]
                _leave_out(shares, copies, *mentions, batch.cell_starts, cells[level], *totals)
        factors = [
            _token_factors(self._statistics[side], ids, own[side], self._smoothing)
            for side, (ids, _) in enumerate(batch.sides)
        ]
        classes = [side.grouped(of) for side, of in zip(batch.sides, self._classes, strict=True)]
        _combine(*cells, *factors, self._affinities, *classes, batch.cell_starts)
        return cells, [side[_NO_LINK] for side in factors]

    def _word_statistics(self, side: int, links: np.ndarray, stem_links: np.ndarray) -> np.ndarray:
        counts, stems = self.counts[side], self._stems[side]
        # Unseen words don't enter the total, so one sentence's links don't depend on the others.
        total = max(counts.sum(), 1)
        unlinked = np.maximum(counts - self.linked[side], 0)
        one_unlinked = 1 / max(unlinked.sum(), 1)
        columns = np.empty((len(counts), 6), np.float32)
        columns[:, _FREQUENCY] = np.maximum(counts, 1) / total
        columns[:, _STEM_FREQUENCY] = (np.bincount(stems, counts)[stems] + (counts == 0)) / total
        columns[:, _LINKS] = links
        columns[:, _STEM_LINKS] = stem_links[stems]
        columns[:, _UNLINKED_SHARE] = unlinked * one_unlinked
        columns[:, _ONE_UNLINKED] = one_unlinked
        return columns


def word_classes(spellings: Spellings, counts: np.ndarray) -> np.ndarray:
    """A common word or a mark is its own class. The others go by their last two letters."""

    def key(word: str, is_own_class: bool) -> str:
        if is_own_class:
            return f" {word}"
        return "0" if word[-1:].isdigit() else head(word[-2:][::-1].lower(), 2)

    common = counts > max(_COMMON_COUNT, _COMMON_SHARE * counts.sum())
    groups = group_numbers(map(key, spellings.words, common | ~spellings.is_word))
    tokens = np.bincount(groups, counts)
    ranks = np.argsort(np.argsort(-tokens, kind="stable"))
    last = _CLASSES - 1
    classes = np.where(tokens > 0, np.minimum(ranks, last), last)
    return classes.astype(np.int32)[groups]


def _class_affinities(links: csr_array, classes: Sequence[np.ndarray], prior: float) -> np.ndarray:
    """float32 [first classes, second classes]: their links, over what chance would give them.

    `prior` links are added to both. If it is infinite, every affinity is 1.
    """
    first, second = (membership(side, _CLASSES) for side in classes)
    found = (first.T.tocsr() @ links @ second).toarray()
    expected = np.outer(found.sum(axis=1), found.sum(axis=0)) / max(found.sum(), 1)
    return (1 + (found - expected) / (expected + prior)).astype(np.float32)


@compiled
def _leave_out(
    shares: Shares,
    copies: np.ndarray,
    first: FlatSentences,
    second: FlatSentences,
    cell_starts: np.ndarray,
    cells: np.ndarray,
    first_own: np.ndarray,
    second_own: np.ndarray,
) -> None:
    """Take each pair's shares off its cells, and sum its links and occurrences for each token.

    The sides hold first mentions. All is done at those, and then copied to the later mentions.
    """
    for pair in range(len(copies)):
        top, left, corner = first.starts[pair], second.starts[pair], cell_starts[pair]
        height, width = first.starts[pair + 1] - top, second.starts[pair + 1] - left
        for i in range(height):
            row = first.ids[top + i]
            first_own[_OWN_OCCURRENCES, top + row] += copies[pair]
            for slot in range(shares.amounts.shape[1]):
                amount = shares.amounts[top + i, slot] * copies[pair]
                if amount == 0:
                    break
                column = second.ids[left + shares.positions[top + i, slot]]
                cell = corner + row * width + column
                cells[cell] = max(cells[cell] - amount, np.float32(0))
                first_own[_OWN_LINKS, top + row] += amount
                second_own[_OWN_LINKS, left + column] += amount
        for j in range(width):
            second_own[_OWN_OCCURRENCES, left + second.ids[left + j]] += copies[pair]
        for j in range(width):
            column = second.ids[left + j]
            if column < j:
                second_own[_OWN_LINKS, left + j] = second_own[_OWN_LINKS, left + column]
                second_own[_OWN_OCCURRENCES, left + j] = second_own[_OWN_OCCURRENCES, left + column]
                for i in range(height):
                    cells[Index(corner + i * width + j)] = cells[Index(corner + i * width + column)]
        for i in range(height):
            row = first.ids[top + i]
            if row < i:
                first_own[_OWN_LINKS, top + i] = first_own[_OWN_LINKS, top + row]
                first_own[_OWN_OCCURRENCES, top + i] = first_own[_OWN_OCCURRENCES, top + row]
                for j in range(width):
                    cells[Index(corner + i * width + j)] = cells[Index(corner + row * width + j)]


@compiled
def _token_factors(
    statistics: np.ndarray, ids: np.ndarray, own: np.ndarray, smoothing: Smoothing
) -> np.ndarray:
    """[5, tokens]: the parts of the formula that depend on one token only."""
    factors = np.empty((5, len(ids)), np.float32)
    zero = np.float32(0)
    word_prior, stem_prior = np.float32(smoothing.word_prior), np.float32(smoothing.stem_prior)
    for token in range(len(ids)):
        word = statistics[Index(ids[token])]
        links = max(word[_LINKS] - own[_WORD, _OWN_LINKS, token], zero)
        stem_links = max(word[_STEM_LINKS] - own[_STEM, _OWN_LINKS, token], zero)
        own_unlinked = own[_WORD, _OWN_OCCURRENCES, token] - own[_WORD, _OWN_LINKS, token]
        unlinked = max(word[_UNLINKED_SHARE] - max(own_unlinked, zero) * word[_ONE_UNLINKED], zero)
        factors[_STEM_BACKOFF, token] = stem_prior * word[_STEM_FREQUENCY]
        factors[_SHARE_OF_STEM, token] = word[_FREQUENCY] / word[_STEM_FREQUENCY]
        factors[_STEM_WEIGHT, token] = word_prior / (stem_links + stem_prior)
        factors[_NORMALISER, token] = np.float32(1) / (links + word_prior)
        factors[_NO_LINK, token] = (
            smoothing.unlinked * unlinked + smoothing.any_unlinked * word[_FREQUENCY]
        )
    return factors


@compiled
def _combine(
    word_links: np.ndarray,
    stem_links: np.ndarray,
    first_factors: np.ndarray,
    second_factors: np.ndarray,
    affinities: np.ndarray,
    first: FlatSentences,
    second: FlatSentences,
    cell_starts: np.ndarray,
) -> None:
    """Replace the two kinds of links with the emissions of the first side and of the second.

    The sides hold classes.
    """
    for pair in range(len(cell_starts) - 1):
        cell = Index(cell_starts[pair])
        start, end = Index(second.starts[pair]), Index(second.starts[pair + 1])
        for i in range(first.starts[pair], first.starts[pair + 1]):
            backoff, share = first_factors[_STEM_BACKOFF, i], first_factors[_SHARE_OF_STEM, i]
            stem_weight, normaliser = first_factors[_STEM_WEIGHT, i], first_factors[_NORMALISER, i]
            for column in range(end - start):
                j = start + column
                word, stem = word_links[cell + column], stem_links[cell + column]
                affinity = affinities[Index(first.ids[i]), Index(second.ids[j])]
                reverse = (stem + backoff) * share * second_factors[_STEM_WEIGHT, j]
                smoothed = stem + second_factors[_STEM_BACKOFF, j]
                forward = smoothed * second_factors[_SHARE_OF_STEM, j] * stem_weight
                reverse = (word + affinity * reverse) * second_factors[_NORMALISER, j]
                word_links[cell + column] = reverse
                stem_links[cell + column] = (word + affinity * forward) * normaliser
            cell += end - start
