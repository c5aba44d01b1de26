"""The questions that the translation rules ask of the config."""

from pathlib import Path
from typing import Any, NamedTuple

from lexbridge.adaptation.folder import SIDES, WEIGHTS
from lexbridge.corpus.tokenizers import NEED_A_MODEL
from lexbridge.experiments.config import Config, ConfigError
from lexbridge.experiments.plan import Plan
from lexbridge.formats.manifest import TRANSLATION, read_manifest

BASE = "out_domain"
_DOMAIN: Config = {"dev": [], "test": [], "other_tests": {}, "raw": {}, "columns": {}}
_DOMAIN |= dict.fromkeys(["archive", "limit", "sheet", "encoding"])
_TEXT = {"tokenizer": "moses", "tokenizer_model": None, "truecase": True, "nfkc": False}
_SYSTEM: Config = {"trains_on": "source_then_target", "projection": "none", "shared": None}
_SYSTEM |= {"neighbours": 10, "fit_scale": False, "vocabulary": {}, "training": {}}
# With a space in them, these can't be tokens of any text.
_TAGS = {"source": "<source domain>", "target": "<target domain>"}


class Cell(NamedTuple):
    """One trained model."""

    system: str
    level: str
    pairs: str  # of the target domain: a number, or all
    seed: int


