"""The questions that rules ask of the config: which jobs exist, and what each depends on."""

import json
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lexbridge.corpus.tokenizers import NEED_A_MODEL
from lexbridge.experiments.config import Config, ConfigError
from lexbridge.experiments.resources import Resources
from lexbridge.formats.source import Source, is_line_by_line

# Snakemake doesn't see changes to this package's code. Raise a stage's number whenever a change
# alters its results: it and all that follows it are then rerun.
REVISIONS = {
    "synthetic_data": 2,
    "read": 2,
    "tokenize": 3,
    "split": 1,
    "vocabulary": 1,
    "encoder_decoder": 1,
    "sentence_id": 1,
    "mnlm": 1,
    "shared_lm": 1,
    "xlm": 1,
    "monolingual": 1,
    "vecmap": 1,
    "procrustes": 1,
    "rcsls": 1,
    "export": 1,
    "test_words": 1,
    "aids": 2,
    "aligners": 1,
    "lexbridge": 1,
    "eflomal": 1,
    "score": 2,
    "column": 2,
    "alignment": 1,
    "publish": 2,
    "table": 1,
    "read_domain": 1,
    "tokenizer": 1,
    "tokenize_domain": 1,
    "units": 2,
    "start_model": 1,
    "bitext": 1,
    "fit": 1,
    "package": 1,
    "decode": 1,
    "score_translation": 1,
    "translation_table": 2,
    "hyperparameters": 1,
    "report": 1,
}
MAPPINGS = ("vecmap", "procrustes", "rcsls")


def stage(name: str, **settings: Any) -> str:
    """A rule's one param: just the settings it uses, as JSON in a fixed order."""
    return json.dumps({"revision": REVISIONS[name], **settings}, sort_keys=True)


