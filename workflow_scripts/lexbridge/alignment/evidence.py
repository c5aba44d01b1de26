"""Evidence that two sentences translate each other, from their lengths and their words.

Evidence is a log-likelihood ratio: above 0 it speaks for a pair, and below 0 against it. Unknown
words add nothing to it, so a passage on a new subject looks neither right nor wrong.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import regex
from anyascii import anyascii
from scipy.sparse import csr_array, vstack

from lexbridge.compiled import compiled
from lexbridge.corpus.sentences import number_tokens
from lexbridge.corpus.text import UNSPACED
from lexbridge.sparse import compact, indicator, values

FARTHEST = 8  # by how many sentences a translation is looked for, on either side
OFFSETS = np.arange(-FARTHEST, FARTHEST + 1)

_WORD = regex.compile(
    rf"\p{{Han}}|(?P<unspaced>[{UNSPACED.pattern}--\p{{Han}}]+)"
    rf"|\d+|[\p{{L}}\p{{M}}--{UNSPACED.pattern}]+|[?!%]",
    regex.V1,
)
_STEM_LETTERS = 5
_MOST_STEMS = 200  # of a sentence that is learnt from, since its cost grows with their square
_FOLDS, _LONGEST_BLOCK = 5, 40
_LEAST_CORRELATION = 0.15  # of two stems that translate each other
_NEAR_BEST = 0.7  # the share of both stems' best correlation that they must reach
_SAME_SPELLING = 0.5  # the chance that a stem which both languages have stands for itself
_HIGHEST_CHANCE = 0.8  # of a stem, given a sentence in the other language
_LENGTH_WINDOW = 50  # sentences
_LEAST_SPREAD = 0.1  # of the logarithm of a ratio of lengths


@dataclass(frozen=True)
class Bags:
    """One language's sentences as sets of stems, which need no tokenizer."""

    stems: list[str]
    presence: csr_array  # [sentences, stems]: 1 where the sentence has the stem
    log_lengths: np.ndarray  # [sentences], of characters
    is_first: np.ndarray  # [sentences]: whether no earlier sentence is the same

    @classmethod
    def of(cls, sentences: Sequence[str]) -> "Bags":
        tokens, sentence_tokens = _counted(map(str.split, sentences))
        stems, token_stems = _counted(map(_stems, tokens))
        presence = (sentence_tokens @ token_stems).sign()
        firsts: dict[str, int] = {}
        is_first = [firsts.setdefault(text, row) == row for row, text in enumerate(sentences)]
        log_lengths = np.log([len(sentence) + 3 for sentence in sentences])
        return cls(stems, presence, log_lengths, np.array(is_first))

    @property
    def sizes(self) -> np.ndarray:
        """[sentences]: the number of stems."""
        return np.diff(self.presence.indptr)


def _stems(token: str) -> list[str]:
    """Han characters, pairs of other unspaced letters, and the starts of words in ASCII.

    Stems are matched across languages as strings here, where `bead_words.stems` keeps each script.
    """
    bare = token.strip(",.;:")
    if bare.isascii() and bare.isalpha():  # most tokens
        return [bare[:_STEM_LETTERS].lower()]
    stems = []
    for match in _WORD.finditer(token.casefold()):
        word = match[0]
        if match["unspaced"]:
            stems += [word[start : start + 2] for start in range(max(len(word) - 1, 1))]
        elif UNSPACED.match(word):
            stems.append(word)
        else:
            stems.append(anyascii(word).lower()[:_STEM_LETTERS])
    return stems


def _counted(rows: Iterable[Sequence[str]]) -> tuple[list[str], csr_array]:
    """The distinct strings, and [rows, strings]: how often each row has each."""
    numbered, strings = number_tokens(rows)
    ones = np.ones(len(numbered.ids), np.float32)
    starts = np.append(numbered.starts, len(ones)).astype(np.int32)
    return strings, csr_array((ones, numbered.ids, starts), (len(numbered), len(strings)))


