"""The steps of the methods that rank a lexicon directly: ours, and eflomal."""

import json
from itertools import combinations
from pathlib import Path

from scipy.sparse import csr_array

from lexbridge.alignment.eflomal import link_counts
from lexbridge.alignment.sparse import values
from lexbridge.alignment.storage import load_aligner, save_aligners
from lexbridge.corpus.prepared import Corpus
from lexbridge.embeddings.model_file import load_vectors, named, save_model
from lexbridge.embeddings.verse_svd import verse_vectors
from lexbridge.lexicon.induction import (
    describe,
    induce_lexicons,
    retrofit,
    train_aligners,
    unreserved,
)
from lexbridge.lexicon.storage import lexicon_arrays
from lexbridge.settings.alignment import AlignerSettings
from lexbridge.stages.record import cpu_seconds, finish


def aligners(settings: AlignerSettings, corpus: Path, out: Path, record: Path) -> None:
    text = Corpus.load(corpus)
    trained = train_aligners(text, settings.unordered_rounds, settings.ordered_rounds)
    save_aligners(out, _words(text, 1), trained)
    finish(record, 1, {"cpu_seconds": cpu_seconds(), "device": "cpu"})


def induce(
    size: int,
    min_count: int,
    seed: int,
    corpus: Path,
    aligners: Path,
    neural: list[Path],
    records: list[Path],
    model: Path,
    record: Path,
) -> None:
    """`records` are those of the aligners and of the `neural` model, if there is one."""
    text = Corpus.load(corpus)
    words = _words(text, min_count)
    vectors = {code: load_vectors(path, code).matrix for path in neural for code in words}
    pairs = combinations(text.languages, 2)
    trained = {pair: load_aligner(aligners, pair)[0] for pair in pairs}
    lexicons = induce_lexicons(text, trained, min_count, vectors)
    if not vectors:
        rough = verse_vectors(text, size, seed)
        vectors = {code: rough[code][: len(own)] for code, own in words.items()}
    vectors = retrofit(vectors, lexicons, seed)
    save_model(model, words, named("vectors", vectors) | lexicon_arrays(lexicons))
    parts = {path.stem: json.loads(path.read_bytes()) for path in records}
    seconds = round(cpu_seconds() + sum(own["cpu_seconds"] for own in parts.values()), 1)
    finish(record, 1, {"cpu_seconds": seconds, "device": "cpu", "parts": parts})


def eflomal(min_count: int, corpus: Path, model: Path, record: Path) -> None:
    text, lexicons = Corpus.load(corpus), {}
    for pair in combinations(text.languages, 2):
        sides = [unreserved(text.train[code]) for code in pair]
        one, other = describe(text, pair, min_count, {})
        links = link_counts(sides, [one.spellings, other.spellings], 4).tocoo()
        met = values(csr_array(one.occurrences @ other.occurrences.T), links.row, links.col)
        scores = csr_array((links.data / (met + 20), links.coords), links.shape)  # Shi et al. 2021
        lexicons[pair] = scores[: one.listed, : other.listed]
        lexicons[pair[::-1]] = csr_array(lexicons[pair].T)
    save_model(model, _words(text, min_count), lexicon_arrays(lexicons))
    finish(record, 1, {"cpu_seconds": cpu_seconds(), "device": "cpu"})


def _words(corpus: Corpus, min_count: int) -> dict[str, list[str]]:
    return {code: own.frequent(min_count) for code, own in corpus.vocabularies.items()}
