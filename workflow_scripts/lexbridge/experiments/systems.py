"""The questions that the translation rules ask of the config."""

from pathlib import Path
from typing import Any, NamedTuple

from lexbridge.errors import ConfigError
from lexbridge.experiments.plan import Plan
from lexbridge.settings.corpus import NEED_A_MODEL
from lexbridge.settings.translation import Training
from lexbridge.translation.folder import SIDES, WEIGHTS, is_pretrained, open_folder
from lexbridge.translation.projection import needs_links

BASE = "out_domain"
# With a space in them, these can't be tokens of any text.
_TAGS = ["<source domain>", "<target domain>"]

Arguments = dict[str, Any]  # of a stage's function, by name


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
        self._translation = translation = plan.config.translation
        self._systems = plan.config.systems
        self._work = plan.results / "work"
        self.languages = translation.languages
        self.domains = {"source": translation.source_domain, "target": translation.target_domain}
        self.given = Path(translation.model).expanduser() if translation.model else None
        self._size = translation.transformer.size
        if self.given:
            self._size = self._check_given(self.given)
            del self.domains["source"]
        if not plan.synthetic:
            self._expect_files()

    # Text

    def reading(self, domain: str) -> Arguments:
        return {
            "domain": self._config.domains[domain].changed(note=""),
            "languages": self.languages,
            "held_out": self._translation.held_out,
            "seed": self._config.data_seed,
        }

    def paths(self, domain: str) -> dict[str, str]:
        names = self._config.domains[domain].files(self.languages)
        return {name: self._resources.path(name) for name in names}

    def tokenizer_model(self, code: str) -> list[str]:
        return [self._resources.path(name) for name in self._model_names(code)]

    def inputs(self) -> list[str]:
        models = [path for code in self.languages for path in self.tokenizer_model(code)]
        texts = [path for domain in self.domains.values() for path in self.paths(domain).values()]
        return sorted({*models, *texts})

    def tokenizer(self, code: str) -> str:
        return self._given_side(code) if self.given else f"{self._work}/tokenizers/{code}"

    def text(self, role: str) -> str:
        return f"{self._work}/domains/{self.domains[role]}/text"

    def tokens(self, role: str, code: str) -> str:
        return f"{self._work}/domains/{self.domains[role]}/tokens/{code}"

    # Vocabularies

    def units(self, name: str, level: str, code: str) -> str:
        """The folder with a system's vocabulary."""
        system = self._systems[name]
        if self.is_adapted(name) and system.projection == "none":
            return self.units(BASE, level, code)
        if name == BASE and self.given:
            return self._given_side(code)
        text = system.trains_on.removeprefix("source_then_")
        size = getattr(self._translation.vocabulary.changed(**system.vocabulary), level)
        return f"{self._work}/units/{text}.{level}.{size}/{code}"

    def learning_units(self, text: str, code: str) -> Arguments:
        half = self.languages.index(code) if self._translation.raw_text == "halves" else None
        return {
            "halves": [half if role == "target" else None for role in roles(text)],
            "tags": _TAGS if text == "both" and code == self.languages[1] else [],
            "cbow": self._translation.cbow,
            "dimensions": self._size,
            "seed": self._config.data_seed,
        }

    # Models

    def roles(self, name: str) -> list[str]:
        """The domains of a system's training run. The last gives its dev set."""
        return roles(self._systems[name].trains_on.removeprefix("source_then_"))

    def tags(self, name: str) -> list[str]:
        return _TAGS if self._systems[name].trains_on == "both" else []

    def is_adapted(self, name: str) -> bool:
        return self._systems[name].trains_on == "source_then_target"

    def needs_links(self, name: str) -> bool:
        return needs_links(self._systems[name].projection)

    def training(self, name: str) -> Training:
        return self._translation.training_of(self._systems[name])

    def rates(self, name: str) -> list[str]:
        """The rates that get a trial."""
        rates = self.training(name).learning_rates
        return [f"{rate:.10g}" for rate in rates] if len(rates) > 1 else []

    def encoding(self, name: str, pairs: str) -> Arguments:
        count = None if pairs == "all" else int(pairs)
        return {
            "pairs": [count if role == "target" else None for role in self.roles(name)],
            "tags": self.tags(name),
            "max_tokens": self._translation.max_tokens,
            "phrase_aligner": self._config.aligner if self._systems[name].phrases else None,
            "seed": self._config.data_seed,
        }

    def base_weights(self, level: str, seed: str) -> str:
        if self.given:
            return str(self.given / WEIGHTS)
        return f"{self._work.parent}/translation/{BASE}/{level}/0/seed{seed}/{WEIGHTS}"

    def cell(self, name: str, level: str, seed: int, pairs: int | None = None) -> Cell:
        count = str(pairs or self._translation.pairs or "all")
        return Cell(name, level, count if "target" in self.roles(name) else "0", seed)

    def levels(self, table: str) -> list[str]:
        settings = getattr(self._config, table)
        return list(settings.levels) if table == "table3" else [settings.level]

    def cells(self, table: str, levels: list[str] | None = None) -> list[Cell]:
        """The models behind table3, figure3 or projections, at its levels or at these."""
        sizes = self._config.figure3.pairs if table == "figure3" else [None]
        cells = (
            self.cell(name, level, seed, pairs)
            for name in getattr(self._config, table).systems
            for level in levels or self.levels(table)
            for pairs in sizes
            for seed in self._config.seeds
            if level == "subword" or self._systems[name].projection != "fvt"
        )
        return list(dict.fromkeys(cells))

    def provenance(self, table: str) -> Arguments:
        config = self._config
        keys = ("data_seed", "seeds", "synthetic_verses", "aligner", "translation", table)
        return {key: getattr(config, key) for key in keys} | {
            "domains": {name: config.domains[name] for name in self.domains.values()},
            "systems": {name: self._systems[name] for name in getattr(config, table).systems},
        }

    def _expect_files(self) -> None:
        for domain in map(self._config.domains.__getitem__, self.domains.values()):
            for file in domain.files(self.languages):
                self._resources.expect(file, domain.note)
        for code in self.languages:
            for file in self._model_names(code):
                self._resources.expect(file, "")

    def _given_side(self, code: str) -> str:
        assert self.given
        return str(self.given / SIDES[self.languages.index(code)])

    def _model_names(self, code: str) -> list[str]:
        text = self._translation.text_of(code)
        needed = text.tokenizer in NEED_A_MODEL and not self.given
        return [text.tokenizer_model] if needed and text.tokenizer_model else []

    def _check_given(self, folder: Path) -> int:
        """Returns the model's size."""
        manifest, where = open_folder(folder), ["translation", "model"]
        if is_pretrained(manifest):
            raise ConfigError(where, "this is a published model. Use `lexbridge adapt` for it.")
        if (manifest["languages"], [manifest["level"]]) != (self.languages, self.levels("table3")):
            fit = f"`languages: {manifest['languages']}` and `levels: [{manifest['level']}]`"
            raise ConfigError(where, f"this model needs {fit}.")
        for name in self._config.table3.systems:
            if name != BASE and "source" in self.roles(name):
                problem = f"`{name}` needs the source domain's text, which `model` stands in for."
                raise ConfigError(["table3", "systems"], problem)
        return manifest["architecture"]["size"]


def roles(text: str) -> list[str]:
    return ["source", "target"] if text == "both" else [text]
