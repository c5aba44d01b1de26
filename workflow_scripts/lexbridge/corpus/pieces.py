"""Learning subword pieces with SentencePiece."""

import io
import logging
import math
import tempfile
from collections import Counter
from itertools import accumulate
from pathlib import Path
from typing import Any

from lexbridge.atomic import write_lines
from lexbridge.errors import LexbridgeError

log = logging.getLogger(__name__)

WORD_START = "\u2581"
_COVERAGE = 0.9995  # the share of the text's characters that must be pieces
_SMALL_ALPHABET = 1000  # characters, which are all kept
_SPARE_PIECES = 50
# SentencePiece holds each word as often as it is counted, at about 14 bytes for each byte of text.
_MOST_WORDS = 1_000_000
_MOST_BYTES = 150_000_000


def learn_pieces(words: Counter[str], size: int, *, quiet: bool = False) -> bytes:
    """A unigram SentencePiece model of about `size` pieces, or as near as the text allows."""
    import sentencepiece

    sample = thinned(words, _MOST_BYTES)
    coverage, least = _alphabet(sample)
    if size < least and not quiet:
        log.warning("%d pieces are too few for the text's characters: using %d", size, least)
    whole = max(0, min(size // 10, size - least))  # pieces set aside for whole words
    model = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        counts = Path(folder) / "counts"
        write_lines(counts, (f"{word}\t{n}" for word, n in sample.items()))
        try:
            sentencepiece.SentencePieceTrainer.train(
                input=str(counts),
                input_format="tsv",
                model_writer=model,
                vocab_size=max(size - whole, least),
                hard_vocab_limit=False,
                character_coverage=coverage,
                normalization_rule_name="identity",
                add_dummy_prefix=True,
                num_threads=1,
                minloglevel=2,
            )
        except RuntimeError as error:
            raise LexbridgeError(f"SentencePiece can't learn from this text: {error}") from error
    return _with_whole_words(model.getvalue(), words, whole)


def thinned(words: Counter[str], most_bytes: int) -> dict[str, int]:
    """The commonest words, with counts scaled down to a text of about `most_bytes`, if it is more.

    Counts are rounded up, so that no rare word's characters are lost.
    """
    common = words.most_common(_MOST_WORDS)
    total = sum(n * len((WORD_START + word).encode()) for word, n in common)
    share = most_bytes / max(total, most_bytes)
    return {word: math.ceil(n * share) for word, n in common}


def parse_pieces(model: bytes) -> Any:
    """A SentencePiece model's protocol buffer."""
    from sentencepiece import sentencepiece_model_pb2

    return sentencepiece_model_pb2.ModelProto.FromString(model)  # type: ignore[attr-defined]


def _alphabet(words: dict[str, int]) -> tuple[float, int]:
    """The share of the text's characters that become pieces, and the fewest pieces that takes."""
    characters: Counter[str] = Counter()
    for word, count in words.items():
        for character in WORD_START + word:
            characters[character] += count
    coverage = _COVERAGE if len(characters) > _SMALL_ALPHABET else 1.0
    running = list(accumulate(sorted(characters.values(), reverse=True)))
    return coverage, sum(total < coverage * running[-1] for total in running) + _SPARE_PIECES


def _with_whole_words(model: bytes, words: Counter[str], count: int) -> bytes:
    """Add as pieces the `count` words that the model splits at the greatest cost in tokens.

    SentencePiece only considers a word as a piece if some longer word begins with it. Leaving out
    the others, such as "also", makes sentences about a tenth longer.
    """
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_proto=model)
    costs: Counter[str] = Counter()
    for word, n in words.most_common(20 * count):
        ids = processor.encode(word)
        new = processor.is_unknown(processor.piece_to_id(WORD_START + word))
        if new and n > 1 and processor.unk_id() not in ids and WORD_START not in word:
            costs[word] = n * (len(ids) - 1)
    parsed, total = parse_pieces(model), words.total()
    for word, _ in costs.most_common(count):
        parsed.pieces.add(piece=WORD_START + word, score=math.log(words[word] / total))
    parsed.trainer_spec.ClearField("input")  # a scratch file's name
    return parsed.SerializeToString()
