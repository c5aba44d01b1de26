"""One language of our Transformer: from raw sentences to words, from words to the units that the
model reads and writes, and back.
"""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from lexbridge.arrays import load_arrays, save_arrays
from lexbridge.atomic import write_json, write_text
from lexbridge.corpus.codes import base_code
from lexbridge.corpus.sentences import Vocabulary
from lexbridge.corpus.text import RULES, capitalise, close_gaps, truecase
from lexbridge.corpus.tokenizers import WORD_START, Tokenizer, copy_unpacked, parse_pieces
from lexbridge.settings.translation import TextSettings

VOCABULARY, PIECES, CBOW = "vocabulary.tsv", "pieces.model", "cbow.safetensors"

SETTINGS, MODEL, CASING = "words.json", "tokenizer.model", "truecase.json"
_GAP_OUTSIDE_LATIN = re.compile(r"(?<![A-Za-z0-9]) | (?![A-Za-z0-9])")


@dataclass(frozen=True)
class Units:
    vocabulary: Vocabulary
    pieces: bytes | None = None  # a SentencePiece model; without one, the units are words
    vectors: np.ndarray | None = field(default=None, compare=False)  # CBoW's, of a new vocabulary

    @classmethod
    def load(cls, folder: Path) -> Self:
        pieces, cbow = folder / PIECES, folder / CBOW
        return cls(
            Vocabulary.from_text((folder / VOCABULARY).read_bytes().decode()),
            pieces.read_bytes() if pieces.exists() else None,
            load_arrays(cbow)["vectors"] if cbow.exists() else None,
        )

    def save(self, folder: Path) -> None:
        write_text(folder / VOCABULARY, self.vocabulary.to_text())
        if self.pieces:
            (folder / PIECES).write_bytes(self.pieces)
        if self.vectors is not None:
            save_arrays(folder / CBOW, {"vectors": self.vectors})

    def split(self, words: Sequence[str]) -> list[str]:
        if not self.pieces:
            return list(words)
        # OPUS-MT models with several target languages are told which by a first token, >>deu<<.
        tag = [w for w in words[:1] if w.startswith(">>") and w in self.vocabulary]
        return tag + self._processor.encode(" ".join(words[len(tag) :]), out_type=str)

    def join(self, units: Sequence[str]) -> list[str]:
        return "".join(units).replace(WORD_START, " ").split() if self.pieces else list(units)

    def covers(self, word: str) -> bool:
        return all(unit in self.vocabulary for unit in self.split([word]))

    def is_piece(self, unit: str) -> bool:
        """False for a run of characters that SentencePiece left out, and passes on whole."""
        return not self._processor.is_unknown(self._processor.piece_to_id(unit))

    def respell(self, unit: str) -> list[str]:
        """Another vocabulary's piece, in these pieces. One from inside a word stays inside."""
        inside = not unit.startswith(WORD_START)
        processor = self._inner_processor if inside else self._processor
        return processor.encode(unit.replace(WORD_START, " ").strip(), out_type=str)

    @cached_property
    def _processor(self) -> Any:
        import sentencepiece

        return sentencepiece.SentencePieceProcessor(model_proto=self.pieces)

    @cached_property
    def _inner_processor(self) -> Any:
        from sentencepiece import SentencePieceProcessor

        assert self.pieces
        model = parse_pieces(self.pieces)
        model.normalizer_spec.add_dummy_prefix = False
        return SentencePieceProcessor(model_proto=model.SerializeToString())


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
        return Tokenizer(
            self.tokenizer, self.language, model, lowercase=False, verbatim=True, rules=rules
        )

    @cached_property
    def _moses(self) -> Any:
        from sacremoses import MosesDetokenizer

        return MosesDetokenizer(lang=base_code(self.language))
