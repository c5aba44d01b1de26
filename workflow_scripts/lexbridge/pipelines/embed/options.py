"""The settings that the options of `embed` stand for."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lexbridge.errors import LexbridgeError
from lexbridge.formats.sources import Source
from lexbridge.pipelines.configuration import (
    command_config,
    data_folder,
    default_settings,
    scaled_epochs,
)
from lexbridge.settings.config import Config
from lexbridge.settings.corpus import NEED_A_MODEL

LANGUAGE_SET = "yours"
_NAMED_BY_AN_OPTION = "<option>"  # config's paths can't have braces, and a user's may


@dataclass(frozen=True)
class Options:
    sources: Mapping[str, Source]
    tokenizers: Mapping[str, str]  # NAME, or NAME:FILE
    letters: Mapping[str, str]
    keep_case: Collection[str]
    overlay: Path | None
    cores: int | None
    device: str | None

    def __post_init__(self) -> None:
        for code in {*self.tokenizers, *self.letters, *self.keep_case} - set(self.sources):
            raise LexbridgeError(f"`{code}` is not among the languages: {', '.join(self.sources)}.")

    def config(self, pairs: int | None = None, unspaced: Collection[str] = ()) -> Config:
        """Once the text is read, `pairs` scales the epochs to about the default's updates."""
        default = default_settings()
        sentences = pairs or default["split"]["train"]
        ours = {
            "languages": dict.fromkeys(default["languages"])
            | {code: self._language(code, code in unspaced) for code in self.sources},
            "language_sets": dict.fromkeys(default["language_sets"])
            | {LANGUAGE_SET: {"languages": list(self.sources), "partial": True}},
            "table1": {"sets": [LANGUAGE_SET]},
            "split": {"train": None, "dev": 200, "train_on_dev": True},
            "vocabulary": {"min_count": 1},
            "methods": {
                name: {"epochs": scaled_epochs(default["methods"][name]["epochs"], sentences)}
                for name in ("encoder_decoder", "encoder_decoder_2021", "lexbridge")
            }
            # The default rate suits a whole Bible, and is too low for a few thousand sentences.
            | {"sentence_id": {"learning_rate": 0.1, "epochs": [25, 50]}},
            "variants": {"quick": {"base": "lexbridge", "epochs": 0}},
        }
        return command_config(ours, self.overlay, self.cores, self.device)

    def sources_under(self, config: Config) -> dict[str, Source]:
        """The sources, with what the user's overlay says about reading them."""
        return {
            code: replace(source, **config.languages[code].reading.model_dump(exclude_none=True))
            for code, source in self.sources.items()
        }

    def tokenizer_model(self, code: str, config: Config) -> Path | None:
        language = config.languages[code]
        if not language.tokenizer_model or language.tokenizer not in NEED_A_MODEL:
            return None
        if language.tokenizer_model == _NAMED_BY_AN_OPTION:
            return Path(self.tokenizers[code].partition(":")[2])
        return data_folder(config) / Path(language.tokenizer_model).expanduser()

    def _language(self, code: str, unspaced: bool) -> dict[str, Any]:
        choice = self.tokenizers.get(code, "learned" if unspaced else "words")
        name, _, model = choice.partition(":")
        if name in NEED_A_MODEL and not model:
            raise LexbridgeError(f"{name} needs a model: write the tokenizer as {name}:FILE.")
        language: dict[str, Any] = {
            "corpus": _NAMED_BY_AN_OPTION,
            "tokenizer": name,
            "tokenizer_model": _NAMED_BY_AN_OPTION if model else None,
        }
        if code in self.letters:
            language["letters"] = self.letters[code]
        if code in self.keep_case:
            language["lowercase"] = False
        return language
