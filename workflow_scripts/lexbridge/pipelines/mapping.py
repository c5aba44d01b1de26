"""The stages that give each language vectors apart, and map them into one language's space."""

import json
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from lexbridge.corpus.prepared import Corpus
from lexbridge.embeddings.mappings import Spaces
from lexbridge.embeddings.model_file import load_vectors, named, save_model
from lexbridge.embeddings.registry import METHODS, ConfiguredMethod
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.bli import DictionaryFormat, read_test_words
from lexbridge.evaluation.neighbours import centred, retrieval_accuracy, unit
from lexbridge.formats.dictionary import Dictionary
from lexbridge.formats.vectors import Vectors, read_vectors
from lexbridge.pipelines.record import cpu_seconds, finish
from lexbridge.settings.base import Settings
from lexbridge.settings.config import Config
from lexbridge.settings.methods import FastTextSettings, LinearMapSettings

log = logging.getLogger(__name__)


class GivenVectors(Settings):
    """How a user's vector file is read."""

    max_words: int
    lowercase: bool


def vector_source(config: Config, language: str) -> FastTextSettings | GivenVectors:
    if language not in config.mapping.vectors:
        return config.fasttext
    lowercase = config.languages[language].lowercase
    return GivenVectors(max_words=config.mapping.max_words, lowercase=lowercase)


def monolingual(
    language: str,
    source: FastTextSettings | GivenVectors,
    seed: int,
    corpus: Path,
    given: list[Path],
    model: Path,
    record: Path,
) -> None:
    """The vectors of the `given` file if there is one, and otherwise fastText's."""
    if isinstance(source, GivenVectors):
        vectors = read_vectors(given[0], limit=source.max_words, lowercase=source.lowercase)
    else:
        from lexbridge.embeddings.gensim_vectors import train_fasttext

        vectors = train_fasttext(Corpus.load(corpus), language, source, seed)
    save_model(model, {language: vectors.words}, named("vectors", {language: vectors.matrix}))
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
    """A language that a supervised method has no training words for is left without vectors."""
    text, entry, settings = Corpus.load(corpus), METHODS[method.name], method.settings
    assert isinstance(settings, LinearMapSettings)
    vectors = {}
    for code, path in zip(text.languages, spaces, strict=True):
        space = load_vectors(path, code)
        vectors[code] = Vectors(space.words, (centred if settings.centre else unit)(space.matrix))
    sizes = {code: space.matrix.shape[1] for code, space in vectors.items()}
    if len(set(sizes.values())) > 1:
        raise LexbridgeError(
            f"The vectors differ in size: {sizes}. Give every language a file of one size, or set "
            "`fasttext.size` to that of your files."
        )
    known = {form.pair: form.read(path) for form, path in zip(formats, dictionaries, strict=True)}
    for code in sorted(set(vectors) - {pivot}):
        both = {code: vectors[code], pivot: vectors[pivot]}
        problem = _spaces(both, _training_pairs(known, both, test_words), text)
        if entry.supervised and not len(problem.pairs):
            log.warning("no %s-%s words are left beside the test words: not mapped", code, pivot)
            vectors[code] = Vectors([], problem.source[:0])
        else:
            log.info("mapping %s into %s", code, pivot)
            mapping = entry.load()(problem, settings, seed)
            vectors[code] = Vectors(vectors[code].words, problem.source @ mapping)
    words = {code: space.words for code, space in vectors.items()}
    save_model(model, words, named("vectors", {c: space.matrix for c, space in vectors.items()}))
    earlier = sum(json.loads(path.read_bytes())["cpu_seconds"] for path in records)
    finish(record, 1, {"cpu_seconds": round(cpu_seconds() + earlier, 1), "device": "cpu"})


def _training_pairs(
    dictionaries: Mapping[tuple[str, str], Dictionary],
    both: Mapping[str, Vectors],
    test_words: Sequence[Path],
) -> np.ndarray:
    """The row numbers [n, 2] of the known translations that have no test word on either side."""
    code, pivot = both
    forward, backward = (dictionaries.get(pair, {}) for pair in ((code, pivot), (pivot, code)))
    pairs = [(word, other) for word, others in forward.items() for other in others]
    pairs += [(other, word) for word, others in backward.items() for other in others]
    source, target = both[code].rows, both[pivot].rows
    source_tests, target_tests = (read_test_words(test_words, language) for language in both)
    found = {
        (source[word], target[other])
        for word, other in pairs
        if word in source and other in target
        if word not in source_tests and other not in target_tests
    }
    return np.array(sorted(found), dtype=np.int64).reshape(-1, 2)


def _spaces(both: Mapping[str, Vectors], pairs: np.ndarray, text: Corpus) -> Spaces:
    code, pivot = both
    source, target = (space.of(text.vocabularies[c].words).matrix for c, space in both.items())

    def dev_retrieval(mapping: np.ndarray) -> float:
        mapped = {code: source @ mapping, pivot: target}
        return retrieval_accuracy(mapped, {language: text.dev[language] for language in both})

    return Spaces(both[code].matrix, both[pivot].matrix, pairs, dev_retrieval)
