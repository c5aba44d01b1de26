"""From a parallel text to a dictionary, in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lexbridge import progress
from lexbridge.alignment.aligner import Aligner
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.prepared import Corpus
from lexbridge.embeddings.model_file import Model
from lexbridge.embeddings.registry import ConfiguredMethod
from lexbridge.embeddings.subword_init import SubwordInit
from lexbridge.lexicon.induction import Ranker, induce, train_aligners, weights_file
from lexbridge.lexicon.review import Review, word_pairs
from lexbridge.pipelines.cache import Cache, revision
from lexbridge.pipelines.configuration import data_folder
from lexbridge.pipelines.preparation import ParallelText, PreparedText, prepare
from lexbridge.pipelines.vectors import (
    map_into_pivot,
    monolingual_vectors,
    train_vectors,
    vector_source,
)
from lexbridge.settings.config import Config
from lexbridge.settings.methods import LexbridgeSettings

_MODEL, _RECORD = "model.safetensors", "training.json"


@dataclass(frozen=True)
class LearntDictionary:
    """All that is known of a text's words. Every method has aligners too, for links and terms."""

    method: str
    text: PreparedText
    aligners: Mapping[Pair, Aligner]
    model: Model
    review: Review = field(default_factory=Review)


def learn_dictionary(
    text: ParallelText,
    method: str,
    config: Config,
    tokenizer_models: Mapping[str, Path],
    review: Review,
    cache: Cache,
) -> LearntDictionary:
    """Only trained vectors are costly enough for the cache."""
    languages = {code: config.languages[code].tokenizing for code in text.languages}
    prepared = prepare(text, languages, config.split, config.data_seed, tokenizer_models)
    corpus, min_count = prepared.corpus, config.vocabulary.min_count

    with progress.titled("Aligning the words"):
        priors = {
            pair: word_pairs(review.decisions, pair, [prepared.tokenizers[code] for code in pair])
            for pair in corpus.pairs
        }
        aligners = train_aligners(corpus, config.aligner, priors, config.compute.threads)

    settings = config.method(method)
    if isinstance(settings, LexbridgeSettings):
        inner = ConfiguredMethod.inside(config, method, "")
        neural = _vectors(corpus, method, inner, config, cache) if inner else None
        with progress.titled(f"Ranking the translations ({method})"):
            ranker = Ranker.load(weights_file(config.ranker.weights))
            model = induce(
                corpus, aligners, ranker, min_count, settings.size, config.seeds[0], neural
            )
    else:
        configured = ConfiguredMethod.of(config, method, "")
        model = _vectors(corpus, method, configured, config, cache)
    return LearntDictionary(method, prepared, aligners, model, review)


def given_vectors(config: Config) -> dict[str, Path]:
    """The user's own vector files, which a mapping takes in place of fastText's."""
    files = config.mapping.vectors
    return {code: data_folder(config) / Path(name).expanduser() for code, name in files.items()}


def _vectors(
    corpus: Corpus, name: str, method: ConfiguredMethod, config: Config, cache: Cache
) -> Model:
    corpus = corpus.frequent(config.vocabulary.min_count)
    has_subwords = method.entry.takes_subword_init or config.base_of(name) == "lexbridge"
    size = dict(method.settings).get("size", 0)
    is_mapping = method.entry.kind == "mapping"

    def train(folder: Path) -> None:
        if is_mapping:
            model = _mapped(corpus, method, config)
        else:
            subword_init = None
            if has_subwords:
                subword_init = SubwordInit.prepare(corpus, size, config.data_seed, method.subwords)
            model = train_vectors(
                corpus, method, config.seeds[0], config.compute, folder / _RECORD, subword_init
            )
        Model(model.words, model.vectors, record=model.record).save(
            folder / _MODEL, folder / _RECORD
        )

    inputs: list[object] = [
        corpus,
        method,
        config.seeds[0],
        config.data_seed,
        has_subwords and revision("subword_init"),
    ]
    if is_mapping:
        inputs += [revision("monolingual"), config.mapping, config.fasttext, given_vectors(config)]
    folder = cache.kept(
        "map" if is_mapping else "train", f"Training word vectors ({name})", inputs, train
    )
    return Model.load(folder / _MODEL, folder / _RECORD)


def _mapped(corpus: Corpus, method: ConfiguredMethod, config: Config) -> Model:
    seed, files = config.seeds[0], given_vectors(config)
    spaces = {
        code: monolingual_vectors(corpus, code, vector_source(config, code), seed, files.get(code))
        for code in corpus.languages
    }
    order = list(config.languages)
    pivot = config.mapping.pivot if config.mapping.pivot in spaces else max(spaces, key=order.index)
    return map_into_pivot(corpus, spaces, method, pivot, seed)
