"""Cosine and CSLS search, and its scores: sentence retrieval and bilingual lexicon induction.

It takes a block of queries at a time, so that memory stays near the vectors' own.
"""

import math
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexbridge.corpus.segments import stored_lines
from lexbridge.corpus.sentences import RESERVED, Sentences
from lexbridge.errors import LexbridgeError
from lexbridge.formats.dictionary import Dictionary, covered, read_dictionary
from lexbridge.formats.vectors import Vectors

_BLOCK_SCORES = 1 << 23


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length 1; a row of zeros stays as it is."""
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return vectors / np.where(norms > 0, norms, 1)


def centred(vectors: np.ndarray) -> np.ndarray:
    """Give the rows length 1, take their mean away, and give them length 1 again."""
    vectors = unit(vectors)
    return unit(vectors - vectors.mean(axis=0))


def cosine_blocks(
    queries: np.ndarray, candidates: np.ndarray, rows: int | None = None
) -> Iterator[np.ndarray]:
    """Yield consecutive row blocks of the cosine matrix of two sets of unit vectors."""
    rows = rows or max(1, _BLOCK_SCORES // len(candidates))
    for start in range(0, len(queries), rows):
        yield queries[start : start + rows] @ candidates.T


def csls_blocks(
    source: np.ndarray, target: np.ndarray, queries: np.ndarray, k: int
) -> Iterator[np.ndarray]:
    """Yield row blocks of CSLS(x, y) = 2 cos(x, y) - r(x) - r(y) (Conneau et al. 2018).

    x runs over the rows of `source` numbered in `queries`, y over all of `target`. r is the mean
    cosine to the `k` nearest rows of the whole other side, or to all if it has fewer.
    """
    source, target = unit(source), unit(target)
    hubness = np.concatenate([top_mean(block, k) for block in cosine_blocks(target, source)])
    for block in cosine_blocks(source[queries], target):
        yield 2 * block - top_mean(block, k)[:, None] - hubness


def nearest(scores: np.ndarray, k: int) -> np.ndarray:
    """The columns of each row's `k` highest scores, in no order."""
    return np.argpartition(scores, -k, axis=1)[:, -k:]


def top_mean(scores: np.ndarray, k: int) -> np.ndarray:
    k = min(k, scores.shape[1])
    return np.sort(np.partition(scores, -k, axis=1)[:, -k:], axis=1).mean(axis=1)


def retrieval_accuracy(
    vectors: Mapping[str, np.ndarray], sentences: Mapping[str, Sentences], k: int = 10
) -> float:
    """The share of sentences, in %, whose nearest sentence by CSLS is their translation.

    A sentence is the sum of its known words' vectors; `vectors` has no rows for reserved ids.
    Every ordered pair of languages counts, on the sentences that both have.
    """
    sums = {language: _sums(vectors[language], side) for language, side in sentences.items()}
    hits = []
    for source, target in permutations(sentences, 2):
        both = (sentences[source].lengths > 0) & (sentences[target].lengths > 0)
        if both.any():
            rows = np.arange(both.sum())
            blocks = csls_blocks(sums[source][both], sums[target][both], rows, k)
            hits.append(np.concatenate([block.argmax(axis=1) for block in blocks]) == rows)
    return 100 * float(np.concatenate(hits).mean()) if hits else 0.0


def _sums(vectors: np.ndarray, sentences: Sentences) -> np.ndarray:
    rows = (ids[ids >= RESERVED] - RESERVED for ids in sentences.split())
    return np.stack([vectors[known].sum(axis=0) for known in rows])  # [sentences, size]


@dataclass(frozen=True)
class Scores:
    """Precisions are in %, and P@1 has its 95% Wilson interval."""

    p_at_1: float
    p_at_5: float
    p_at_10: float
    mrr: float
    p_at_1_low: float
    p_at_1_high: float
    p_at_1_top_25: float  # among the quarter of the words whose first candidate scores highest
    p_at_1_top_50: float
    words: int


@dataclass(frozen=True)
class DictionaryFormat:
    """How the dictionary of a language pair is read."""

    pair: tuple[str, str]
    lowercase: tuple[bool, bool]
    encoding: str | None

    def read(self, path: Path) -> Dictionary:
        return read_dictionary(path, self.lowercase, self.encoding, languages=self.pair)


