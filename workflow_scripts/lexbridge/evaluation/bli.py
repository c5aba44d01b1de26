"""Bilingual lexicon induction: how high CSLS ranks a dictionary's translations."""

import math
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexbridge.corpus.segments import stored_lines
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.neighbours import csls_blocks
from lexbridge.formats.dictionary import Dictionary, covered, read_dictionary
from lexbridge.formats.vectors import Vectors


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
