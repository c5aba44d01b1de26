"""Running text cut into sentences, in any script."""

from dataclasses import dataclass

import sentencex

from lexbridge.corpus.codes import base_code


@dataclass(frozen=True)
class Sentence:
    text: str
    ref: str  # leads back to the file, and to the paragraph or cue
    paragraph: int
    seconds: tuple[float, float] | None = None  # when a subtitle appears and goes


def split_sentences(text: str, language: str) -> list[str]:
    """The sentences of a paragraph. Only the white space between them is left out."""
    pieces = sentencex.segment(base_code(language), text)
    return [piece.strip() for piece in pieces if piece.strip()]