def length_evidence(source: Bags, target: Bags) -> np.ndarray:
    """[sentences, OFFSETS]: for source sentence n and target sentence n + offset.

    The logarithm of a ratio of lengths has Student's distribution, with 4 degrees of freedom. Its
    spread among translations is taken from each window's best offset, so a shift doesn't hide it.
    """
    count = len(source.log_lengths)
    neighbours = target.log_lengths.take(np.arange(count)[:, None] + OFFSETS, mode="wrap")
    ratios = neighbours - source.log_lengths[:, None]
    deviations = np.abs(ratios - np.median(ratios))
    windows = np.array_split(deviations, max(count // _LENGTH_WINDOW, 1))
    among_translations = np.median([window.mean(axis=0).min() for window in windows])

    def log_density(spread: float) -> np.ndarray:
        spread = max(spread, _LEAST_SPREAD)
        return -2.5 * np.log1p((deviations / spread) ** 2 / 4) - np.log(spread)

    return log_density(float(among_translations)) - log_density(deviations.mean())


class StemModel:
    """Which stems translate which, learnt from how often they stand in one pair.

    The text is dealt out to folds in blocks. A sentence is judged by what the other folds teach,
    so that no pair vouches for itself.
    """

    def __init__(self, source: Bags, target: Bags, partners: np.ndarray) -> None:
        """`partners` has the number of each source sentence's target, or -1."""
        count = len(partners)
        self._sides = source, target
        block = min(_LONGEST_BLOCK, count // _FOLDS + 1)
        self.folds = (np.arange(count) // block) % _FOLDS
        usable = [side.is_first & (side.sizes <= _MOST_STEMS) for side in self._sides]
        self.learnt = np.flatnonzero((partners >= 0) & usable[0] & usable[1][partners])
        pairs = source.presence[self.learnt], target.presence[partners[self.learnt]]
        table = _StemPairs(*pairs, _same_spellings(source.stems, target.stems))
        forward, backward = [], []
        for fold in range(_FOLDS):
            rows = np.flatnonzero(self.folds == fold)
            near_the_fold = np.isin(self.learnt, rows[:, None] + OFFSETS)
            hazards, frequencies = table.without(np.flatnonzero(near_the_fold))
            forward.append(_Expectation.of(source.presence[rows] @ hazards[0], frequencies[1]))
            backward.append(_Expectation.of(target.presence[rows] @ hazards[1], frequencies[0]))
        places = np.argsort(np.argsort(self.folds, kind="stable"))  # of each sentence, fold by fold
        self._forward = _Expectation.joined(forward, places)
        self._backward = _Expectation.joined(backward, places)

    def nearby(self) -> np.ndarray:
        """[sentences, OFFSETS]: the evidence for source n and target n + offset; NaN outside."""
        forward = self._forward.nearby(self._sides[1].presence)
        backward = self._backward.nearby(self._sides[0].presence)
        count = len(self.folds)
        targets = np.arange(count)[:, None] + OFFSETS
        evidence = (forward + backward[targets % count, FARTHEST - OFFSETS]) / 2
        return np.where((targets >= 0) & (targets < count), evidence, np.nan)

    def between(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """[sources, targets]: the evidence for each two of these sentences."""
        forward = self._forward.crossed(sources, self._sides[1].presence[targets])
        backward = self._backward.crossed(targets, self._sides[0].presence[sources])
        return (forward + backward.T) / 2


def _same_spellings(source: Sequence[str], target: Sequence[str]) -> csr_array:
    """[source stems, target stems]: 1 for names, numbers and loans. Short words agree by chance."""
    columns = {stem: n for n, stem in enumerate(target) if len(stem) > 3 or not stem.isalpha()}
    cells = [(row, columns[stem]) for row, stem in enumerate(source) if stem in columns]
    return indicator(cells, (len(source), len(target)))


class _StemPairs:
    """The pairs of stems that may translate each other, with their counts of sentence pairs."""

    def __init__(self, source: csr_array, target: csr_array, same_spellings: csr_array) -> None:
        self._sides, self._same_spellings = (source, target), same_spellings
        self._counts = source.sum(axis=0), target.sum(axis=0)
        together = (source.T @ target).tocoo()
        repeated = together.data > 1
        stems = together.row[repeated], together.col[repeated]
        joint = together.data[repeated]
        counts = self._counts[0][stems[0]], self._counts[1][stems[1]]
        likely = _correlations(joint, *counts, source.shape[0]) > _LEAST_CORRELATION
        self._stems, self._joint = (stems[0][likely], stems[1][likely]), joint[likely]

    def without(self, rows: np.ndarray) -> tuple[list[csr_array], list[np.ndarray]]:
        """What the other sentence pairs teach: each side's hazards, and its stems' frequencies.

        Hazards are [the side's stems, the other's]: -log(1 - the chance that one gives the other).
        """
        left_out = [side[rows] for side in self._sides]
        total = self._sides[0].shape[0] - len(rows)
        counts = [self._counts[side] - left_out[side].sum(axis=0) for side in (0, 1)]
        joint = self._joint - values(csr_array(left_out[0].T @ left_out[1]), *self._stems)
        alone = [counts[side][self._stems[side]] for side in (0, 1)]
        correlations = _correlations(joint, alone[0], alone[1], total) * (joint > 1)
        kept = correlations > _LEAST_CORRELATION
        for side in (0, 1):
            best = np.zeros(len(counts[side]))
            np.maximum.at(best, self._stems[side], correlations)
            kept &= correlations >= _NEAR_BEST * best[self._stems[side]]
        cells = self._stems[0][kept], self._stems[1][kept]
        hazards = []
        for side in (0, 1):
            # How much likelier the other stem is beside this one than anywhere.
            frequency = alone[1 - side] / (total + 1)
            chances = (joint - alone[side] * frequency) / (alone[side] + 2) / (1 - frequency)
            table = csr_array((chances[kept], cells), self._same_spellings.shape)
            table = table.maximum(_SAME_SPELLING * self._same_spellings)
            table.data = -np.log1p(-table.data)
            hazards.append(csr_array(table.T) if side else table)
        return hazards, [(count + 1) / (total + 2) for count in counts]


def _correlations(joint: np.ndarray, one: np.ndarray, other: np.ndarray, total: int) -> np.ndarray:
    """The phi coefficient, from counts. It is shrunk where they are small."""
    variances = (one + 1.0) * (other + 1) * (total + 1 - one) * (total + 1 - other)
    return (joint * total - one * other) / np.sqrt(variances)


@dataclass(frozen=True)
class _Expectation:
    """What each sentence expects of its translation.

    A stem of frequency p is present with the chance q = 1 - (1 - p) exp(-hazard), a noisy OR. Its
    presence counts log(q / p), and its absence log((1 - q) / (1 - p)) = -hazard.
    """

    gains: csr_array  # [sentences, the other's stems]: of a stem's presence over its absence
    if_none: np.ndarray  # [sentences]: the evidence if all are absent

    @classmethod
    def of(cls, hazards: csr_array, frequencies: np.ndarray) -> "_Expectation":
        hazards.data = np.minimum(hazards.data, -np.log1p(-_HIGHEST_CHANCE))
        p = frequencies[hazards.indices]
        q = 1 - (1 - p) * np.exp(-hazards.data)
        gains = hazards.copy()
        gains.data = (np.log(q / p) + hazards.data).astype(np.float32)
        return cls(gains, -hazards.sum(axis=1))

    @classmethod
    def joined(cls, parts: Sequence["_Expectation"], places: np.ndarray) -> "_Expectation":
        gains = vstack([part.gains for part in parts], "csr")[places]
        return cls(gains, np.concatenate([part.if_none for part in parts])[places])

    def nearby(self, translations: csr_array) -> np.ndarray:
        gains, stems = compact(self.gains), compact(translations)
        tables = gains.indptr, gains.indices, gains.data, stems.indptr, stems.indices
        return self.if_none[:, None] + _gains_nearby(*tables, gains.shape[1])

    def crossed(self, rows: np.ndarray, translations: csr_array) -> np.ndarray:
        return self.if_none[rows, None] + (self.gains[rows] @ translations.T).toarray()


@compiled
def _gains_nearby(
    gain_starts: np.ndarray,
    gain_stems: np.ndarray,
    gains: np.ndarray,
    starts: np.ndarray,
    stems: np.ndarray,
    width: int,
) -> np.ndarray:
    """[sentences, OFFSETS]: a sentence's gains, summed over each nearby translation's stems."""
    count = len(starts) - 1
    sums, by_stem = np.zeros((count, 2 * FARTHEST + 1)), np.zeros(width)
    for row in range(count):
        for place in range(gain_starts[row], gain_starts[row + 1]):
            by_stem[gain_stems[place]] = gains[place]
        for other in range(max(0, row - FARTHEST), min(count, row + FARTHEST + 1)):
            for place in range(starts[other], starts[other + 1]):
                sums[row, other - row + FARTHEST] += by_stem[stems[place]]
        for place in range(gain_starts[row], gain_starts[row + 1]):
            by_stem[gain_stems[place]] = 0
    return sums
