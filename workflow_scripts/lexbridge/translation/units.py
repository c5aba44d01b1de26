"""What a model reads and writes in one language: words or subword pieces, and their vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from lexbridge.atomic import write_text
from lexbridge.corpus.pieces import WORD_START, parse_pieces
from lexbridge.corpus.sentences import Vocabulary

VOCABULARY, PIECES, CBOW = "vocabulary.tsv", "pieces.model", "cbow.safetensors"


@dataclass(frozen=True)
class Units:
    vocabulary: Vocabulary
    pieces: bytes | None = None  # a SentencePiece model; without one, the units are words

    @classmethod
    def load(cls, folder: Path) -> Self:
        pieces = folder / PIECES
        vocabulary = Vocabulary.from_text((folder / VOCABULARY).read_bytes().decode())
        return cls(vocabulary, pieces.read_bytes() if pieces.exists() else None)

    def save(self, folder: Path) -> None:
        write_text(folder / VOCABULARY, self.vocabulary.to_text())
        if self.pieces:
            (folder / PIECES).write_bytes(self.pieces)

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