class Systems:
    """A view of `translation`, `domains` and `systems`. A role is `source` or `target` domain."""

    def __init__(self, plan: Plan) -> None:
        self._config, self._resources = plan.config, plan.resources
        self.own: Config = plan.config["translation"]
        self.languages: list[str] = self.own["languages"]
        self.domains = {role: self.own[f"{role}_domain"] for role in ("source", "target")}
        self.pairs = str(self.own["pairs"] or "all")
        self.given = Path(self.own["model"]).expanduser() if self.own["model"] else None
        self.size: int = self.own["transformer"]["size"]
        self._work = plan.results / "work"
        if self.given:
            manifest = read_manifest(self.given, TRANSLATION)
            self.size = manifest["architecture"]["size"]
            if (manifest["languages"], [manifest["level"]]) != (
                self.languages,
                self.levels("table3"),
            ):
                fit = f"`languages: {manifest['languages']}` and `levels: [{manifest['level']}]`"
                raise ConfigError(["translation", "model"], f"this model needs {fit}.")
            del self.domains["source"]
        if not plan.synthetic:
            self._expect_files()
        self._check()

    # Text

    def reading(self, domain: str) -> Config:
        own = _DOMAIN | self._config["domains"][domain]
        own.pop("note", None)
        own["columns"] = {code: own["columns"][code] for code in self.languages if own["columns"]}
        seed, held_out = self._config["data_seed"], self.own["held_out"]
        return own | {"languages": self.languages, "seed": seed, "held_out": held_out}

    def paths(self, domain: str) -> dict[str, str]:
        return {name: self._resources.path(name) for name in self._files(domain)}

    def words(self, code: str) -> Config:
        text = _TEXT | self.own["text"].get(code, {})
        return {"language": code} | {key: text[key] for key in ("tokenizer", "truecase", "nfkc")}

    def tokenizer_model(self, code: str) -> list[str]:
        return [self._resources.path(name) for name in self._model_names(code)]

    def inputs(self) -> list[str]:
        models = [path for code in self.languages for path in self.tokenizer_model(code)]
        return sorted(
            {*models, *(p for d in self.domains.values() for p in self.paths(d).values())}
        )

    def tokenizer(self, code: str) -> str:
        return self._given_side(code) if self.given else f"{self._work}/tokenizers/{code}"

    def text(self, role: str) -> str:
        return f"{self._work}/domains/{self.domains[role]}/text"

    def tokens(self, role: str, code: str) -> str:
        return f"{self._work}/domains/{self.domains[role]}/tokens/{code}"

    # Vocabularies

    def units(self, name: str, level: str, code: str) -> str:
        """The folder with a system's vocabulary."""
        system = self.system(name)
        if system["trains_on"] == "source_then_target" and system["projection"] == "none":
            return self.units(BASE, level, code)
        if name == BASE and self.given:
            return self._given_side(code)
        text = system["trains_on"].removeprefix("source_then_")
        size = (self.own["vocabulary"] | system["vocabulary"])[level]
        return f"{self._work}/units/{text}.{level}.{size}/{code}"

    def learning_units(self, text: str, code: str) -> Config:
        half = self.languages.index(code) if self.own["raw_text"] == "halves" else None
        return {
            "halves": [half if role == "target" else None for role in roles(text)],
            "tags": list(_TAGS.values()) if text == "both" and code == self.languages[1] else [],
            "cbow": self.own["cbow"],
            "dimensions": self.size,
            "seed": self._config["data_seed"],
        }

    # Models

    def system(self, name: str) -> Config:
        return _SYSTEM | self._config["systems"][name]

    def roles(self, name: str) -> list[str]:
        """The domains of a system's own training run. The last gives its dev set."""
        return roles(self.system(name)["trains_on"].removeprefix("source_then_"))

    def tags(self, name: str) -> list[str]:
        return list(_TAGS.values()) if self.system(name)["trains_on"] == "both" else []

    def is_adapted(self, name: str) -> bool:
        return self.system(name)["trains_on"] == "source_then_target"

    def starting(self, name: str) -> Config:
        if not self.is_adapted(name):
            return {"transformer": self.own["transformer"]}
        keys = ("projection", "shared", "neighbours", "fit_scale")
        return {key: self.system(name)[key] for key in keys}

    def training(self, name: str) -> Config:
        small = self.own["fine_tuning"] if self.roles(name) == ["target"] else {}
        return self.own["training"] | small | self.system(name)["training"] | self._phrases(name)

    def rates(self, name: str) -> list[str]:
        """The rates that get a trial."""
        rates = self.training(name)["learning_rates"]
        return [f"{rate:.10g}" for rate in rates] if len(rates) > 1 else []

    def encoding(self, name: str, pairs: str) -> Config:
        count = None if pairs == "all" else int(pairs)
        return {
            "pairs": [count if role == "target" else None for role in self.roles(name)],
            "tags": self.tags(name),
            "max_tokens": self.own["max_tokens"],
            "seed": self._config["data_seed"],
        } | dict.fromkeys(self._phrases(name), True)

    def decoding(self) -> Config:
        return self.own["decoding"] | {"max_tokens": self.own["max_tokens"]}

    def base_weights(self, pattern: str, level: str, seed: Any) -> str:
        if self.given:
            return str(self.given / WEIGHTS)
        return pattern.format(**self.cell(BASE, level, seed)._asdict())

    def cell(self, name: str, level: str, seed: int, pairs: object = None) -> Cell:
        own = str(pairs or self.pairs) if "target" in self.roles(name) else "0"
        return Cell(name, level, own, seed)

    def levels(self, table: str) -> list[str]:
        return self._config[table].get("levels") or [self._config[table]["level"]]

    def cells(self, table: str) -> list[Cell]:
        """The models behind table3, figure3 or projections."""
        own = self._config[table]
        cells = (
            self.cell(name, level, seed, pairs)
            for name in own["systems"]
            for level in self.levels(table)
            for pairs in own.get("pairs", [None])
            for seed in self._config["seeds"]
            if level == "subword" or self.system(name)["projection"] != "fvt"
        )
        return list(dict.fromkeys(cells))

    def provenance(self, table: str) -> Config:
        config = self._config
        return {key: config[key] for key in ("data_seed", "seeds", "synthetic_verses", table)} | {
            "translation": self.own,
            "domains": {name: config["domains"][name] for name in self.domains.values()},
            "systems": {name: self.system(name) for name in config[table]["systems"]},
        }

    def _phrases(self, name: str) -> Config:
        share = self._config["systems"][name].get("phrases")
        return {"phrases": share} if share else {}

    def _expect_files(self) -> None:
        for name in self.domains.values():
            for file in self._files(name):
                self._resources.expect(file, self._config["domains"][name].get("note", ""))
        for code in self.languages:
            for file in self._model_names(code):
                self._resources.expect(file, "")

    def _given_side(self, code: str) -> str:
        assert self.given
        return str(self.given / SIDES[self.languages.index(code)])

    def _files(self, domain: str) -> list[str]:
        own = self.reading(domain)
        if own["archive"]:
            return [own["archive"]]
        parts = [own["train"], own["dev"], own["test"], *own["other_tests"].values()]
        names = [name for code in self.languages for name in own["raw"].get(code, [])]
        for entry in (entry for part in parts for entry in part):
            names += (
                [entry[code] for code in self.languages] if isinstance(entry, dict) else [entry]
            )
        return sorted(set(names))

    def _model_names(self, code: str) -> list[str]:
        text = _TEXT | self.own["text"].get(code, {})
        needed = text["tokenizer"] in NEED_A_MODEL and not self.given
        return [text["tokenizer_model"]] if needed else []

    def _check(self) -> None:
        level = self._config["table4"]["level"]
        if "table4.csv" in self._config["targets"] and level not in self.levels("table3"):
            raise ConfigError(["table4", "level"], f"`{level}` is not among `table3.levels`.")
        for name in self._config["table3"]["systems"]:
            if self.given and name != BASE and "source" in self.roles(name):
                problem = f"`{name}` needs the source domain's text, which `model` stands in for."
                raise ConfigError(["table3", "systems"], problem)


def roles(text: str) -> list[str]:
    return ["source", "target"] if text == "both" else [text]