class Plan:
    """A view of the checked config."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.results = Path(config["results_dir"]).expanduser()
        self.synthetic: bool = config["synthetic_verses"] is not None
        self.sets: list[str] = config["table1"]["sets"]
        self.methods = [*config["methods"], *config["variants"]]
        variants: Config = config["variants"]
        ablations = [name for name, own in variants.items() if own.get("ablation")]
        others = [name for name in variants if name not in ablations]
        self.columns = self.available([*config["table1"]["methods"], *others])
        self.table2_rows = self.available([*(variants[n]["base"] for n in ablations), *ablations])
        self.table2_sets = [n for n in config["table2"]["sets"] if n in config["language_sets"]]
        # A set's first N verses are a set of their own, named like es_en.500.
        self.groups: dict[str, Config] = config["language_sets"] | {
            f"{name}.{verses}": config["language_sets"][name] | {"verses": verses}
            for name in config["curve"]["sets"]
            if name in config["language_sets"]
            for verses in config["curve"]["verses"]
        }
        data = Path(os.environ.get("LEXBRIDGE_DATA") or config["data_dir"]).expanduser()
        self.data = self.results / "synthetic_data" if self.synthetic else data
        downloads = {} if self.synthetic else config["downloads"]
        self.resources = Resources(self.data, self.results / "downloads", downloads)
        if not self.synthetic and self.wants("table1"):
            for name in self.input_names(self.sets):
                self.resources.require(name)
        self._check()

    def available(self, methods: list[str]) -> list[str]:
        """Each of them once, but eflomal only if its extra is installed."""
        return [name for name in dict.fromkeys(methods) if name != "eflomal" or find_spec(name)]

    def based_on(self, *bases: str) -> list[str]:
        return [name for name in self.methods if self.method(name)[0] in bases]

    def wants(self, *tables: str) -> bool:
        """Whether any of these is among the default targets."""
        return any(target.startswith(tables) for target in self.config["targets"])

    def language(self, code: str) -> Config:
        return self.config["language_defaults"] | self.config["languages"][code]

    def source(self, code: str) -> Config:
        """How to read a language's file."""
        return {key: self.language(code)[key] for key in ("member", "column", "sheet", "encoding")}

    def splitting(self, name: str) -> Config:
        group, own = self.groups[name], self.config["split"]
        sources = {
            code: Source(Path(self.corpus(code)), **self.source(code))
            for code in self.split_languages(name)
        }
        return own | {
            "train": group.get("verses", own["train"]),
            "seed": self.config["data_seed"],
            "partial": group.get("partial", False),
            "line_files": {code: str(s) for code, s in sources.items() if is_line_by_line(s)},
        }

    def curve(self) -> list[Config]:
        """The runs behind curve.csv."""
        own, whole = self.config["curve"], self.config["split"]["train"]
        return [
            {"set": name if verses == whole else f"{name}.{verses}", "method": method, "seed": seed}
            | {"language_set": name, "verses": verses}
            for name in own["sets"]
            if name in self.groups
            for verses in own["verses"]
            for method in self.available(own["methods"])
            for seed in self.config["seeds"]
        ]

    def tokenizing(self, code: str) -> Config:
        language = self.language(code)
        keys = ("tokenizer", "lowercase", "letters", "max_tokens")
        return {"language": code} | {key: language[key] for key in keys}

    def languages(self, name: str) -> list[str]:
        return sorted(self.groups[name]["languages"])

    def split_languages(self, name: str) -> list[str]:
        """The languages whose verse ids decide a set's split."""
        group = self.groups[name]
        return sorted({*group["languages"], *group.get("split_with", [])})

    def pairs(self, name: str) -> list[str]:
        return self.groups[name].get("pairs", [])

    def rows(self, sets: list[str]) -> list[dict[str, Any]]:
        """The rows that these sets give in Table 1, in order."""
        return [
            {
                "label": f"{pair} {self.config['language_sets'][name].get('label', '')}".strip(),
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
            for other in sorted(self.config["language_sets"])
            for pair in self.pairs(other)
            if pair.split("-")[0] in sources
        ]

    def method(self, name: str) -> tuple[str, Config]:
        """The base method of a method or variant, and its full settings."""
        own = dict(self.config["variants"].get(name, {"base": name}))
        base = own.pop("base")
        own.pop("ablation", None)
        return base, self.config["methods"][base] | own

    def training(self, method: str, name: str) -> Config:
        """The settings with which a method or variant trains on one set."""
        base, settings = self.method(method)
        if factor := settings.pop("epoch_factors", {}).get(name):
            settings["epochs"] = settings["epochs"] and max(1, round(factor * settings["epochs"]))
        return {"base": base, "method": settings}

    def neural(self, method: str, name: str) -> Config | None:
        """The encoder-decoder's settings inside a `lexbridge` method, unless it goes without."""
        own = self.training(method, name)["method"]
        settings = self.training("encoder_decoder", "")["method"]
        settings |= {"size": own["size"], "hidden": own["size"], "epochs": own["epochs"]}
        return {"base": "encoder_decoder", "method": settings} if own["epochs"] else None

    def pivot(self, name: str) -> str:
        """The language that a set's others are mapped into."""
        wanted, listed = self.config["mapping"]["pivot"], self.groups[name]["languages"]
        targets = [pair.split("-")[1] for pair in self.pairs(name)]
        return wanted if wanted in listed else [*targets, listed[-1]][0]

    def supervision(self, method: str, name: str) -> list[str]:
        """The pairs whose dictionaries a mapping learns from."""
        pairs = [] if self.method(method)[0] == "vecmap" else self.pairs(name)
        return [pair for pair in pairs if self.pivot(name) in pair.split("-")]

    def first_with_text(self, name: str, code: str) -> str:
        """The first set that has the same training text of a language as this one."""
        return next(
            other
            for other in self.groups
            if code in self.languages(other)
            and self.split_languages(other) == self.split_languages(name)
            and self.splitting(other) == self.splitting(name)
        )

    def monolingual(self, code: str) -> Config:
        """Where the vectors that are mapped come from."""
        if not self._vector_names(code):
            return {"fasttext": self.config["fasttext"]}
        limit, lowercase = self.config["mapping"]["max_words"], self.language(code)["lowercase"]
        return {"reading": {"limit": limit, "lowercase": lowercase}}

    def given_vectors(self, code: str) -> list[str]:
        return [self.resources.path(name) for name in self._vector_names(code)]

    def corpus(self, code: str) -> str:
        return self.resources.path(self.language(code)["corpus"])

    def tokenizer_model(self, code: str) -> list[str]:
        return [self.resources.path(name) for name in self._model_names(code)]

    def dictionary(self, pair: str) -> str:
        return self.resources.path(self.config["dictionaries"][pair])

    def dictionary_format(self, pair: str) -> Config:
        return {
            "lowercase": [self.language(code)["lowercase"] for code in pair.split("-")],
            "encoding": self.config["evaluation"]["dictionary_encoding"],
        }

    def input_names(self, sets: list[str]) -> list[str]:
        """Every file that these sets' scores are made from, as config names it."""
        names = set()
        for name in sets:
            names |= {file for code in self.languages(name) for file in self._vector_names(code)}
            names |= {self.language(code)["corpus"] for code in self.split_languages(name)}
            names |= {model for code in self.languages(name) for model in self._model_names(code)}
            names |= {self.config["dictionaries"][pair] for pair in self.pairs(name)}
        return sorted(names)

    def inputs(self, sets: list[str]) -> list[str]:
        return [self.resources.path(name) for name in self.input_names(sets)]

    def provenance(self, method: str, sets: list[str]) -> Config:
        """The settings that a column's figures depend on."""
        config = self.config
        base, settings = self.method(method)
        codes = {code for name in sets for code in self.languages(name)}
        shared = ["data_seed", "seeds", "split", "vocabulary", "evaluation", "synthetic_verses"]
        if base == "lexbridge":
            settings |= {"aligner": config["aligner"], "neural": self.neural(method, "")}
        if base in MAPPINGS:
            shared += ("mapping", "fasttext")
        return {key: config[key] for key in shared} | {
            "methods": {method: {"base": base, **settings}},
            "languages": {code: self.language(code) for code in codes},
            "language_sets": {name: config["language_sets"][name] for name in sets},
        }

    def _model_names(self, code: str) -> list[str]:
        language = self.language(code)
        return [language["tokenizer_model"]] if language["tokenizer"] in NEED_A_MODEL else []

    def _vector_names(self, code: str) -> list[str]:
        return [name] if (name := self.config["mapping"]["vectors"].get(code)) else []

    def _check(self) -> None:
        labels = [row["label"] for row in self.rows(self.sets)]
        for label in labels:
            if labels.count(label) > 1:
                problem = f"two rows would be called `{label}`. Give one of their sets a `label`."
                raise ConfigError(["table1", "sets"], problem)
        if "pair" in self.config["variants"]:
            raise ConfigError(["variants", "pair"], "the first column has this name.")
