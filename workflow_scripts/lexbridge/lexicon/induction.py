"""The method `lexbridge`: from a corpus to aligners, lexicons and vectors that agree with them."""

import logging
import time
from collections.abc import Mapping
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment.aligner import Aligner, train_aligner
from lexbridge.alignment.spelling import Spellings
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import Sentences
from lexbridge.corpus.vocabulary import RESERVED
from lexbridge.embeddings.verse_svd import occurrences
from lexbridge.evaluation.neighbours import unit
from lexbridge.lexicon.features import Language, gather
from lexbridge.lexicon.ranker import Ranking

log = logging.getLogger(__name__)

Pair = tuple[str, str]


def train_aligners(corpus: Corpus, unordered: int, ordered: int) -> dict[Pair, Aligner]:
    """An aligner for each two languages, in alphabetical order. `corpus` must keep every word."""
    spellings = {code: Spellings(own.words) for code, own in corpus.vocabularies.items()}
    aligners = {}
    for pair in combinations(corpus.languages, 2):
        start = time.monotonic()
        sides = [unreserved(corpus.train[code]) for code in pair]
        aligners[pair] = train_aligner(sides, [spellings[c] for c in pair], unordered, ordered)
        log.info("aligned %s and %s in %.0f s", *pair, time.monotonic() - start)
    return aligners


def unreserved(side: Sentences) -> Sentences:
    return Sentences(side.ids - RESERVED, side.lengths)


def describe(
    corpus: Corpus, pair: Pair, min_count: int, vectors: Mapping[str, np.ndarray]
) -> list[Language]:
    both = np.all([corpus.train[code].lengths > 0 for code in pair], axis=0)
    return [
        Language(
            Spellings(vocabulary.words),
            occurrences(corpus.train[code].take(np.flatnonzero(both)), len(vocabulary))[RESERVED:],
            len(vocabulary.frequent(min_count)),
            vectors.get(code),
        )
        for code, vocabulary in ((code, corpus.vocabularies[code]) for code in pair)
    ]


def induce_lexicons(
    corpus: Corpus,
    aligners: Mapping[Pair, Aligner],
    min_count: int,
    vectors: Mapping[str, np.ndarray],
) -> dict[Pair, csr_array]:
    """A lexicon in each direction. `vectors` are a neural model's, or empty."""
    ranking, lexicons = Ranking.shipped(with_vectors=bool(vectors)), {}
    for pair, aligner in aligners.items():
        one, other = describe(corpus, pair, min_count, vectors)
        for key, own, source, target in (
            (pair, aligner, one, other),
            (pair[::-1], aligner.reversed(), other, one),
        ):
            shape = source.listed, target.listed
            lexicons[key] = ranking.lexicon(gather(own, source, target), own.counts[0], shape)
    return lexicons


def retrofit(
    vectors: Mapping[str, np.ndarray], lexicons: Mapping[Pair, csr_array], seed: int
) -> dict[str, np.ndarray]:
    """Move each word towards its translations (after Faruqui et al. 2015).

    Some noise first sets apart the rare words that occur in the same verses.
    """
    rng, share = np.random.default_rng(seed), 1 / (len(vectors) - 1)
    start = {
        code: unit(unit(own) + 0.7 * unit(rng.standard_normal(own.shape, dtype=np.float32)))
        for code, own in vectors.items()
    }
    moved = dict(start)
    for (source, target), scores in lexicons.items():
        pull = scores + lexicons[target, source].T
        moved[source] = moved[source] + np.float32(share) * (pull @ start[target])
    return {code: unit(own) for code, own in moved.items()}
