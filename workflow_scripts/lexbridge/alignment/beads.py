"""Sentence alignment that needs no model: it learns one from the documents.

A bead is a run of source sentences with the run of target sentences that translates it. A first
path comes from lengths and rare shared spellings. Each round then scores the beads near the path,
finds their posteriors, and fits the words, lengths, layout and priors to the likely ones.

Rounds of this would find a fit for any two texts: words that meet twice by chance get linked, and
each meeting vouches for the other. So once the beads settle, each half of the text is judged by
a word model of the other half alone, and what that finds unrelated stays improbable.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lexbridge.alignment.bead_lattice import (
    NEVER,
    PAIRED,
    SOURCE_ONLY,
    TARGET_ONLY,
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
    break_kinds,
    break_weights,
    count_breaks,
    inner_breaks,
)
from lexbridge.alignment.bead_words import WordModel
from lexbridge.compiled import compiled
from lexbridge.corpus.splitting import Sentence

CONFIDENT = 0.9  # of the pairs with this probability or more, at least 95% are exactly right

_MOST_ROUNDS = 4  # before the halves are judged, and again after
_SETTLED = 0.93  # the share of beads that a round must keep, to be the last
_BLOCK = 40  # the most consecutive sentences that fall in one half
_REACH = 5  # sentences by which a round may leave the path
_JUDGING_REACH = 2  # a narrow band, so that "nearby" sentences are those on the same topic
_TOLL = 0.6  # what a bead must earn there, since sentences on one topic share a little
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
_GAP_DOUBT = 0.3  # gaps are found too often, since they also explain what is freely translated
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
    aligned = iter(_align(complete, languages, known) if complete else ())
    return [next(aligned) if all(sides) else _unpaired(*sides) for sides in documents]


class _Model(NamedTuple):
    """What is learnt from all the documents together."""

    words: WordModel
    lengths: Lengths
    breaks: np.ndarray  # the sum of `count_breaks`
    types: np.ndarray
    transitions: np.ndarray = _TRANSITIONS

    def refitted(self, documents: Sequence["_Document"]) -> "_Model":
        """All but the words."""
        transitions = _TRANSITIONS.copy()
        after_beads = [d.decoding.transitions[PAIRED] for d in documents]
        transitions[PAIRED] = _smoothed(after_beads, _TRANSITIONS[PAIRED])
        transitions[PAIRED, [SOURCE_ONLY, TARGET_ONLY]] *= _GAP_DOUBT
        return self._replace(
            lengths=self.lengths.refitted(np.concatenate([d.likely_lengths() for d in documents])),
            breaks=np.sum([count_breaks(d.breaks, d.likely) for d in documents], axis=0),
            types=_smoothed([d.decoding.types for d in documents], _TYPE_PRIORS),
            transitions=transitions,
        )

    def decode(self, band: Band, scores: np.ndarray, *, trusting: bool = False) -> Decoding:
        allowed = np.ones(len(_START))
        allowed[UNRELATED] = not trusting
        scores += np.log(self.types)
        return decode(band, scores, _START * allowed, self.transitions * allowed)


class _Document:
    """A document and its translation."""

    decoding: Decoding  # of the last round

    def __init__(self, sides: Sequence[Sequence[Sentence]], firsts: np.ndarray) -> None:
        """`firsts` are its first sentences' numbers among all the documents'."""
        self.sides, self.firsts = sides, firsts
        self.spans = [slice(n, n + len(side)) for n, side in zip(firsts, sides, strict=True)]
        self.ends = [np.cumsum([0, *(len(s.text.strip()) + 1 for s in side)]) for side in sides]
        self.breaks = list(map(break_kinds, sides))
        self.related = np.ones(len(sides[0]))  # the probability for each source sentence
        self.likely = np.zeros((0, 2, 2), int)  # [beads, its start and its end, side]

    def search(self, model: _Model) -> tuple[np.ndarray, float]:
        roots, surprises = zip(*map(model.lengths.of, (0, 1), self.ends), strict=True)
        return first_path(roots, surprises, model.words.anchors(self.spans), model.types)

    def realign(self, model: _Model, *, trusting: bool) -> None:
        path = self.search(model)[0] if trusting else self.decoding.path
        band = Band.around(path, _REACH)
        self._follow(model.decode(band, self._scores(band, model), trusting=trusting))

    def judge(self, model: _Model, halves: np.ndarray, others: Sequence[WordModel]) -> None:
        """Find `related`. `others` has the word model to judge each of the `halves` by."""
        band = Band.around(self.decoding.path, _JUDGING_REACH)
        scores, second = (
            self._scores(band, model._replace(words=words), judging=True) for words in others
        )
        in_second = np.repeat(np.append(False, halves[self.spans[0]]), band.high - band.low)
        np.copyto(scores, second, where=in_second[:, None])
        self.related = np.maximum(1 - model.decode(band, scores - _TOLL).unrelated, 0)
        self._follow(self.decoding)

    def likely_lengths(self) -> np.ndarray:
        """[beads, side]: characters."""
        return np.hstack([np.diff(self.ends[side][self.likely[:, :, side]]) for side in (0, 1)])

    def beads(self) -> list[Bead]:
        steps = zip(pairwise(self.decoding.path.tolist()), self._probabilities(), strict=True)
        return [Bead(range(a[0], b[0]), range(a[1], b[1]), float(p)) for (a, b), p in steps]

    def _probabilities(self) -> np.ndarray:
        related = self.related.take(self.decoding.path[:-1, 0], mode="clip")
        return np.minimum(self.decoding.probabilities, related)

    def _follow(self, decoding: Decoding) -> None:
        self.decoding = decoding
        steps = np.stack([decoding.path[:-1], decoding.path[1:]], axis=1)
        self.likely = steps[self._probabilities() > _LIKELY]

    def _scores(self, band: Band, model: _Model, *, judging: bool = False) -> np.ndarray:
        """[nodes, TYPES]: the log likelihood ratio of the bead that ends at each node."""
        bands = band, band.transposed()
        by_words = tuple(
            model.words.evidence(side, self.spans, bands[side], beyond_topic=judging)
            for side in (0, 1)
        )
        weights = break_weights(count_breaks(self.breaks, self.likely), model.breaks)
        roots, by_run = zip(*map(model.lengths.of, (0, 1), self.ends), strict=True)
        for side in (0, 1):
            by_run[side][:] += inner_breaks(self.breaks[side], weights[side - 2])
        clock = Clock.fit(self.sides, self.likely)
        return _scores(bands, by_words, roots, by_run, tuple(self.breaks), weights, clock)


def _align(
    pairs: Sequence[Sequence[Sequence[Sentence]]],
    languages: Sequence[str],
    known: Iterable[tuple[str, str]],
) -> list[list[Bead]]:
    sizes = np.array([[len(side) for side in sides] for sides in pairs])
    documents = list(map(_Document, pairs, np.cumsum(sizes, axis=0) - sizes))
    texts = [[sentence.text for sides in pairs for sentence in sides[n]] for n in (0, 1)]
    words = WordModel(texts, languages, known)
    model = _first_model(documents, words)
    for document in documents:
        document.realign(model, trusting=True)
    model = _iterate(documents, model, trusting=True)
    _judge(documents, model.refitted(documents), len(texts[0]))
    _iterate(documents, model, trusting=False)
    return [document.beads() for document in documents]


def _iterate(documents: Sequence[_Document], model: _Model, *, trusting: bool) -> _Model:
    """Learn and align in turn. `trusting` rounds take the documents for translations."""
    for _ in range(_MOST_ROUNDS):
        before = _likely(documents)
        model = model.refitted(documents)._replace(words=model.words.trained(before))
        for document in documents:
            document.realign(model, trusting=trusting)
        old, new = ({bead.tobytes() for bead in beads} for beads in (before, _likely(documents)))
        if len(old & new) >= _SETTLED * len(new):
            break
    return model


def _first_model(documents: Sequence[_Document], words: WordModel) -> _Model:
    """One side may have more sentences as the other lacks a part, or as it splits them finer."""
    characters = [np.concatenate([np.diff(d.ends[n]) for d in documents]) for n in (0, 1)]
    no_breaks = count_breaks(documents[0].breaks, documents[0].likely)
    excess = len(characters[1]) / len(characters[0])
    rates = [1.0] if 0.97 < excess < 1.03 else [1.0, np.clip(excess, 1 / 4, 4)]
    models = [_Model(words, Lengths.guess(characters, r), no_breaks, _tilted(r)) for r in rates]
    if len(models) == 1:
        return models[0]
    return max(models, key=lambda model: sum(d.search(model)[1] for d in documents))


def _tilted(rate: float) -> np.ndarray:
    """The priors of the types, leaning so as to give `rate` target sentences for a source one."""
    priors = _TYPE_PRIORS * np.exp(np.outer(np.linspace(-4, 4, 161), TYPES[:, 1] - TYPES[:, 0]))
    sources, targets = (priors @ TYPES).T
    nearest = priors[np.abs(np.log(targets / sources / rate)).argmin()]
    return nearest / nearest.sum()


def _judge(documents: Sequence[_Document], model: _Model, sentences: int) -> None:
    """The halves are alternate blocks of source sentences, since neighbours share their words."""
    halves = np.arange(sentences) // min(sentences // 4 + 1, _BLOCK) % 2 == 1
    beads = _likely(documents)
    others = [model.words.trained(beads[halves[beads[:, 0, 0]] != half]) for half in (0, 1)]
    for document in documents:
        document.judge(model, halves, others)


def _likely(documents: Sequence[_Document]) -> np.ndarray:
    return np.concatenate([document.likely + document.firsts for document in documents])


def _smoothed(counts: Sequence[np.ndarray], priors: np.ndarray) -> np.ndarray:
    total = _PRIOR_BEADS * priors + np.sum(counts, axis=0)
    return total / total.sum()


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
                if a > i or b > j:
                    continue
                distance = roots[0][i, a - 1] - roots[1][j, b - 1]
                score = np.log(0.375) - 2.5 * np.log(1 + distance * distance / 4)
                score += by_run[0][i, a - 1] + by_run[1][j, b - 1]
                score += by_breaks[breaks[0][i], breaks[1][j]]
                score += _WORD_WEIGHT * (by_words[0][node, kind] + by_words[1][mirrored, kind])
                if clock.height > 0:
                    early = clock.source[i - a, 0] - clock.target[j - b, 0]
                    late = clock.source[i - 1, 1] - clock.target[j - 1, 1]
                    for seconds in (early, late):
                        peak = clock.height * np.exp(-abs(seconds) / clock.spread)
                        score += np.log(clock.floor + peak) / 2
                scores[node, kind] = score
    return scores
