"""The steps that train word vectors, map them into one space, and export them."""

import json
from pathlib import Path

from lexbridge.corpus.prepared import Corpus
from lexbridge.embeddings.model_file import Model, load_vectors
from lexbridge.embeddings.registry import ConfiguredMethod
from lexbridge.embeddings.subword_init import SubwordInit
from lexbridge.evaluation.neighbours import DictionaryFormat, read_test_words
from lexbridge.formats.vectors import write_vectors
from lexbridge.pipelines.cache import cpu_seconds, finish
from lexbridge.pipelines.vectors import (
    GivenVectors,
    map_into_pivot,
    monolingual_vectors,
    train_vectors,
)
from lexbridge.settings.methods import Compute, FastTextSettings, Subwords


def prepare_subword_init(
    size: int, seed: int, corpus: Path, out: Path, subwords: Subwords = "pieces"
) -> None:
    SubwordInit.prepare(Corpus.load(corpus), size, seed, subwords).save(out)


def train(
    method: ConfiguredMethod,
    seed: int,
    compute: Compute,
    threads: int,
    corpus: Path,
    subword_init: Path | None,
    model: Path,
    record: Path,
) -> None:
    compute = compute.changed(threads=threads)
    init = SubwordInit.load(subword_init) if subword_init else None
    trained = train_vectors(Corpus.load(corpus), method, seed, compute, record, init)
    trained.save(model)
    finish(record, threads, trained.record)


def export(model: Path, out: Path) -> None:
    """`out` is named after the language."""
    write_vectors(out, load_vectors(model, out.stem))


def monolingual(
    language: str,
    source: FastTextSettings | GivenVectors,
    seed: int,
    corpus: Path,
    given: Path | None,
    model: Path,
    record: Path,
) -> None:
    vectors = monolingual_vectors(Corpus.load(corpus), language, source, seed, given)
    Model({language: vectors.words}, {language: vectors.matrix}).save(model)
    finish(record, 1, {"cpu_seconds": cpu_seconds()})


def into_pivot(
    method: ConfiguredMethod,
    pivot: str,
    seed: int,
    formats: list[DictionaryFormat],
    corpus: Path,
    spaces: list[Path],
    records: list[Path],
    dictionaries: list[Path],
    test_words: list[Path],
    model: Path,
    record: Path,
) -> None:
    """A mapping learns from the `dictionaries` without the `test_words`."""
    text = Corpus.load(corpus)
    vectors = dict(zip(text.languages, map(load_vectors, spaces, text.languages), strict=True))
    known = {form.pair: form.read(path) for form, path in zip(formats, dictionaries, strict=True)}
    barred = {code: read_test_words(test_words, code) for code in vectors}
    map_into_pivot(text, vectors, method, pivot, seed, known, barred).save(model)
    earlier = sum(json.loads(path.read_bytes())["cpu_seconds"] for path in records)
    finish(record, 1, {"cpu_seconds": round(cpu_seconds() + earlier, 1), "device": "cpu"})