def read_test_words(files: Iterable[Path], language: str) -> set[str]:
    """A language's test words of all pairs. Each file is named after its pair."""
    chosen = (path for path in files if path.stem.split("-")[0] == language)
    return {word for path in chosen for word in stored_lines(path)}


def signature(ranking: str, csls_k: int) -> str:
    """How a score was made. `ranking` is `csls`, or the name of what ordered the candidates."""
    ranked = f"csls|csls_k:{csls_k}|candidates:whole_vocabulary" if ranking == "csls" else ranking
    return f"ranking:{ranked}|gold:any|interval:wilson_95"


def usable_entries(
    dictionary: Dictionary, source: Container[str], target: Container[str], path: Path
) -> Dictionary:
    """The covered entries of the dictionary read from `path`, unless they can't give a score."""
    entries = covered(dictionary, source, target)
    swapped = covered(dictionary, target, source)
    if len(swapped) > 2 * len(entries):
        raise LexbridgeError(
            f"{path} seems to be in the wrong direction: the vocabularies cover {len(entries)} of "
            f"its words as it is, and {len(swapped)} the other way round. Swap the two languages."
        )
    if not entries:
        raise LexbridgeError(
            f"No pair of {path} has both its words in the vocabularies, so there is nothing to "
            "score. Check its languages and its spelling."
        )
    return entries


class Ranked(NamedTuple):
    """How a method did on one word."""

    rank: float  # of its best-placed translation; infinite if none was proposed
    confidence: float  # the score of the first candidate


def gold_ranks(source: Vectors, target: Vectors, entries: Dictionary, k: int) -> dict[str, Ranked]:
    """Rank all target words by CSLS, for each covered entry."""
    queries = np.array([source.rows[word] for word in entries], dtype=np.int64)
    rows = (row for block in csls_blocks(source.matrix, target.matrix, queries, k) for row in block)
    return ranks_in(rows, entries, target.rows)


def ranks_in(
    rows: Iterable[np.ndarray], entries: Dictionary, columns: Mapping[str, int]
) -> dict[str, Ranked]:
    """`rows` score every target word for each entry; -inf is for a word that isn't proposed.

    Of equal scores, the earlier target word ranks first.
    """
    ranks = {}
    for (word, translations), scores in zip(entries.items(), rows, strict=True):
        gold = sorted(columns[translation] for translation in translations)
        best = gold[scores[gold].argmax()]
        ahead = (scores[:best] >= scores[best]).sum() + (scores[best:] > scores[best]).sum()
        rank = 1 + int(ahead) if scores[best] > -math.inf else math.inf
        ranks[word] = Ranked(rank, float(scores.max()))
    return ranks


def summarise(ranks: Collection[Ranked]) -> Scores:
    by_confidence = sorted(ranks, key=lambda ranked: -ranked.confidence)
    found = np.array([ranked.rank for ranked in by_confidence])
    words = len(found)

    def precision_at(k: int, share: float = 1) -> float:
        most_confident = found[: math.ceil(share * words)]
        return 100 * float((most_confident <= k).mean())

    low, high = _wilson_interval(precision_at(1) / 100, words)
    return Scores(
        p_at_1=precision_at(1),
        p_at_5=precision_at(5),
        p_at_10=precision_at(10),
        mrr=float((1 / found).mean()),
        p_at_1_low=low,
        p_at_1_high=high,
        p_at_1_top_25=precision_at(1, share=0.25),
        p_at_1_top_50=precision_at(1, share=0.5),
        words=words,
    )


def _wilson_interval(p: float, n: int) -> tuple[float, float]:
    """(p + z²/2n ± z sqrt(p (1 - p) / n + z²/4n²)) / (1 + z²/n), in % (Wilson 1927)."""
    z = 1.959964  # for 95%
    centre = p + z * z / (2 * n)
    spread = z * math.sqrt(p * (1 - p) / n + z * z / (4 * n * n))
    scale = 100 / (1 + z * z / n)
    return max(0.0, (centre - spread) * scale), min(100.0, (centre + spread) * scale)
