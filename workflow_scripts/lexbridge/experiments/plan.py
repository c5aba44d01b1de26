"""The questions that rules ask of the config: which jobs exist, and what each depends on.

A method's parameters are named after the wildcards that a rule fills them from. A set's first N
sentences are a set too, such as es_en.500.
A `role` is the source or the target domain. The `sides` are the two languages of translation.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lexbridge.corpus.tokenizers import LEARN_A_MODEL
from lexbridge.embeddings.registry import ConfiguredMethod, Method
from lexbridge.errors import ConfigError
from lexbridge.experiments.download import DataFiles
from lexbridge.experiments.runs import (
    UNADAPTED,
    Cell,
    FromScratch,
    Line,
    Row,
    Run,
    Way,
)
from lexbridge.formats.registry import files_in
from lexbridge.pipelines.configuration import data_folder
from lexbridge.pipelines.recipe import Choices, Recipe, resolve_recipe
from lexbridge.settings.config import Config, GenreCorpus, source_of
from lexbridge.settings.corpus import NEED_A_MODEL, LanguageDefaults, Splitting, Tokenizing
from lexbridge.settings.methods import AlignerSettings
from lexbridge.settings.translation import FINE_TUNING, OUT_DOMAIN, Sample, TextSettings, Training
from lexbridge.translation.folder import SIDES, is_pretrained, open_folder
from lexbridge.translation.projection import needs_links

Arguments = dict[str, Any]  # of a step's function, by name

_TRANSLATION_TABLES = ("table3", "table4", "figure3", "projections", "spaces")
TABLES = ["table1", "table2", *_TRANSLATION_TABLES, "alignment", "curve", "corpus_stats"]
TABLES += ["hyperparameters", "genres", "terms", "pretrained", "sentence_alignment"]

# The config's keys that a table's sidecar records, beside those that `provenance` narrows down.
_RECORDED = {
    "columns": ("split", "vocabulary", "evaluation"),
    "curve": ("curve",),
    "genres": ("genres", "aligner", "language_defaults"),
    "terms": ("terms", "labels", "aligner", "language_defaults"),
    "alignment": ("aligner", "link_classifier", "alignment_encoder", "gold_alignments"),
    "sentence_alignment": ("sentence_alignment",),
    "table3": ("aligner", "translation", "table3"),
    "figure3": ("aligner", "translation", "figure3"),
    "projections": ("aligner", "translation", "projections"),
    "spaces": ("aligner", "translation", "spaces"),
    "pretrained": ("aligner", "translation", "pretrained"),
}
# With a space in them, these can't be tokens of any text.
_DOMAIN_TAGS = ["<source domain>", "<target domain>"]


class Plan:
    """A view of the checked config."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.results = Path(config.results_dir).expanduser()
        self.synthetic = config.synthetic_verses is not None
        self.data_kind = "synthetic" if self.synthetic else "real"
        self.data = self.results / "synthetic_data" if self.synthetic else data_folder(config)
        downloads = {} if self.synthetic else config.downloads
        self.files = DataFiles(self.data, self.results / "downloads", downloads)

        self.methods = [*config.methods, *config.variants]
        self._entries = {name: self.configured(name, "").entry for name in self.methods}
        ablations = [name for name, variant in config.variants.items() if variant.ablation]
        others = [name for name in config.variants if name not in ablations]
        self.columns = _available([*config.table1.methods, *others])
        self.ablations = _available([*map(config.base_of, ablations), *ablations])
        self.language_sets = config.language_sets | {
            f"{name}.{size}": config.language_sets[name]
            for name in self.sets("curve")
            for size in config.curve.verses
        }

        self.corpora = {**config.genres.corpora, **config.genres.for_fitting}
        self.genres = {name: corpus.genre for name, corpus in config.genres.corpora.items()}
        self.eflomal_prefixes = config.genres.eflomal_prefixes if _available(["eflomal"]) else []
        self.fitted_gold = [name for name, gold in config.gold_alignments.items() if gold.fitted]
        self.aligners = ["lexbridge", *(["eflomal"] if "eflomal" in self.columns else [])]
        if config.alignment_encoder and not self.synthetic and find_spec("transformers"):
            self.aligners += ["lexbridge_encoder", "encoder"]

        translation = config.translation
        self.sides = translation.languages
        self.domains = {"source": translation.source_domain, "target": translation.target_domain}
        self.given_model = Path(translation.model).expanduser() if translation.model else None
        self._model_size = translation.transformer.size
        if self.given_model:
            self._model_size = self._check_given_model(self.given_model)
            del self.domains["source"]

        self._check_rows()
        if not self.synthetic:
            self._expect_files()

    # Tables

    def wanted(self) -> list[str]:
        """The tables that the default targets are made from."""
        tables = {"table1": "columns", "table2": "ablations", "ranker": "genres"}
        tables |= {"tuning": "columns", "corpus_stats": "table3", "link_classifier": "alignment"}
        tables |= {name: name for name in (*_RECORDED, "table4")}
        targets = self.config.targets
        return [tables[name] for name in tables if any(t.startswith(name) for t in targets)]

    def shown(self, targets: Collection[str]) -> list[str]:
        """What the results page waits for: the run's other `targets`, and the tables on the disk.

        Those are given under paths that no rule makes, so a stale table is shown and not rebuilt.
        """
        coming = {path for path in targets if path.startswith(f"{self.results}/")}
        # A module's rules may have a prefix.
        if not targets or any(re.fullmatch(r"(\w+_)?all", target) for target in targets):
            coming |= {f"{self.results}/{name}" for name in self.config.targets}
        coming.discard(f"{self.results}/report.html")
        stems = {Path(path).stem for path in coming}
        paths = [self.results / f"{name}.csv" for name in TABLES]
        paths += [] if "table1" in stems else self.results.glob("columns/*.csv")
        aliases = (self.results / "logs/.." / path.relative_to(self.results) for path in paths)
        built = [str(path) for path in aliases if path.exists() and path.stem not in stems]
        return sorted([*coming, *built])

    def sources(self, table: str) -> list[str]:
        """Every file that a table is made from."""
        return list(map(self.files.path, self._source_names(table)))

    def credits(self, names: Iterable[str]) -> list[dict[str, str]]:
        """The sources of the files that weights are to be fitted on.

        A file of the user's own is named as it is.
        """
        found = set()
        for name in names:
            source = source_of(self.files.plain_name(name), self.config.sources)
            if source and not source.commercial and not self.synthetic:
                problem = f"{name} may not be used commercially, so no weights are fitted on it."
                raise ConfigError(["sources"], f"{problem} Its licence: {source.licence}.")
            found.add((source.credit, source.licence) if source else (name, "Unstated"))
        if self.synthetic:
            found = {("Synthetic text, generated by lexbridge", "MIT")}
        return [{"credit": credit, "licence": licence} for credit, licence in sorted(found)]

    def provenance(self, table: str, method: str = "") -> Arguments:
        """The settings that a table's figures depend on, or one method's part of a table."""
        config = self.config
        keys = ["data_seed", "seeds", "synthetic_verses"]
        keys += _RECORDED["columns" if method else table]
        used: Arguments = {}
        if method:
            sets = self.sets(table)
            codes = {code for name in sets for code in self.languages(name)}
            settings = {"base": config.base_of(method), **dict(config.method(method))}
            if settings["base"] == "lexbridge":
                settings |= {"aligner": config.aligner, "neural": config.inner_model(method, "")}
            if self.entry(method).kind == "mapping":
                keys += ["mapping", "fasttext"]
            used["methods"] = {method: settings}
            used["languages"] = {code: config.languages[code] for code in codes}
            used["language_sets"] = {name: config.language_sets[name] for name in sets}
        elif table == "curve":
            used["methods"] = {name: config.method(name) for name in config.curve.methods}
        elif table == "genres":
            used["ranker"] = {"fitting": config.ranker.fitting}
            used["neural"] = config.inner_model("lexbridge", "")
        elif "translation" in keys:
            if table == "pretrained":
                domains = [task.domain for task in config.pretrained.tasks.values()]
                lines = self.pretrained_lines()
                systems = [line.system for line in lines if line.system != UNADAPTED]
            else:
                domains, systems = list(self.domains.values()), getattr(config, table).systems
                systems = [*systems, *(config.systems[name].base for name in systems)]
            used["domains"] = {name: config.domains[name] for name in domains}
            used["systems"] = {name: config.systems[name] for name in systems}
        return {key: getattr(config, key) for key in keys} | used

    def sets(self, table: str) -> list[str]:
        """The language sets of `columns`, `tuning`, `ablations` or `curve`."""
        config = self.config
        listed = {"ablations": config.table2, "curve": config.curve}.get(table, config.table1).sets
        return [name for name in listed if name in config.language_sets]

    def rows(self, table: str) -> list[Row]:
        """The rows that a table's sets give in long form, in order."""
        return [
            Row(
                f"{pair} {self.language_sets[name].label}".strip(), name, pair, self.languages(name)
            )
            for name in self.sets(table)
            for pair in self.pairs(name)
        ]

    def runs(self, table: str, method: str = "") -> list[Run]:
        """The training runs behind curve.csv, or behind one method's part of another table."""
        config = self.config
        if table != "curve":
            return [Run(method, s, seed, s) for s in self.sets(table) for seed in config.seeds]
        runs = []
        for name in self.sets(table):
            for size in config.curve.verses:
                part = name if size == self.splitting(name).train else f"{name}.{size}"
                methods = _available(config.curve.methods)
                runs += [Run(m, name, seed, part, size) for m in methods for seed in config.seeds]
        return runs

    # Languages and their sets

    def corpus(self, language: str) -> str:
        return self.files.path(self.config.languages[language].corpus)

    def corpus_files(self, language: str) -> list[str]:
        return files_in(self.corpus(language))

    def tokenizer_model(self, language: str) -> list[str]:
        return list(map(self.files.path, _model_names(self.config.languages[language])))

    def translations(self, language: str) -> list[str]:
        """The languages whose sentences a tokenizer learns from, beside those of its own."""
        config = self.config
        if config.languages[language].tokenizer not in LEARN_A_MODEL:
            return []
        sets = [name for name in config.language_sets if language in self.languages(name)]
        # Sets that no table asks for may lack their files.
        used = [name for name in config.table1.sets if name in sets] or sets
        partners = {code for name in used for code in self.languages(name)} - {language}
        return [code for code in config.languages if code in partners]

    def languages(self, language_set: str) -> list[str]:
        return sorted(self.language_sets[language_set].languages)

    def pairs(self, language_set: str) -> list[str]:
        return self.language_sets[language_set].pairs

    def split_languages(self, language_set: str) -> list[str]:
        """The languages whose references decide a set's split."""
        group = self.language_sets[language_set]
        return sorted({*group.languages, *group.split_with})

    def whole(self, language_set: str) -> str:
        """The set of which this one may be a part."""
        return language_set.partition(".")[0]

    def tokenizing(self, language_set: str) -> list[tuple[str, Tokenizing]]:
        return [(c, self.config.languages[c].tokenizing) for c in self.languages(language_set)]

    def drawing(self, language_set: str) -> Arguments:
        return {
            "settings": self.splitting(language_set),
            "partial": self.language_sets[language_set].partial,
            "files": {code: self.corpus(code) for code in self.split_languages(language_set)},
        }

    def splitting(self, language_set: str) -> Splitting:
        split = self.config.split.changed(**self.language_sets[language_set].split)
        size = language_set.partition(".")[2]
        return split.changed(train=int(size)) if size else split

    def first_with_text(self, language_set: str, language: str) -> str:
        """The first of this set and Table 1's that has the same training text of a language."""

        def text(name: str) -> object:
            return (
                self.split_languages(name),
                self.splitting(name),
                self.language_sets[name].partial,
            )

        used = {*self.config.table1.sets, language_set}
        sets = (name for name in self.language_sets if language in self.languages(name))
        return next(name for name in sets if name in used and text(name) == text(language_set))

    def dictionary(self, pair: str) -> str:
        return self.files.path(self.config.dictionary(pair))

    def dictionary_format(self, pair: str) -> Arguments:
        codes = pair.split("-")
        return {
            "pair": codes,
            "lowercase": [self.config.languages[code].lowercase for code in codes],
            "encoding": self.config.evaluation.dictionary_encoding,
        }

    def dictionaries(self, language_set: str) -> list[str]:
        return list(map(self.dictionary, self.pairs(language_set)))

    def dictionary_formats(self, language_set: str) -> list[Arguments]:
        return list(map(self.dictionary_format, self.pairs(language_set)))

    def supervision(self, method: str, language_set: str) -> list[Arguments]:
        """The formats of the dictionaries that a mapping learns from."""
        return self.dictionary_formats(language_set) if self.is_supervised(method) else []

    def tested(self, languages: Iterable[str]) -> list[Row]:
        """Each pair of any defined set that has test words in one of these languages."""
        wanted = set(languages)
        return [
            Row(pair, name, pair, self.languages(name))
            for name in sorted(self.config.language_sets)
            for pair in self.pairs(name)
            if pair.split("-")[0] in wanted
        ]

    # Methods

    def configured(self, method: str, language_set: str) -> ConfiguredMethod:
        return ConfiguredMethod.of(self.config, method, language_set)

    def trained(self, method: str, language_set: str) -> ConfiguredMethod:
        """What a training job trains: the method or, for `lexbridge`, its neural model."""
        inner = ConfiguredMethod.inside(self.config, method, language_set)
        return inner or self.configured(method, language_set)

    def entry(self, method: str) -> Method:
        return self._entries[method]

    def is_neural(self, method: str, language_set: str) -> bool:
        return self.trained(method, language_set).entry.kind == "neural"

    def is_supervised(self, method: str) -> bool:
        return self.entry(method).supervised

    def based_on(self, *bases: str) -> list[str]:
        """In the order of `bases`."""
        return [
            name for base in bases for name in self.methods if self.config.base_of(name) == base
        ]

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name in self.methods if self.entry(name).kind in kinds]

    def ranker_weights(self) -> Path:
        from lexbridge.lexicon.induction import weights_file  # slow to import, and seldom needed

        return weights_file(self.config.ranker.weights)

    def pivot(self, language_set: str) -> str:
        """The language that a set's others are mapped into."""
        wanted, listed = self.config.mapping.pivot, self.language_sets[language_set].languages
        targets = [pair.split("-")[1] for pair in self.pairs(language_set)]
        return wanted if wanted in listed else [*targets, listed[-1]][0]

    def given_vectors(self, language: str) -> list[str]:
        name = self.config.mapping.vectors.get(language)
        return [self.files.path(name)] if name else []

    # Genres

    def corpus_languages(self, corpus: str) -> list[str]:
        return self.corpora[corpus].languages

    def sampling(self, corpus: str) -> Arguments:
        found = self.corpora[corpus]
        return {key: getattr(found, key) for key in ("languages", "members", "sentences")}

    def fitting_corpora(self, genre: str = "") -> list[str]:
        """Those of a ranker that sees neither this genre nor any file of its scored corpora."""
        genres = self.config.genres
        scored = {file for c in genres.corpora.values() if c.genre == genre for file in c.files}
        if names := [
            name
            for name, corpus in genres.for_fitting.items()
            if corpus.genre != genre and scored.isdisjoint(corpus.files)
        ]:
            return names
        wanted = f"a corpus of another genre than `{genre}`" if genre else "a corpus"
        raise ConfigError(["genres", "for_fitting"], f"the ranker needs {wanted} to be fitted on.")

    def ranker_credits(self, genre: str = "") -> list[dict[str, str]]:
        corpora = [self.config.genres.for_fitting[name] for name in self.fitting_corpora(genre)]
        return self.credits(name for c in corpora for name in (*c.files, c.dictionary) if name)

    def fitting_dictionary(self, corpus: str) -> list[str]:
        name = self.config.genres.for_fitting[corpus].dictionary
        return [self.files.path(name)] if name else []

    def has_vectors(self, corpus: str) -> bool:
        is_wanted = corpus in self.genres or self.config.genres.for_fitting[corpus].vectors
        return is_wanted and bool(self.config.inner_model("lexbridge", ""))

    def vector_sample(self, corpus: str) -> int | None:
        """How many of a corpus's pairs its neural model sees. An answer key's stay unseen."""
        return None if corpus in self.genres else max(self.corpora[corpus].samples, default=None)

    def genre_files(self, corpus: str) -> list[str]:
        return list(map(self.files.path, self.corpora[corpus].files))

    def files_in_genre(self, corpus: str) -> list[str]:
        return [file for path in self.genre_files(corpus) for file in files_in(path)]

    def directions(self, corpus: str) -> list[list[str]]:
        """The corpus's pair and the opposite one, as far as `dictionaries` lists them."""
        pair = self.corpus_languages(corpus)
        listed = [way for way in (pair, pair[::-1]) if "-".join(way) in self.config.dictionaries]
        return listed or [pair]

    def genre_dictionaries(self, corpus: str) -> list[str]:
        return [self.dictionary("-".join(pair)) for pair in self.directions(corpus)]

    # Labels

    def labelled(self, genre: str = "") -> dict[str, GenreCorpus]:
        """The corpora that have labels, without those of a genre."""
        return {name: c for name, c in self.config.labels.corpora.items() if c.genre != genre}

    def labelled_files(self, genre: str = "") -> list[str]:
        return list(map(self.files.path, self._labelled_names(genre)))

    def labelled_credits(self, genre: str = "") -> list[dict[str, str]]:
        return self.credits(self._labelled_names(genre))

    def _labelled_names(self, genre: str = "") -> list[str]:
        return sorted({name for corpus in self.labelled(genre).values() for name in corpus.files})

    # Gold links

    def link_examples(self, gold: str = "") -> list[str]:
        """The sets that the link classifier is fitted on, but for `gold`."""
        books = [] if self.synthetic else self.config.link_classifier.helfi
        return [f"helfi/{book}" for book in books] + [n for n in self.fitted_gold if n != gold]

    def other_gold(self, gold: str, method: str) -> list[str]:
        """A set that the shipped classifier has seen is scored with one fitted on the others."""
        is_seen = method.startswith("lexbridge") and gold in self.fitted_gold
        return self.link_examples(gold) if is_seen else []

    def link_credits(self) -> list[dict[str, str]]:
        gold = [self.config.gold_alignments[name].files for name in self.fitted_gold]
        books = self.config.link_classifier.helfi.values()
        return self.credits(name for files in (*books, *gold) for name in files)

    # Translation

    def reading(self, domain: str, languages: list[str] | None = None) -> Arguments:
        """`paths` has each file's place, by its name in the config."""
        settings, languages = self.config.domains[domain], languages or self.sides
        paths = {name: self.files.path(name) for name in settings.files(languages)}
        return {"domain": settings.changed(note=""), "languages": languages, "paths": paths}

    def domain_files(self, domain: str, languages: list[str] | None = None) -> list[str]:
        paths = self.reading(domain, languages)["paths"].values()
        return [*paths, *(file for path in paths for file in files_in(path))]

    def word_tokenizer_model(self, language: str) -> list[str]:
        return list(map(self.files.path, _model_names(self.config.translation.text_of(language))))

    def given_side(self, language: str) -> str:
        """The tokenizer and the vocabulary of the model that stands in for `out_domain`."""
        assert self.given_model
        return str(self.given_model / SIDES[self.sides.index(language)])

    def trains_on(self, system: str) -> str:
        """The text of a system's own training run: source, target or both."""
        return self.config.systems[system].trains_on.removeprefix("source_then_")

    def is_adapted(self, system: str) -> bool:
        return self.config.systems[system].trains_on == "source_then_target"

    def is_given(self, system: str) -> bool:
        """Whether the user's model stands in for it."""
        return system == OUT_DOMAIN and self.given_model is not None

    def needs_links(self, system: str) -> bool:
        return needs_links(self.config.systems[system].projection)

    def linking_aligner(self, system: str) -> AlignerSettings | None:
        return self.config.aligner if self.needs_links(system) else None

    def domains_of(self, text: str) -> list[str]:
        """Of a training run, the last gives the dev set."""
        if self.given_model and text != "target":
            problem = "it stands in for the source domain's text, which this target needs."
            raise ConfigError(["translation", "model"], problem)
        return [self.domains[role] for role in _roles(text)]

    def units(self, system: str, level: str) -> str | None:
        """The name of a system's vocabularies, or None if they are the given model's."""
        settings = self.config.systems[system]
        if self.is_adapted(system) and settings.projection == "none":
            return self.units(settings.base, level)
        if self.is_given(system):
            return None
        size = getattr(self.config.translation.vocabulary.changed(**settings.vocabulary), level)
        return f"{self.trains_on(system)}.{level}.{size}"

    def learning_units(self, text: str, language: str) -> Arguments:
        translation = self.config.translation
        half = self.sides.index(language) if translation.raw_text == "halves" else None
        return {
            "halves": [half if role == "target" else None for role in _roles(text)],
            "tags": _DOMAIN_TAGS if text == "both" and language == self.sides[1] else [],
            "cbow": translation.cbow,
            "dimensions": self._model_size,
        }

    def tags(self, system: str) -> list[str]:
        return _DOMAIN_TAGS if self.trains_on(system) == "both" else []

    def notes(self, system: str) -> Arguments:
        """For its model's manifest."""
        return {"tags": self.tags(system), "data": self.data_kind}

    def encoding(self, system: str, pairs: str) -> Arguments:
        count = None if pairs == "all" else int(pairs)
        return {
            "pairs": [
                count if role == "target" else None for role in _roles(self.trains_on(system))
            ],
            "tags": self.tags(system),
            "max_tokens": self.config.translation.max_tokens,
            "phrase_aligner": self.config.aligner if self.config.systems[system].phrases else None,
        }

    def training(self, system: str, rate: str | None = None) -> Training:
        """With a `rate`, that of its trial."""
        training = self.config.translation.training_of(self.config.systems[system])
        return training.changed(learning_rates=[float(rate)]) if rate else training

    def trial_rates(self, system: str) -> list[str]:
        rates = self.training(system).learning_rates
        return [f"{rate:.10g}" for rate in rates] if len(rates) > 1 else []

    def cell(self, system: str, level: str, count: int | None = None) -> Cell:
        """The model of the first seed, by default at Table 3's size. Trials are made there."""
        pairs = str(count or self.config.translation.pairs or "all")
        is_in_domain = self.trains_on(system) != "source"
        return Cell(system, level, pairs if is_in_domain else "0", self.config.seeds[0])

    def levels(self, table: str) -> list[str]:
        settings = getattr(self.config, table)
        return list(settings.levels) if table == "table3" else [settings.level]

    def cells(self, table: str) -> list[Cell]:
        """The models behind one of the tables of translation."""
        config = self.config
        cells = (
            self.cell(system, level, pairs)._replace(seed=seed)
            for system in (config.table3 if table == "table4" else getattr(config, table)).systems
            for level in self.levels(table)
            for pairs in (config.figure3.pairs if table == "figure3" else [None])
            for seed in (config.seeds[:1] if table == "table4" else config.seeds)
            if level == "subword" or config.systems[system].projection != "fvt"
        )
        return list(dict.fromkeys(cells))

    def trained_cells(self, table: str) -> list[Cell]:
        return [cell for cell in self.cells(table) if not self.is_given(cell.system)]

    def scored_part(self, table: str) -> str:
        return "dev" if table == "projections" else "test"

    # A published model

    def task_reading(self, task: str) -> Arguments:
        settings = self.config.pretrained.tasks[task]
        return self.reading(settings.domain, settings.languages)

    def task_files(self, task: str) -> list[str]:
        settings = self.config.pretrained.tasks[task]
        return self.domain_files(settings.domain, settings.languages)

    def sample(self, task: str, part: str) -> Sample:
        test = self.config.pretrained.tasks[task].tests[part]
        return Sample(**{name: getattr(test, name) for name in Sample.model_fields})

    def task_glossary(self, task: str) -> list[str]:
        name = self.config.pretrained.tasks[task].glossary
        return [self.files.path(name)] if name else []

    def scratch_tokenizer_models(self, task: str, system: str) -> list[str]:
        codes = [] if self.is_adapted(system) else self.config.pretrained.tasks[task].languages
        return [path for code in codes for path in self.word_tokenizer_model(code)]

    def task_scoring(self) -> Arguments:
        """The tasks, and their target languages' tokenizers: the settings and any model file."""
        tasks, texts, models = self.config.pretrained.tasks, {}, {}
        for name, task in tasks.items():
            code = task.languages[1]
            texts[name] = self.config.translation.text_of(code)
            for path in self.word_tokenizer_model(code):
                models[name] = path
        return {"tasks": tasks, "texts": texts, "tokenizer_models": models}

    def pretrained_lines(self) -> list[Line]:
        lines = []
        for name, task in self.config.pretrained.tasks.items():
            ways: list[Way] = ["checked", "glossary"] if task.glossary else ["checked"]
            for test_set, test in task.tests.items():
                models = [] if task.skip_unadapted else [("0", UNADAPTED)]
                for runs in filter(None, [None if test.long_only else task.short, task.long]):
                    models += [(f"{runs.cpu_minutes:g}", system) for system in runs.systems]
                for minutes, system in models:
                    if system in test.plain:
                        lines.append(Line(name, test_set, minutes, system, "plain"))
                    lines += [Line(name, test_set, minutes, system, way) for way in ways]
        return lines

    def recipe(self, task: str, system: str, minutes: str) -> Recipe:
        config = self.config
        recipe = resolve_recipe(config, system, None, Choices(), {"cpu_minutes": float(minutes)})
        if system == FINE_TUNING or not self.is_adapted(system):
            recipe = recipe.changed(share=1)  # the peers aren't mixed with an original
        return recipe.changed(pairs=config.pretrained.tasks[task].pairs, seeds=config.seeds[:1])

    def from_scratch(self, task: str, system: str) -> FromScratch | None:
        if self.is_adapted(system):
            return None
        translation = self.config.translation
        texts = list(map(translation.text_of, self.config.pretrained.tasks[task].languages))
        return FromScratch(transformer=translation.transformer, texts=texts)

    def _source_names(self, table: str) -> list[str]:
        return sorted(set(self._each_source_name(table)))

    def _each_source_name(self, table: str) -> Iterator[str]:
        config = self.config
        if table == "genres":
            for corpus in self.corpora.values():
                yield from corpus.files
            for name in self.genres:
                yield from (config.dictionary("-".join(pair)) for pair in self.directions(name))
            yield from filter(None, (c.dictionary for c in config.genres.for_fitting.values()))
        elif table == "terms":
            for scored in config.terms.corpora.values():
                yield from scored.text + scored.glossaries
                yield from self._labelled_names(scored.genre) if scored.genre else []
        elif table == "alignment":
            for gold in config.gold_alignments.values():
                yield from gold.files
            for book in config.link_classifier.helfi.values() if self.fitted_gold else []:
                yield from [] if self.synthetic else book
        elif table == "sentence_alignment":
            for documents in config.sentence_alignment.values():
                yield from documents.files
        elif table == "pretrained":
            for task in config.pretrained.tasks.values():
                yield from config.domains[task.domain].files(task.languages)
                yield from filter(None, [task.glossary])
                yield from _model_names(config.translation.text_of(task.languages[1]))
        elif table in _TRANSLATION_TABLES:
            for domain in self.domains.values():
                yield from config.domains[domain].files(self.sides)
            for language in [] if self.given_model else self.sides:
                yield from _model_names(config.translation.text_of(language))
        else:
            for name in self.sets(table):
                yield from self._set_source_names(name)

    def _set_source_names(self, language_set: str) -> Iterator[str]:
        config = self.config
        yield from (config.languages[code].corpus for code in self.split_languages(language_set))
        yield from map(config.dictionary, self.pairs(language_set))
        for code in self.languages(language_set):
            yield from _model_names(config.languages[code])
            if code in config.mapping.vectors:
                yield config.mapping.vectors[code]

    def _expect_files(self) -> None:
        """A file that Table 1 lacks stops the run at once, and any other only its own jobs."""
        for name in self._source_names("columns") if "columns" in self.wanted() else []:
            self.files.require(name)
        for domain in (self.config.domains[name] for name in self.domains.values()):
            self.files.expect(domain.files(self.sides), domain.note)
        for table in _RECORDED:
            self.files.expect(self._source_names(table))
        self.files.expect(self._labelled_names())
        for name in self.config.language_sets:
            self.files.expect(self._set_source_names(name))

    def _check_rows(self) -> None:
        labels = [row.label for row in self.rows("columns")]
        for label in labels:
            if labels.count(label) > 1:
                problem = f"two rows would be called `{label}`. Give one of their sets a `label`."
                raise ConfigError(["table1", "sets"], problem)
        for name in self.config.spaces.systems:
            if not self.is_adapted(name):
                raise ConfigError(["spaces", "systems"], f"`{name}` adapts no model.")
        if "pair" in self.config.variants:
            raise ConfigError(["variants", "pair"], "the first column has this name.")

    def _check_given_model(self, folder: Path) -> int:
        """Returns the model's size."""
        manifest, where = open_folder(folder), ["translation", "model"]
        if is_pretrained(manifest):
            raise ConfigError(where, "this is a published model. Use `lexbridge adapt` for it.")
        if (manifest["languages"], [manifest["level"]]) != (self.sides, self.levels("table3")):
            fit = f"`languages: {manifest['languages']}` and `levels: [{manifest['level']}]`"
            raise ConfigError(where, f"this model needs {fit}.")
        for name in self.config.table3.systems:
            base = [self.config.systems[name].base] if self.is_adapted(name) else []
            trained = [system for system in (*base, name) if not self.is_given(system)]
            if any(self.trains_on(system) != "target" for system in trained):
                problem = f"`{name}` needs the source domain's text, which `model` stands in for."
                raise ConfigError(["table3", "systems"], problem)
        return manifest["architecture"]["size"]


def _available(methods: Iterable[str]) -> list[str]:
    """Each of them once, but eflomal only if its extra is installed."""
    return [name for name in dict.fromkeys(methods) if name != "eflomal" or find_spec(name)]


def _model_names(settings: LanguageDefaults | TextSettings) -> list[str]:
    model = settings.tokenizer_model
    return [model] if model and settings.tokenizer in NEED_A_MODEL else []


def _roles(text: str) -> list[str]:
    return ["source", "target"] if text == "both" else [text]
