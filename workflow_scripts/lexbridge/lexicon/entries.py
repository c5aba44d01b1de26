"""A lexicon as people read it: words, scores, counts and examples."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexbridge.corpus.prepared import Corpus
from lexbridge.embeddings.model_file import open_model
from lexbridge.embeddings.verse_svd import occurrences
from lexbridge.lexicon.induction import unreserved
from lexbridge.lexicon.storage import Pair, lexicon_of_vectors, load_lexicon

_SHOWN, _LEAST_SCORE = 5, 0.01
_IDEAL_TOKENS = 12  # of an example, on both sides together


class Entry(NamedTuple):
    source: str
    target: str
    rank: int
    score: float
    together: int = 0  # the sentence pairs that have both words
    example: int | None = None  # the number of one of those


def model_entries(path: Path, pair: Pair, k: int) -> list[Entry]:
    """Each word's best candidates, common words first. Punctuation is left out."""
    lexicon = load_lexicon(path, pair)
    if lexicon is None:
        lexicon = lexicon_of_vectors(path, pair, k)
    with open_model(path) as (known, _):
        words = [known[code] for code in pair]
    is_word = [np.array([any(map(str.isalnum, word)) for word in own]) for own in words]
    entries = []
    for row in np.flatnonzero(is_word[0]).tolist():
        span = slice(lexicon.indptr[row], lexicon.indptr[row + 1])
        targets, scores = lexicon.indices[span], lexicon.data[span]
        best = [n for n in np.lexsort((targets, -scores)) if is_word[1][targets[n]]][:_SHOWN]
        entries += [
            Entry(words[0][row], words[1][targets[n]], rank, round(float(scores[n]), 4))
            for rank, n in enumerate(best, 1)
            if rank == 1 or scores[n] >= _LEAST_SCORE
        ]
    return entries


def with_examples(entries: Iterable[Entry], pair: Pair, corpus: Corpus) -> Iterator[Entry]:
    """`corpus` has all words."""
    sides = [unreserved(corpus.train[code]) for code in pair]
    # Sentences are renumbered so that the best example comes first.
    order = np.argsort(np.abs(sides[0].lengths + sides[1].lengths - _IDEAL_TOKENS), kind="stable")
    places = []
    for code, side in zip(pair, sides, strict=True):
        words = corpus.vocabularies[code].words
        found = occurrences(side.take(order), len(words))
        places.append(dict(zip(words, np.split(found.indices, found.indptr[1:-1]), strict=True)))
    for entry in entries:
        fewer, more = sorted((places[0][entry.source], places[1][entry.target]), key=len)
        both = fewer[more.take(more.searchsorted(fewer), mode="clip") == fewer]
        yield entry._replace(together=len(both), example=int(order[both[0]]) if len(both) else None)
