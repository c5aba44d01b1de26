"""The questions that rules ask of the config: which jobs exist, and what each depends on."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from lexbridge.embeddings.registry import METHODS
from lexbridge.errors import ConfigError
from lexbridge.experiments.download import Resources
from lexbridge.pipelines.cache import revision
from lexbridge.pipelines.configuration import data_folder
from lexbridge.settings.config import Config
from lexbridge.settings.corpus import NEED_A_MODEL, LanguageSet, Splitting


def stage(name: str, /, **arguments: object) -> str:
    """A rule's one param: its stage's revision and arguments, as JSON in a fixed order."""
    return json.dumps(to_jsonable_python({"revision": revision(name), **arguments}), sort_keys=True)


class Plan:
    """A view of the checked config. A set's first N sentences are a set too, such as es_en.500."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.results = Path(config.results_dir).expanduser()
        self.synthetic = config.synthetic_verses is not None
        self.sets = config.table1.sets
        self.methods = [*config.methods, *config.variants]
        ablations = [name for name, variant in config.variants.items() if variant.ablation]
        others = [name for name in config.variants if name not in ablations]
        self.columns = self.available([*config.table1.methods, *others])
        self.table2_rows = self.available([*map(config.base_of, ablations), *ablations])
        self.table2_sets = [name for name in config.table2.sets if name in config.language_sets]
        self.groups: dict[str, LanguageSet] = config.language_sets | {
            f"{name}.{size}": config.language_sets[name]
            for name in config.curve.sets
            if name in config.language_sets
            for size in config.curve.verses
        }
        self.data = self.results / "synthetic_data" if self.synthetic else data_folder(config)
        downloads = {} if self.synthetic else config.downloads
        self.resources = Resources(self.data, self.results / "downloads", downloads)
        if not self.synthetic and self.wants("table1"):
            for name in self.input_names(self.sets):
                self.resources.require(name)
        self._check()

    def available(self, methods: list[str]) -> list[str]:
        """Each of them once, but eflomal only if its extra is installed."""
        return [name for name in dict.fromkeys(methods) if name != "eflomal" or find_spec(name)]

    def based_on(self, *bases: str) -> list[str]:
        return [name for name in self.methods if self.config.base_of(name) in bases]

    def of_kind(self, *kinds: str) -> list[str]:
        """The methods and variants that the registry gives one of these kinds."""
        return [name for name in self.methods if METHODS[self.config.base_of(name)].kind in kinds]

    def wants(self, *tables: str) -> bool:
        """Whether any of these is among the default targets."""
        return any(target.startswith(tables) for target in self.config.targets)

    # Language sets

    def splitting(self, name: str) -> Splitting:
        size = name.partition(".")[2]
        return self.config.split.changed(train=int(size)) if size else self.config.split

    def curve(self) -> list[dict[str, Any]]:
        """The runs behind curve.csv."""
        curve, whole = self.config.curve, self.config.split.train
        return [
            {"set": name if size == whole else f"{name}.{size}", "method": method, "seed": seed}
            | {"language_set": name, "verses": size}
            for name in curve.sets
            if name in self.groups
            for size in curve.verses
            for method in self.available(curve.methods)
            for seed in self.config.seeds
        ]

    def languages(self, name: str) -> list[str]:
        return sorted(self.groups[name].languages)

    def split_languages(self, name: str) -> list[str]:
        """The languages whose references decide a set's split."""
        return sorted({*self.groups[name].languages, *self.groups[name].split_with})

    def pairs(self, name: str) -> list[str]:
        return self.groups[name].pairs

    def rows(self, sets: list[str]) -> list[dict[str, Any]]:
        """The rows that these sets give in Table 1, in order."""
        return [
            {
                "label": f"{pair} {self.groups[name].label}".strip(),
                "set": name,
                "pair": pair,
                "languages": self.languages(name),
            }
            for name in sets
            for pair in self.pairs(name)
        ]

    def sibling_pairs(self, name: str) -> list[tuple[str, str]]:
        """Every defined (set, pair) that has test words in a source language of this set."""
        sources = {pair.split("-")[0] for pair in self.pairs(name)}
        return [
            (other, pair)
            for other in sorted(self.config.language_sets)
            for pair in self.pairs(other)
            if pair.split("-")[0] in sources
        ]

    # Mappings

    def pivot(self, name: str) -> str:
        """The language that a set's others are mapped into."""
        wanted, listed = self.config.mapping.pivot, self.groups[name].languages
        targets = [pair.split("-")[1] for pair in self.pairs(name)]
        return wanted if wanted in listed else [*targets, listed[-1]][0]

    def first_with_text(self, name: str, code: str) -> str:
        """The first set that has the same training text of a language as this one."""
        return next(
            other
            for other, group in self.groups.items()
            if code in group.languages
            and self.split_languages(other) == self.split_languages(name)
            and self.splitting(other) == self.splitting(name)
            and group.partial == self.groups[name].partial
        )

    # Input files

    def given_vectors(self, code: str) -> list[str]:
        return [self.resources.path(name) for name in self._vector_names(code)]

    def corpus(self, code: str) -> str:
        return self.resources.path(self.config.languages[code].corpus)

    def tokenizer_model(self, code: str) -> list[str]:
        return [self.resources.path(name) for name in self._model_names(code)]

    def dictionary(self, pair: str) -> str:
        return self.resources.path(self.config.dictionaries[pair])

    def dictionary_format(self, pair: str) -> dict[str, Any]:
        return {
            "lowercase": [self.config.languages[code].lowercase for code in pair.split("-")],
            "encoding": self.config.evaluation.dictionary_encoding,
        }

    def input_names(self, sets: list[str]) -> list[str]:
        """Every file that these sets' scores are made from, as config names it."""
        names = set()
        for name in sets:
            names |= {file for code in self.languages(name) for file in self._vector_names(code)}
            names |= {self.config.languages[code].corpus for code in self.split_languages(name)}
            names |= {model for code in self.languages(name) for model in self._model_names(code)}
            names |= {self.config.dictionaries[pair] for pair in self.pairs(name)}
        return sorted(names)

    def inputs(self, sets: list[str]) -> list[str]:
        return [self.resources.path(name) for name in self.input_names(sets)]

    def provenance(self, method: str, sets: list[str]) -> dict[str, Any]:
        """The settings that a column's figures depend on."""
        config, base = self.config, self.config.base_of(method)
        settings = {"base": base, **dict(config.method(method))}
        codes = {code for name in sets for code in self.languages(name)}
        shared = ["data_seed", "seeds", "split", "vocabulary", "evaluation", "synthetic_verses"]
        if base == "lexbridge":
            settings |= {"aligner": config.aligner, "neural": config.inner_model(method, "")}
        if METHODS[base].kind == "mapping":
            shared += ("mapping", "fasttext")
        return {key: getattr(config, key) for key in shared} | {
            "methods": {method: settings},
            "languages": {code: config.languages[code] for code in codes},
            "language_sets": {name: self.groups[name] for name in sets},
        }

    def _model_names(self, code: str) -> list[str]:
        language = self.config.languages[code]
        model = language.tokenizer_model
        return [model] if model and language.tokenizer in NEED_A_MODEL else []

    def _vector_names(self, code: str) -> list[str]:
        return [name] if (name := self.config.mapping.vectors.get(code)) else []

    def _check(self) -> None:
        labels = [row["label"] for row in self.rows(self.sets)]
        for label in labels:
            if labels.count(label) > 1:
                problem = f"two rows would be called `{label}`. Give one of their sets a `label`."
                raise ConfigError(["table1", "sets"], problem)
        if "pair" in self.config.variants:
            raise ConfigError(["variants", "pair"], "the first column has this name.")
