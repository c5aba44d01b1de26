"""Word vectors: trained on the parallel text, or for each language apart and then mapped."""

import logging
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np

from lexbridge.corpus.codes import Pair
from lexbridge.corpus.prepared import Corpus
from lexbridge.embeddings.mappings import Spaces
from lexbridge.embeddings.model_file import Model
from lexbridge.embeddings.registry import ConfiguredMethod
from lexbridge.embeddings.subword_init import SubwordInit
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.neighbours import centred, retrieval_accuracy, unit
from lexbridge.formats.dictionary import Dictionary
from lexbridge.formats.vectors import Vectors, read_vectors
from lexbridge.pipelines.cache import cpu_seconds, digest
from lexbridge.settings.base import Settings
from lexbridge.settings.config import Config
from lexbridge.settings.methods import Compute, FastTextSettings, LinearMapSettings, NeuralSettings

log = logging.getLogger(__name__)

NOT_MAPPED = "no %s-%s words are left beside the test words: not mapped"


class GivenVectors(Settings):
    """How a user's vector file is read."""

    max_words: int
    lowercase: bool


def vector_source(config: Config, language: str) -> FastTextSettings | GivenVectors:
    if language not in config.mapping.vectors:
        return config.fasttext
    lowercase = config.languages[language].lowercase
    return GivenVectors(max_words=config.mapping.max_words, lowercase=lowercase)


def train_vectors(
    corpus: Corpus,
    method: ConfiguredMethod,
    seed: int,
    compute: Compute,
    record: Path,
    subword_init: SubwordInit | None = None,
) -> Model:
    """Train a `neural` or a `counting` method. A checkpoint is kept beside the path `record`."""
    code, settings = method.load(), method.settings
    if not isinstance(settings, NeuralSettings):
        vectors, history = code(corpus, settings, seed)
        facts = {"threads": 1, "cpu_seconds": cpu_seconds(), "device": "cpu", "history": history}
        return Model(corpus.words, vectors, record=facts)
    from lexbridge.training.loop import Job, LoopSettings  # only the neural methods need torch

    job = Job((method, digest([corpus, subword_init])), seed, [], compute, record)
    last_arguments = [subword_init] if subword_init else []
    task, facts = job.run(
        lambda device: code(corpus, settings, device, seed, *last_arguments),
        LoopSettings.of(settings),
        settings.size,
    )
    facts["threads"] = compute.threads
    state = task.model.state_dict()
    weights = {name: state[name].cpu().numpy() for name in state if "table" not in name}
    return Model(corpus.words, task.vectors(), weights=weights, record=facts)


def monolingual_vectors(
    corpus: Corpus,
    language: str,
    source: FastTextSettings | GivenVectors,
    seed: int,
    given: Path | None,
) -> Vectors:
    """The vectors of the `given` file if there is one, and otherwise fastText's."""
    if isinstance(source, GivenVectors):
        assert given
        return read_vectors(given, limit=source.max_words, lowercase=source.lowercase)
    from lexbridge.embeddings.gensim_vectors import train_fasttext

    return train_fasttext(corpus, language, source, seed)


def map_into_pivot(
    corpus: Corpus,
    spaces: Mapping[str, Vectors],
    method: ConfiguredMethod,
    pivot: str,
    seed: int,
    known: Mapping[Pair, Dictionary] = {},
    barred: Mapping[str, Collection[str]] = {},
) -> Model:
    """A supervised method learns from the `known` pairs that have no `barred` word.

    A language that it then has no pairs for is left without vectors.
    """
    entry, settings = method.entry, method.settings
    assert isinstance(settings, LinearMapSettings)
    vectors = {}
    for code, space in spaces.items():
        vectors[code] = Vectors(space.words, (centred if settings.centre else unit)(space.matrix))
    sizes = {code: space.matrix.shape[1] for code, space in vectors.items()}
    if len(set(sizes.values())) > 1:
        raise LexbridgeError(
            f"The vectors differ in size: {sizes}. Give every language a file of one size, or set "
            "`fasttext.size` to that of your files."
        )
    for code in sorted(set(vectors) - {pivot}):
        both = {code: vectors[code], pivot: vectors[pivot]}
        rows = {language: space.rows for language, space in both.items()}
        problem = _spaces(both, training_pairs(known, rows, barred), corpus)
        if entry.supervised and not len(problem.pairs):
            log.warning(NOT_MAPPED, code, pivot)
            vectors[code] = Vectors([], problem.source[:0])
        else:
            log.info("mapping %s into %s", code, pivot)
            mapping = method.load()(problem, settings, seed)
            vectors[code] = Vectors(vectors[code].words, problem.source @ mapping)
    words = {code: space.words for code, space in vectors.items()}
    return Model(words, {code: space.matrix for code, space in vectors.items()})


def training_pairs(
    dictionaries: Mapping[tuple[str, str], Dictionary],
    rows: Mapping[str, Mapping[str, int]],
    barred: Mapping[str, Collection[str]],
) -> np.ndarray:
    """The row numbers [n, 2] of the known translations that have no test word on either side.

    `rows` numbers the words of a language, and then those of the pivot.
    """
    code, pivot = rows
    forward, backward = (dictionaries.get(pair, {}) for pair in ((code, pivot), (pivot, code)))
    pairs = [(word, other) for word, others in forward.items() for other in others]
    pairs += [(other, word) for word, others in backward.items() for other in others]
    source, target = rows.values()
    source_tests, target_tests = (barred.get(language, ()) for language in rows)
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
