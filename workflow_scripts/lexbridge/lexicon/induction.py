"""Lexicon induction: from a corpus to aligners, ranked translations and vectors that agree.

That is the method `lexbridge`. A model without a lexicon of its own ranks by its nearest vectors.
"""

import logging
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import expit

from lexbridge.alignment import eflomal
from lexbridge.alignment.aligner import Aligner
from lexbridge.alignment.bitext import Bitext
from lexbridge.alignment.spelling import Spellings
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import RESERVED, Sentences
from lexbridge.embeddings.model_file import Model
from lexbridge.embeddings.subword_init import svd_vectors
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.neighbours import csls_blocks, nearest, unit
from lexbridge.lexicon.features import Candidates, Direction, Language, directions
from lexbridge.lexicon.store import HIGHEST_SCORE, Entry
from lexbridge.settings.methods import AlignerSettings
from lexbridge.sparse import marks, ranks, top, values
from lexbridge.weights import Weights, shipped_file

log = logging.getLogger(__name__)

Priors = Mapping[Pair, tuple[list[Pair], list[Pair]]]  # known and rejected words, by languages

_CANDIDATES = 10  # kept for each word
_SHOWN, _LEAST_SCORE = 5, 0.01  # for any candidate but a word's first
_LAYERS = ("first", "first_bias", "second", "rivals", "second_bias", "output", "output_bias")


def weights_file(setting: str | None) -> Path:
    """The file that `ranker.weights` names, or the package's copy of results/ranker.json."""
    return Path(setting).expanduser() if setting else shipped_file("ranker")


@dataclass(frozen=True)
class Ranker:
    """Two hidden layers. The second also sees the first's maximum over the word's candidates.

    So a candidate is judged beside its rivals, but the scores of a word need not sum to 1: it may
    have several right translations, or none.
    """

    weights: Weights

    @classmethod
    def load(cls, path: Path) -> Self:
        weights = Weights.load(path)
        if set(weights.arrays) != set(_LAYERS):
            raise LexbridgeError(
                f"{path} doesn't hold a ranker's weights. The target ranker.json makes such a file."
            )
        return cls(weights)

    def probabilities(self, candidates: Candidates) -> np.ndarray:
        first, first_bias, second, rivals, second_bias, output, output_bias = (
            self.weights.arrays[name] for name in _LAYERS
        )
        inputs = self.weights.inputs(candidates.features)
        hidden = np.maximum(inputs @ first + first_bias, 0)  # [candidates, hidden]
        starts = np.flatnonzero(np.diff(candidates.sources, prepend=-1))
        of_rivals = np.maximum.reduceat(hidden, starts) @ rivals  # [words, second hidden]
        of_rivals = np.repeat(of_rivals, np.diff(starts, append=len(hidden)), axis=0)
        judged = np.maximum(hidden @ second + of_rivals + second_bias, 0)
        return expit(np.hstack([hidden, judged]) @ output + output_bias)

    def lexicon(self, blocks: Iterable[Candidates], shape: tuple[int, int]) -> csr_array:
        """[source words, target words]: the scores of each word's best candidates."""
        lexicon = csr_array(shape, dtype=np.float32)
        for block in blocks:
            scores = csr_array((self.probabilities(block), (block.sources, block.targets)), shape)
            lexicon += top(scores, _CANDIDATES)
        return lexicon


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
    given = neural.vectors if neural else {}
    for pair, aligner in aligners.items():
        both = directions(aligner, *describe(corpus, pair, min_count, given))
        lexicons[pair], lexicons[pair[::-1]] = (rank(direction, ranker) for direction in both)
        del both  # it is larger than the vectors
    start = given or svd_vectors(corpus, size, seed)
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
    return eflomal.link_counts(Bitext(sides, spellings), prefix)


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


def lexicon_of(model: Model, pair: Pair, k: int) -> csr_array:
    """The model's own ranking or, if it has none, each word's nearest words with their CSLS."""
    if pair in model.lexicons:
        return model.lexicons[pair]
    source, target = (model.vectors[code] for code in pair)
    blocks = csls_blocks(source, target, np.arange(len(source)), k)
    width, count = len(target), min(_CANDIDATES, len(target))
    return vstack([marks(nearest(scores, count), width) * scores for scores in blocks], "csr")


def model_entries(
    model: Model, pair: Pair, k: int, present: Sequence[np.ndarray] = ()
) -> list[Entry]:
    """Each word's best candidates, common words first. Punctuation is left out.

    `present` says of each side's words whether the two languages' shared sentences have it.
    """
    sources, targets = (model.words[code] for code in pair)
    table = lexicon_of(model, pair, k).tocoo()
    kept = Spellings(sources).is_word[table.row] & Spellings(targets).is_word[table.col]
    if present:
        kept &= present[0][table.row] & present[1][table.col]
    order = np.lexsort((table.col, -table.data, table.row))
    order = order[kept[order]]
    rows, columns, scores = table.row[order], table.col[order], table.data[order].astype(float)
    places = ranks(rows, scores) + 1
    shown = (places == 1) | ((places <= _SHOWN) & (scores >= _LEAST_SCORE))
    scores = np.minimum(scores, HIGHEST_SCORE).round(4)
    listed = (array[shown].tolist() for array in (rows, columns, places, scores))
    return [
        Entry(sources[row], targets[column], rank, score)
        for row, column, rank, score in zip(*listed, strict=True)
    ]
