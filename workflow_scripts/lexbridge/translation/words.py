"""From a language's raw sentences to words, and back."""

import json
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from lexbridge.atomic import write_json
from lexbridge.corpus.codes import base_code
from lexbridge.corpus.text import RULES, capitalise, close_gaps, truecase
from lexbridge.corpus.tokenizers import Tokenizer, make_tokenizer
from lexbridge.formats.sources import copy_unpacked
from lexbridge.settings.translation import TextSettings

SETTINGS, MODEL, CASING = "words.json", "tokenizer.model", "truecase.json"
_GAP_OUTSIDE_LATIN = re.compile(r"(?<![A-Za-z0-9]) | (?![A-Za-z0-9])")


def save_tokenizer(
    folder: Path, language: str, text: TextSettings, model: Path | None = None
) -> None:
    settings = text.model_dump(exclude={"tokenizer_model"})
    write_json(folder / SETTINGS, {"language": language, **settings, "rules": RULES})
    if model:
        copy_unpacked(model, folder / MODEL)


class WordTokenizer:
    """The tokenizer saved in a folder, with the folder's truecasing if it has any."""

    def __init__(self, folder: Path, *, truecasing: bool = True) -> None:
        self._folder = folder
        self.settings: dict[str, Any] = json.loads((folder / SETTINGS).read_bytes())
        self.language: str = self.settings["language"]
        self.tokenizer: str = self.settings["tokenizer"]
        self._casing: dict[str, str] = {}
        if truecasing and (folder / CASING).exists():
            self._casing = json.loads((folder / CASING).read_bytes())

    def split(self, sentence: str) -> list[str]:
        tokens = self._tokenize(self.normalise(sentence))
        return truecase(tokens, self._casing) if self._casing else tokens

    def normalise(self, sentence: str) -> str:
        return unicodedata.normalize("NFKC", sentence) if self.settings["nfkc"] else sentence

    def join(self, words: Sequence[str]) -> str:
        if self.settings["truecase"]:
            words = capitalise(words)
        if self.tokenizer == "none":
            return " ".join(words)
        if self.tokenizer == "kytea":
            return _GAP_OUTSIDE_LATIN.sub("", " ".join(words))
        return close_gaps(self._moses.detokenize(list(words), unescape=False))

    @cached_property
    def _tokenize(self) -> Tokenizer:
        model, rules = self._folder / MODEL, self.settings.get("rules", 1)
        return make_tokenizer(
            self.tokenizer, self.language, model, lowercase=False, verbatim=True, rules=rules
        )

    @cached_property
    def _moses(self) -> Any:
        from sacremoses import MosesDetokenizer

        return MosesDetokenizer(lang=base_code(self.language))
