"""The steps that train word vectors, map them into one space, and export them."""

import json
import logging
from pathlib import Path

import numpy as np

from lexbridge.atomic import write_lines
from lexbridge.corpus.prepared import Corpus
from lexbridge.embeddings.model_file import Model, load_vectors
from lexbridge.embeddings.registry import ConfiguredMethod
from lexbridge.embeddings.subword_init import SubwordInit
from lexbridge.evaluation.neighbours import DictionaryFormat, read_test_words
from lexbridge.formats.vectors import write_vectors
from lexbridge.pipelines.cache import cpu_seconds, finish
from lexbridge.pipelines.vectors import (
    NOT_MAPPED,
    GivenVectors,
    map_into_pivot,
    monolingual_vectors,
    train_vectors,
    training_pairs,
)
from lexbridge.settings.methods import Compute, FastTextSettings, Subwords

log = logging.getLogger(__name__)


def prepare_subword_init(size: int, seed: int, corpus: Path, out: Path, subwords: Subwords) -> None:
    SubwordInit.prepare(Corpus.load(corpus), size, seed, subwords).save(out)


def train(
    method: ConfiguredMethod,
    seed: int,
    compute: Compute,
    corpus: Path,
    subword_init: Path | None,
    model: Path,
    record: Path,
) -> None:
    init = SubwordInit.load(subword_init) if subword_init else None
    trained = train_vectors(Corpus.load(corpus), method, seed, compute, record, init)
    trained.save(model)
    finish(record, compute.threads, trained.record)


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


def mappable(
    pivot: str,
    formats: list[DictionaryFormat],
    given: list[str],
    corpus: Path,
    dictionaries: list[Path],
    test_words: list[Path],
    out: Path,
) -> None:
    """The languages whose vectors a supervised mapping needs. It has none for the others.

    The words of `given` vectors aren't known yet, so their languages always count.
    """
    words = Corpus.load(corpus).words
    rows = {code: {word: row for row, word in enumerate(words[code])} for code in words}
    known = {form.pair: form.read(path) for form, path in zip(formats, dictionaries, strict=True)}
    barred = {code: read_test_words(test_words, code) for code in words}
    mapped = []
    for code in sorted(set(words) - {pivot}):
        pairs = training_pairs(known, {code: rows[code], pivot: rows[pivot]}, barred)
        if len(pairs) or code in given or pivot in given:
            mapped.append(code)
        else:
            log.warning(NOT_MAPPED, code, pivot)
    write_lines(out, sorted([*mapped, pivot]) if mapped else [])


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
    """A supervised mapping learns from the `dictionaries` without the `test_words`.

    A language that has none of the `spaces` gets no vectors.
    """
    text, monolingual = Corpus.load(corpus), list(map(Model.load, spaces))
    vectors = {code: space.vectors_of(code) for space in monolingual for code in space.words}
    known = {form.pair: form.read(path) for form, path in zip(formats, dictionaries, strict=True)}
    barred = {code: read_test_words(test_words, code) for code in vectors}
    mapped = map_into_pivot(text, vectors, method, pivot, seed, known, barred)
    size = mapped.vectors[pivot].shape[1] if vectors else 0
    Model(
        {code: mapped.words.get(code, []) for code in text.languages},
        {
            code: mapped.vectors.get(code, np.zeros((0, size), np.float32))
            for code in text.languages
        },
    ).save(model)
    earlier = sum(json.loads(path.read_bytes())["cpu_seconds"] for path in records)
    finish(record, 1, {"cpu_seconds": round(cpu_seconds() + earlier, 1), "device": "cpu"})
