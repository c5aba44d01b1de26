"""Translating with a published model's tokenizer and its CTranslate2 copy."""

import json
import re
from pathlib import Path
from typing import Any

from lexbridge.corpus.text import UNSPACED, close_gaps
from lexbridge.translation.folder import HUGGINGFACE
from lexbridge.translation.pretrained.direction import with_prefix
from lexbridge.translation.pretrained.export import MARIAN_START
from lexbridge.translation.pretrained.model import open_tokenizer
from lexbridge.translation.pretrained.tokenizer import token_ids
from lexbridge.translation.translator import Translator

_WORD = re.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})\S)+")
# Where a long line is cut: after a sentence, or else between words, or else anywhere.
_CUTS = [re.compile(r"(?<=[.!?])\s|(?<=[。！？])."), re.compile(r"\s"), re.compile(r"(?<=.).")]


class PretrainedTranslator(Translator):
    def words(self, side: int, sentence: str) -> list[str]:
        return _WORD.findall(sentence)

    def spell(self, side: int, word: str) -> list[str] | None:
        text = {"text_target" if side else "text": word}
        ids = self._tokenizer(**text, add_special_tokens=False).input_ids
        return None if self._tokenizer.unk_token_id in ids else [self._tokens[n] for n in ids]

    def _open(self, folder: Path, manifest: dict[str, Any]) -> None:
        self._tokenizer = open_tokenizer(str(folder / HUGGINGFACE))
        self._ids = token_ids(self._tokenizer)
        self._prefix = self._decoding.get("prefix", manifest["prefix"])
        self._generation = json.loads(
            (folder / HUGGINGFACE / "generation_config.json").read_bytes()
        )
        self._is_marian = manifest["architecture"]["family"] == "marian"
        if self._is_marian:
            self._ids[MARIAN_START] = self._ids.pop(self._tokenizer.pad_token)
        self._tokens = {number: token for token, number in self._ids.items()}
        forced = self._generation.get("forced_bos_token_id")
        self._forced = [] if forced is None else [self._tokens[forced]]

    def _parts(self, sentence: str) -> list[list[str]]:
        if not sentence:
            return []
        ids = self._tokenizer(with_prefix(self._prefix, sentence)).input_ids
        if len(ids) <= self._decoding["max_tokens"] or len(sentence) == 1:
            # Marian's copy appends the end of sentence itself.
            return [[self._tokens[n] for n in ids[: -1 if self._is_marian else None]]]
        places = next(found for cut in _CUTS if (found := list(cut.finditer(sentence))))
        middle = min((place.start() for place in places), key=lambda n: abs(2 * n - len(sentence)))
        return self._parts(sentence[:middle].strip()) + self._parts(sentence[middle:].strip())

    def _search_options(self, length: int, sentences: int) -> dict[str, Any]:
        return {
            "max_decoding_length": self._generation["max_new_tokens"],
            "suppress_sequences": [[self._tokens[n]] for n in self._generation["suppress_tokens"]],
            "target_prefix": [self._forced] * sentences if self._forced else None,
        }

    def _join(self, parts: list[list[str]]) -> str:
        texts = [
            self._tokenizer.decode(
                [self._ids[token] for token in part[len(self._forced) :] if token in self._ids],
                skip_special_tokens=True,
            )
            for part in parts
        ]
        text = " ".join(" ".join(texts).split())
        return close_gaps(text) if len(parts) > 1 else text
