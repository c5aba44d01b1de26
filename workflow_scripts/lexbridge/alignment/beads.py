"""Sentence alignment that needs no model: it learns one from the documents.

A bead is a run of source sentences with the run of target sentences that translates it. A first
path comes from lengths and rare shared spellings. Each round then scores the beads near the path,
finds their posteriors, and fits the words, lengths, layout and priors to the likely ones.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lexbridge.alignment.bead_lattice import (
    NEVER,
    PAIRED,
    TYPES,
    UNRELATED,
    Band,
    Decoding,
    decode,
    first_path,
)
from lexbridge.alignment.bead_layout import (
    Clock,
    Lengths,
    break_weights,
    count_breaks,
    inner_breaks,
    paragraph_ends,
)
from lexbridge.alignment.bead_words import WordModel
from lexbridge.compiled import compiled
from lexbridge.corpus.splitting import Sentence

CONFIDENT = 0.8  # of the pairs with this probability or more, at least 95% are exactly right

_ROUNDS = 5
_SEARCHING_ROUNDS = 3  # that begin with a new first path
_TRUSTING_ROUNDS = 2  # that take the documents for translations, so that words can be learnt
_REACH = 8  # sentences by which a round may leave the path
_LIKELY = 0.5  # the posterior from which a bead is learnt from
_WORD_WEIGHT = 0.5  # of each direction

_PRIOR_BEADS = 30  # that the first priors count as
_TYPE_PRIORS = 0.12 ** (TYPES.sum(axis=1) - 2.0) * np.where(TYPES.min(axis=1) > 1, 1.5, 1)
_TYPE_PRIORS /= _TYPE_PRIORS.sum()
# [state, next state]: paired, source only, target only, unrelated.
_TRANSITIONS = np.array(
    [
        [0.959, 0.02, 0.02, 0.001],
        [0.45, 0.5, 0.04, 0.01],
        [0.45, 0.04, 0.5, 0.01],
        [0.001, 0.001, 0.001, 0.997],
    ]
)
_START = np.array([0.6, 0.05, 0.05, 0.3])


@dataclass(frozen=True)
class Bead:
    """Sentences that translate each other. One without a partner has an empty range beside it."""

    source: range
    target: range
    probability: float  # that exactly these sentences are a pair: 0 if a range is empty


def align_sentences(
    documents: Sequence[tuple[Sequence[Sentence], Sequence[Sentence]]],
    languages: Sequence[str],
    known: Iterable[tuple[str, str]] = (),
) -> list[list[Bead]]:
    """For each pair of documents, beads that hold all its sentences, in order.

    One word model is learnt from all the documents, and from the `known` pairs of words, phrases
    or sentences.
    """
    complete = [sides for sides in documents if all(sides)]
    decodings = iter(_align(complete, languages, known) if complete else ())
    return [_beads(next(decodings)) if all(sides) else _unpaired(*sides) for sides in documents]


class _Document:
    """A document and its translation."""

    def __init__(self, sides: Sequence[Sequence[Sentence]], firsts: np.ndarray) -> None:
        """`firsts` are its first sentences' numbers among all the documents'."""
        self.sides, self.firsts = sides, firsts
        self.spans = [slice(n, n + len(side)) for n, side in zip(firsts, sides, strict=True)]
        self.ends = [np.cumsum([0, *(len(s.text.strip()) + 1 for s in side)]) for side in sides]
        self.breaks = list(map(paragraph_ends, sides))
        self.path = np.zeros((0, 2), int)
        self.likely = np.zeros((0, 2, 2), int)  # [beads, its start and its end, side]

    def search(self, words: WordModel, lengths: Lengths) -> tuple[np.ndarray, float]:
        roots, surprises = zip(*map(lengths.of, (0, 1), self.ends), strict=True)
        return first_path(roots, surprises, words.anchors(self.spans))

    def scores(
        self, band: Band, words: WordModel, lengths: Lengths, all_breaks: np.ndarray
    ) -> np.ndarray:
        """[nodes, TYPES]: the log likelihood ratio of the bead that ends at each node."""
        bands = band, band.transposed()
        by_words = [_WORD_WEIGHT * words.evidence(n, self.spans, bands[n]) for n in (0, 1)]
        weights = break_weights(count_breaks(self.breaks, self.likely), all_breaks)
        roots, by_run = zip(*map(lengths.of, (0, 1), self.ends), strict=True)
        for side in (0, 1):
            by_run[side][:] += inner_breaks(self.breaks[side], weights[2 + side])
        clock = Clock.fit(self.sides, self.likely)
        return _scores(bands, tuple(by_words), roots, by_run, tuple(self.breaks), weights, clock)

    def follow(self, decoding: Decoding) -> None:
        self.path = decoding.path
        steps = np.stack([self.path[:-1], self.path[1:]], axis=1)
        self.likely = steps[decoding.probabilities > _LIKELY]

    def likely_lengths(self) -> np.ndarray:
        """[beads, side]: characters."""
        return np.hstack([np.diff(self.ends[side][self.likely[:, :, side]]) for side in (0, 1)])


def _align(
    pairs: Sequence[Sequence[Sequence[Sentence]]],
    languages: Sequence[str],
    known: Iterable[tuple[str, str]],
) -> list[Decoding]:
    sizes = np.array([[len(side) for side in sides] for sides in pairs])
    documents = list(map(_Document, pairs, np.cumsum(sizes, axis=0) - sizes))
    texts = [[sentence.text for sides in pairs for sentence in sides[n]] for n in (0, 1)]
    words = WordModel(texts, languages, known)
    characters = [np.concatenate([np.diff(d.ends[n]) for d in documents]) for n in (0, 1)]
    guesses = Lengths.guesses(characters)
    lengths = max(guesses, key=lambda guess: sum(d.search(words, guess)[1] for d in documents))
    types, transitions = _TYPE_PRIORS, _TRANSITIONS.copy()

    for number in range(_ROUNDS):
        allowed = np.ones(len(_START))
        allowed[UNRELATED] = number >= _TRUSTING_ROUNDS
        all_breaks = np.sum([count_breaks(d.breaks, d.likely) for d in documents], axis=0)
        decodings = []
        for document in documents:
            if number < _SEARCHING_ROUNDS:
                document.path, _ = document.search(words, lengths)
            band = Band.around(document.path, _REACH)
            scores = document.scores(band, words, lengths, all_breaks)
            scores += np.log(types)
            decodings.append(decode(band, scores, _START * allowed, transitions * allowed))
            document.follow(decodings[-1])
        if number < _ROUNDS - 1:
            words.learn(np.concatenate([d.likely + d.firsts for d in documents]))
            lengths = lengths.refitted(np.concatenate([d.likely_lengths() for d in documents]))
            types = _refitted(_TYPE_PRIORS, [decoding.types for decoding in decodings])
            after_beads = [decoding.transitions[PAIRED] for decoding in decodings]
            transitions[PAIRED] = _refitted(_TRANSITIONS[PAIRED], after_beads)
    return decodings


def _refitted(priors: np.ndarray, counts: Sequence[np.ndarray]) -> np.ndarray:
    total = _PRIOR_BEADS * priors + np.sum(counts, axis=0)
    return total / total.sum()


def _beads(decoding: Decoding) -> list[Bead]:
    steps = zip(pairwise(decoding.path.tolist()), decoding.probabilities.tolist(), strict=True)
    return [Bead(range(a[0], b[0]), range(a[1], b[1]), chance) for (a, b), chance in steps]


def _unpaired(source: Sequence[Sentence], target: Sequence[Sentence]) -> list[Bead]:
    beads = [Bead(range(n, n + 1), range(0), 0.0) for n in range(len(source))]
    return beads + [Bead(range(0), range(n, n + 1), 0.0) for n in range(len(target))]


@compiled
def _scores(
    bands: tuple[Band, Band],
    by_words: tuple[np.ndarray, np.ndarray],
    roots: tuple[np.ndarray, np.ndarray],
    by_run: tuple[np.ndarray, np.ndarray],
    breaks: tuple[np.ndarray, np.ndarray],
    by_breaks: np.ndarray,
    clock: Clock,
) -> np.ndarray:
    rows, columns = bands
    scores = np.full((len(by_words[0]), len(TYPES)), NEVER, np.float32)
    for i in range(1, len(rows.low)):
        for j in range(max(rows.low[i], 1), rows.high[i]):
            node, mirrored = rows.offsets[i] + j, columns.offsets[j] + i
            for kind in range(len(TYPES)):
                a, b = TYPES[kind, 0], TYPES[kind, 1]
                if j - b + 1 < max(rows.low[i], 1) or i - a + 1 < max(columns.low[j], 1):
                    continue
                distance = roots[0][i, a - 1] - roots[1][j, b - 1]
                score = np.log(0.375) - 2.5 * np.log(1 + distance * distance / 4)
                score += by_run[0][i, a - 1] + by_run[1][j, b - 1]
                score += by_breaks[breaks[0][i], breaks[1][j]]
                for back in range(b):
                    score += by_words[0][node - back, a - 1]
                for back in range(a):
                    score += by_words[1][mirrored - back, b - 1]
                if clock.height > 0:
                    early = clock.source[i - a, 0] - clock.target[j - b, 0]
                    late = clock.source[i - 1, 1] - clock.target[j - 1, 1]
                    for seconds in (early, late):
                        peak = clock.height * np.exp(-abs(seconds) / clock.spread)
                        score += np.log(clock.floor + peak) / 2
                scores[node, kind] = score
    return scores
