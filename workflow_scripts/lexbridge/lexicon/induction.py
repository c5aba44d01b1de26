"""The method `lexbridge`: from a corpus to aligners, lexicons and vectors that agree with them."""

import logging
import time
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from lexbridge.alignment import eflomal
from lexbridge.alignment.aligner import Aligner
from lexbridge.alignment.bitext import Bitext
from lexbridge.alignment.spelling import Spellings
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import RESERVED, Sentences
from lexbridge.embeddings.model_file import Model
from lexbridge.embeddings.subword_init import svd_vectors
from lexbridge.evaluation.neighbours import unit
from lexbridge.lexicon.features import Direction, directions
from lexbridge.lexicon.profiles import Language
from lexbridge.lexicon.ranker import Ranker
from lexbridge.settings.methods import AlignerSettings
from lexbridge.sparse import values

log = logging.getLogger(__name__)

Priors = Mapping[Pair, tuple[list[Pair], list[Pair]]]  # known and rejected words, by languages


def train_aligners(
    corpus: Corpus, settings: AlignerSettings, priors: Priors | None = None, threads: int = 1
) -> dict[Pair, Aligner]:
    """An aligner for each of the corpus's pairs of languages. `corpus` must keep every word."""
    spellings = {code: Spellings(known.words) for code, known in corpus.vocabularies.items()}
    aligners = {}
    for pair in corpus.pairs:
        start = time.monotonic()
        sides = [unreserved(corpus.train[code]) for code in pair]
        text = Bitext(sides, [spellings[code] for code in pair])
        known, rejected = (priors or {}).get(pair, ([], []))
        aligners[pair] = Aligner.train(text, settings, known, rejected, threads)
        log.info("aligned %s and %s in %.0f s", *pair, time.monotonic() - start)
    return aligners


def unreserved(side: Sentences) -> Sentences:
    return Sentences(side.ids - RESERVED, side.lengths)


def describe(
    corpus: Corpus, pair: Pair, min_count: int, vectors: Mapping[str, np.ndarray]
) -> list[Language]:
    """Both languages, in the sentences that they share. `corpus` must keep every word."""
    shared = np.flatnonzero(np.all([corpus.train[code].lengths > 0 for code in pair], axis=0))
    return [
        Language(
            Spellings(corpus.vocabularies[code].words),
            unreserved(corpus.train[code].take(shared)),
            len(corpus.vocabularies[code].frequent(min_count)),
            vectors.get(code),
        )
        for code in pair
    ]


def induce(
    corpus: Corpus,
    aligners: Mapping[Pair, Aligner],
    ranker: Ranker,
    min_count: int,
    size: int,
    seed: int,
    neural: Model | None = None,
) -> Model:
    """A lexicon in each direction, and vectors of that `size` which agree with them."""
    words, lexicons = corpus.frequent(min_count).words, {}
    for pair, aligner in aligners.items():
        languages = describe(corpus, pair, min_count, neural.vectors if neural else {})
        for way, direction in zip((pair, pair[::-1]), directions(aligner, *languages), strict=True):
            lexicons[way] = rank(direction, ranker)
    start = neural.vectors if neural else svd_vectors(corpus, size, seed)
    vectors = retrofit({code: start[code][: len(words[code])] for code in words}, lexicons, seed)
    return Model(words, vectors, lexicons, record=neural.record if neural else {})


def rank(direction: Direction, ranker: Ranker, words: np.ndarray | None = None) -> csr_array:
    """[source words, target words]: the best candidates' scores, for all words or only these."""
    words = np.arange(direction.shape[0]) if words is None else words
    return ranker.lexicon(direction.candidates(words), direction.shape)


def lexicon_of_links(links: csr_array, source: Language, target: Language) -> csr_array:
    """Without a ranker: two words' links, over co-occurrences plus 20 (Shi et al. 2021)."""
    listed = links[: source.listed, : target.listed].tocoo()
    together = values(csr_array(source.occurrences @ target.occurrences.T), listed.row, listed.col)
    return csr_array((listed.data / (together + 20), listed.coords), listed.shape)


def eflomal_link_counts(languages: Sequence[Language], prefix: int) -> csr_array:
    sides, spellings = [side.sentences for side in languages], [s.spellings for s in languages]
    return eflomal.link_counts(sides, spellings, prefix)


def retrofit(
    vectors: Mapping[str, np.ndarray], lexicons: Mapping[Pair, csr_array], seed: int
) -> dict[str, np.ndarray]:
    """Move each word towards its translations (after Faruqui et al. 2015).

    Some noise first sets apart the rare words that occur in the same sentences.
    """
    rng, partners = np.random.default_rng(seed), Counter(source for source, _ in lexicons)
    start = {
        code: unit(unit(matrix) + 0.7 * unit(rng.standard_normal(matrix.shape, dtype=np.float32)))
        for code, matrix in vectors.items()
    }
    moved = dict(start)
    for (source, target), scores in lexicons.items():
        pull = (scores + lexicons[target, source].T) @ start[target]
        moved[source] = moved[source] + pull / np.float32(partners[source])
    return {code: unit(matrix) for code, matrix in moved.items()}
