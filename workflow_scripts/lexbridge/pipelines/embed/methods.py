"""The stages of `embed` that learn from a prepared corpus, for each kind of method."""

from dataclasses import dataclass
from pathlib import Path

from lexbridge.embeddings.registry import METHODS, ConfiguredMethod
from lexbridge.errors import LexbridgeError, choices
from lexbridge.lexicon.induction import Priors
from lexbridge.lexicon.ranker import weights_file
from lexbridge.pipelines import embeddings, lexicon, mapping
from lexbridge.pipelines.cache import StageCache, output
from lexbridge.pipelines.configuration import data_folder
from lexbridge.pipelines.embed.options import LANGUAGE_SET
from lexbridge.pipelines.embed.text import PreparedText
from lexbridge.settings.config import Config
from lexbridge.settings.methods import LexbridgeSettings, NeuralSettings

_MODEL, _RECORD = "model.safetensors", "training.json"


@dataclass(frozen=True)
class Learned:
    aligners: Path
    model: Path
    record: Path
    vectors: list[Path]  # a word2vec file for each language


def check_method(method: str, config: Config) -> None:
    usable = [
        name
        for name in (*config.methods, *config.variants)
        if (entry := METHODS[config.base_of(name)]).has_vectors and not entry.supervised
    ]
    if method in usable:
        return
    if config.base_of(method) not in METHODS:
        raise LexbridgeError(f"There is no method `{method}`. {choices(method, usable)}")
    supervised = METHODS[config.base_of(method)].supervised
    reason = "learns from a dictionary" if supervised else "is here for comparison only"
    raise LexbridgeError(f"{method} {reason}. Use lexbridge, or quick.")


def learn(
    method: str, text: PreparedText, config: Config, cache: StageCache, priors: Priors | None = None
) -> Learned:
    """Every method gets aligners too, which the folder needs for `align`."""
    aligned = cache.run(
        "aligners",
        "Aligning the words",
        lexicon.aligners,
        settings=config.aligner,
        threads=config.compute.threads,
        priors=priors or {},
        corpus=text.all_words,
        out=output("aligner.safetensors"),
        record=output("aligner.json"),
    )
    run = _Run(method, text, config, cache)
    configured = ConfiguredMethod.of(config, method, LANGUAGE_SET)
    if isinstance(configured.settings, LexbridgeSettings):
        folder = run.induce(configured.settings, aligned)
    elif METHODS[configured.name].kind == "mapping":
        folder = run.map(configured)
    else:
        aids = [run.aids(configured)] if METHODS[configured.name].aided else []
        folder = run.train(configured, aids, _RECORD)
    vectors = [
        cache.file(
            "export",
            f"Writing the vectors of {code}",
            embeddings.export,
            model=folder / _MODEL,
            out=output(f"{code}.vec"),
        )
        for code in text.languages
    ]
    return Learned(aligned / "aligner.safetensors", folder / _MODEL, folder / _RECORD, vectors)


@dataclass(frozen=True)
class _Run:
    """Each method returns the folder with its model and its record."""

    method: str
    text: PreparedText
    config: Config
    cache: StageCache

    def aids(self, method: ConfiguredMethod) -> Path:
        assert isinstance(method.settings, NeuralSettings)
        return self.cache.file(
            "aids",
            "Preparing the neural model",
            embeddings.prepare_aids,
            size=method.settings.size,
            subwords=method.subwords,
            seed=self.config.data_seed,
            corpus=self.text.corpus,
            out=output("aids.safetensors"),
        )

    def train(self, method: ConfiguredMethod, aids: list[Path], record: str) -> Path:
        return self.cache.run(
            method.name,
            f"Training word vectors ({self.method})",
            embeddings.train,
            method=method,
            seed=self.config.seeds[0],
            compute=self.config.compute,
            threads=self.config.compute.threads,
            corpus=self.text.corpus,
            aids=aids,
            model=output(_MODEL),
            record=output(record),
        )

    def induce(self, settings: LexbridgeSettings, aligned: Path) -> Path:
        neural, records = [], [aligned / "aligner.json"]
        if inner := ConfiguredMethod.inside(self.config, self.method, LANGUAGE_SET):
            trained = self.train(inner, [self.aids(inner)], "neural.json")
            neural.append(trained / _MODEL)
            records.append(trained / "neural.json")
        return self.cache.run(
            "lexbridge",
            f"Ranking the translations ({self.method})",
            lexicon.induce,
            size=settings.size,
            min_count=self.config.vocabulary.min_count,
            seed=self.config.seeds[0],
            weights=weights_file(self.config.ranker.weights),
            corpus=self.text.all_words,
            aligners=aligned / "aligner.safetensors",
            neural=neural,
            records=records,
            model=output(_MODEL),
            record=output(_RECORD),
        )

    def map(self, method: ConfiguredMethod) -> Path:
        config, spaces = self.config, []
        for code in self.text.languages:
            given = config.mapping.vectors.get(code)
            spaces.append(
                self.cache.run(
                    "monolingual",
                    f"Preparing word vectors of {code} alone",
                    mapping.monolingual,
                    language=code,
                    source=mapping.vector_source(config, code),
                    seed=config.seeds[0],
                    corpus=self.text.corpus,
                    given=[data_folder(config) / Path(given).expanduser()] if given else [],
                    model=output(_MODEL),
                    record=output(_RECORD),
                )
            )
        listed = config.language_sets[LANGUAGE_SET].languages
        pivot = config.mapping.pivot if config.mapping.pivot in listed else listed[-1]
        return self.cache.run(
            method.name,
            f"Mapping the vectors into one space ({self.method})",
            mapping.into_pivot,
            method=method,
            pivot=pivot,
            seed=config.seeds[0],
            formats=[],
            corpus=self.text.corpus,
            spaces=[space / _MODEL for space in spaces],
            records=[space / _RECORD for space in spaces],
            dictionaries=[],
            test_words=[],
            model=output(_MODEL),
            record=output(_RECORD),
        )
