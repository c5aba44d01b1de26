"""The encoder-decoder's subword initialisation: each word's vector from an SVD, and its subwords.

The paper's model has neither. They are made before training, which needs no tokenizer.
"""

import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from lexbridge.arrays import load_arrays, save_arrays
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import RESERVED, Sentences, Vocabulary
from lexbridge.evaluation.neighbours import unit
from lexbridge.settings.methods import Subwords

_PIECES = 1000  # the size of the SentencePiece vocabulary
_NGRAM = 4
_NGRAM_WORDS = 3  # an n-gram must occur in so many words
_START_LENGTH = 1.5  # of each starting vector
# Subword vectors learn at the network's rate, and are scaled up to keep up with the tables.
_SCALES = {"pieces": 4, "ngrams": 8}
_POWER_ITERATIONS = 2  # of the SVD


@dataclass(frozen=True)
class SubwordInit:
    """Each list has an item for each language."""

    starts: list[np.ndarray]  # [words, size]: the tables, without their reserved rows
    subwords: list[Sentences]  # for each id, its subwords, from one list that the languages share
    scale: int  # of the subwords' vectors

    @classmethod
    def prepare(cls, corpus: Corpus, size: int, seed: int, kind: Subwords = "pieces") -> Self:
        split = _pieces if kind == "pieces" else _ngrams
        return cls(
            [_START_LENGTH * table for table in svd_vectors(corpus, size, seed).values()],
            [Sentences.join([[]] * RESERVED + ids) for ids in split(corpus.vocabularies.values())],
            _SCALES[kind],
        )

    def save(self, path: Path) -> None:
        arrays = {"scale": np.array([self.scale])}
        for n, (start, bags) in enumerate(zip(self.starts, self.subwords, strict=True)):
            arrays |= {f"{n}/start": start, f"{n}/ids": bags.ids, f"{n}/lengths": bags.lengths}
        save_arrays(path, arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = load_arrays(path)
        numbers = range(len(arrays) // 3)
        return cls(
            [arrays[f"{n}/start"] for n in numbers],
            [Sentences(arrays[f"{n}/ids"], arrays[f"{n}/lengths"]) for n in numbers],
            arrays["scale"].item(),
        )


def _pieces(vocabularies: Collection[Vocabulary]) -> list[list[list[int]]]:
    """By language and word, the ids of its pieces under one SentencePiece model."""
    from sentencepiece import SentencePieceProcessor

    from lexbridge.corpus.tokenizers import learn_pieces

    words: Counter[str] = Counter()
    for vocabulary in vocabularies:
        words.update(dict(zip(vocabulary.words, vocabulary.counts, strict=True)))
    processor = SentencePieceProcessor(model_proto=learn_pieces(words, _PIECES, quiet=True))
    return [processor.encode(vocabulary.words, num_threads=1) for vocabulary in vocabularies]


def _ngrams(vocabularies: Collection[Vocabulary]) -> list[list[list[int]]]:
    """By language and word, the ids of the character n-grams that it shares with other words."""
    split = [list(map(character_ngrams, vocabulary.words)) for vocabulary in vocabularies]
    counts = Counter(ngram for words in split for word in words for ngram in dict.fromkeys(word))
    kept = (ngram for ngram, count in counts.items() if count >= _NGRAM_WORDS)
    ids = {ngram: n for n, ngram in enumerate(kept)}
    return [[[ids[ngram] for ngram in word if ngram in ids] for word in words] for words in split]


def character_ngrams(word: str) -> list[str]:
    """Those of the word between < and >, as in fastText. A Chinese character is one by itself."""
    marked = f"<{word}>"
    ngrams = [marked[start : start + _NGRAM] for start in range(len(marked) - _NGRAM + 1)]
    return ngrams + [c for c in word if unicodedata.name(c, "").startswith("CJK UNIFIED")]


def svd_vectors(corpus: Corpus, size: int, seed: int) -> dict[str, np.ndarray]:
    """Unit word vectors in seconds, from which word occurs in which sentence.

    They come from a randomised SVD of all languages' unit rows (Halko et al. 2011).
    """
    from scipy.sparse import csr_array, vstack  # the machine that trains needs no SciPy

    parts = [corpus.train[c].incidence(len(v))[RESERVED:] for c, v in corpus.vocabularies.items()]
    matrix = vstack(parts, format="csr")  # [words, sentences]
    sentence_counts = np.maximum(matrix.sum(axis=1), 1)
    matrix = csr_array(matrix * sentence_counts[:, None] ** np.float32(-0.5))
    basis = np.random.default_rng(seed).standard_normal((matrix.shape[1], size), dtype=np.float32)
    for _ in range(_POWER_ITERATIONS):
        basis = _orthonormal(matrix.T @ (matrix @ basis))
    ends = np.cumsum([part.shape[0] for part in parts])
    return dict(zip(corpus.languages, np.split(unit(matrix @ basis), ends[:-1]), strict=True))


def _orthonormal(basis: np.ndarray) -> np.ndarray:
    """B V / sqrt(L), where B'B = V L V'. Columns beyond the rank of B become 0."""
    values, vectors = np.linalg.eigh((basis.T @ basis).astype(np.float64))
    within_rank = values > 1e-6 * values[-1]
    scales = np.where(within_rank, np.abs(values) + 1e-30, np.inf) ** -0.5
    return basis @ (vectors * scales).astype(np.float32)
