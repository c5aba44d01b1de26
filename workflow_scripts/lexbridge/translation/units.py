"""What a model reads and writes in one language: words or subword pieces, and their vocabulary."""

import io
import logging
import math
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

from lexbridge.atomic import write_lines, write_text
from lexbridge.errors import LexbridgeError
from lexbridge.text.vocabulary import Vocabulary

log = logging.getLogger(__name__)

VOCABULARY, PIECES, CBOW = "vocabulary.tsv", "pieces.model", "cbow.safetensors"
WORD_START = "\u2581"
_COVERAGE = 0.9995  # the share of the text's characters that must be pieces
_MOST_WORDS = 1_000_000  # bounds the memory that learning pieces takes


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
        processor = Units(self.vocabulary, self.pieces)._processor
        processor.override_normalizer_spec(add_dummy_prefix=False)
        return processor


def learn_pieces(words: Counter[str], size: int) -> bytes:
    """A unigram SentencePiece model of about `size` pieces, or as near as the text allows."""
    import sentencepiece

    characters: Counter[str] = Counter()
    for word, count in words.items():
        for character in WORD_START + word:
            characters[character] += count
    running = list(accumulate(sorted(characters.values(), reverse=True)))
    coverage = _COVERAGE if len(characters) > 1000 else 1.0  # a small alphabet is kept whole
    least = sum(total < coverage * running[-1] for total in running) + 50
    if size < least:
        log.warning("%d pieces are too few for the text's characters: using %d", size, least)
    model, whole = io.BytesIO(), max(0, min(size // 10, size - least))
    with tempfile.TemporaryDirectory() as folder:
        counts = Path(folder) / "counts"
        write_lines(counts, (f"{word}\t{n}" for word, n in words.most_common(_MOST_WORDS)))
        try:
            sentencepiece.SentencePieceTrainer.train(
                input=str(counts),
                input_format="tsv",
                model_writer=model,
                vocab_size=max(size - whole, least),
                hard_vocab_limit=False,
                character_coverage=coverage,
                normalization_rule_name="identity",
                num_threads=1,
                minloglevel=2,
            )
        except RuntimeError as error:
            raise LexbridgeError(f"SentencePiece can't learn from this text: {error}") from error
    return _with_whole_words(model.getvalue(), words, whole)


def _with_whole_words(model: bytes, words: Counter[str], count: int) -> bytes:
    """Add as pieces the `count` words that the model splits at the greatest cost in tokens.

    SentencePiece never considers a word that begins no longer word, such as "also" or a comma,
    which makes sentences about a tenth longer.
    """
    from sentencepiece import SentencePieceProcessor, sentencepiece_model_pb2

    processor = SentencePieceProcessor(model_proto=model)
    costs: Counter[str] = Counter()
    for word, n in words.most_common(20 * count):
        ids = processor.encode(word)
        new = processor.is_unknown(processor.piece_to_id(WORD_START + word))
        if new and n > 1 and processor.unk_id() not in ids and WORD_START not in word:
            costs[word] = n * (len(ids) - 1)
    parsed, total = sentencepiece_model_pb2.ModelProto.FromString(model), words.total()
    for word, _ in costs.most_common(count):
        parsed.pieces.add(piece=WORD_START + word, score=math.log(words[word] / total))
    parsed.trainer_spec.ClearField("input")  # a scratch file's name
    return parsed.SerializeToString()
