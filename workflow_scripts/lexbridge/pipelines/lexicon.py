"""The stages of the methods that rank a lexicon directly: ours, and eflomal."""

import json
from pathlib import Path

from scipy.sparse import csr_array

from lexbridge.alignment.storage import load_aligner, save_aligners
from lexbridge.corpus.prepared import Corpus
from lexbridge.embeddings.model_file import load_vectors, named, save_model
from lexbridge.embeddings.sentence_svd import svd_vectors
from lexbridge.lexicon.induction import (
    Priors,
    describe,
    eflomal_link_counts,
    induce_lexicons,
    lexicon_of_links,
    retrofit,
    train_aligners,
)
from lexbridge.lexicon.ranker import Ranker
from lexbridge.lexicon.storage import lexicon_arrays
from lexbridge.pipelines.record import cpu_seconds, finish
from lexbridge.settings.methods import AlignerSettings


def aligners(
    settings: AlignerSettings,
    threads: int,
    corpus: Path,
    out: Path,
    record: Path,
    priors: Priors | None = None,
) -> None:
    text = Corpus.load(corpus)
    save_aligners(out, _words(text, 1), train_aligners(text, settings, priors, threads))
    finish(record, threads, {"cpu_seconds": cpu_seconds(), "device": "cpu"})


def induce(
    size: int,
    min_count: int,
    seed: int,
    weights: Path,
    corpus: Path,
    aligners: Path,
    neural: list[Path],
    records: list[Path],
    model: Path,
    record: Path,
) -> None:
    """`records` are those of the aligners and of the `neural` model, if there is one."""
    text, ranker = Corpus.load(corpus), Ranker.load(weights)
    words = _words(text, min_count)
    vectors = {code: load_vectors(path, code).matrix for path in neural for code in words}
    trained = {pair: load_aligner(aligners, pair)[0] for pair in text.pairs}
    lexicons = induce_lexicons(text, trained, ranker, min_count, vectors)
    if not vectors:
        rough = svd_vectors(text, size, seed)
        vectors = {code: rough[code][: len(listed)] for code, listed in words.items()}
    vectors = retrofit(vectors, lexicons, seed)
    save_model(model, words, named("vectors", vectors) | lexicon_arrays(lexicons))
    parts = {path.stem: json.loads(path.read_bytes()) for path in records}
    seconds = round(cpu_seconds() + sum(part["cpu_seconds"] for part in parts.values()), 1)
    finish(record, 1, {"cpu_seconds": seconds, "device": "cpu", "parts": parts})


def eflomal(prefix: int, min_count: int, corpus: Path, model: Path, record: Path) -> None:
    text, lexicons = Corpus.load(corpus), {}
    for pair in text.pairs:
        languages = describe(text, pair, min_count, {})
        lexicons[pair] = lexicon_of_links(eflomal_link_counts(languages, prefix), *languages)
        lexicons[pair[::-1]] = csr_array(lexicons[pair].T)
    save_model(model, _words(text, min_count), lexicon_arrays(lexicons))
    finish(record, 1, {"cpu_seconds": cpu_seconds(), "device": "cpu"})


def _words(corpus: Corpus, min_count: int) -> dict[str, list[str]]:
    return {code: words.frequent(min_count) for code, words in corpus.vocabularies.items()}
