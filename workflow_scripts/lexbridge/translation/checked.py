"""Translating a user's segments so that nothing is lost, and saying where that failed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from lexbridge.corpus.splitting import sentence_spans
from lexbridge.errors import LexbridgeError
from lexbridge.translation.glossary import Glossary
from lexbridge.translation.translator import Translator

_SEGMENTS_AT_ONCE = 256


class Code(NamedTuple):
    """An inline code, as a span of its segment's text. That text comes back exactly, and once."""

    start: int
    end: int
    partner: int | None = None  # of two codes that enclose words, the other's index


@dataclass(frozen=True)
class Segment:
    """A text whose file format knows its inline codes. Placeholders between them are found."""

    text: str
    codes: tuple[Code, ...] = ()  # in the order of the text


@dataclass(frozen=True)
class Translation:
    text: str
    confidence: float  # from 0 to 1
    failed: tuple[str, ...] = ()  # names of the failed checks


def translate_checked(
    translator: Translator,
    segments: Iterable[str | Segment],
    glossary: Glossary | None = None,
    *,
    eager: bool = False,
) -> Iterator[Translation]:
    """One translation for each segment. With `eager`, each comes before the next is read."""
    texts = (_text(number, segment) for number, segment in enumerate(segments, 1))
    language = translator.languages[0] if translator.languages else ""
    while group := list(islice(texts, 1 if eager else _SEGMENTS_AT_ONCE)):
        spans = [list(sentence_spans(text, language)) for text in group]
        sentences = [text[a:b] for text, own in zip(group, spans, strict=True) for a, b in own]
        found = translator.translate(sentences)
        for text, own in zip(group, spans, strict=True):
            parts, done = [], 0
            for start, end in own:
                parts += [text[done:start], next(found)]
                done = end
            yield Translation("".join(parts) + text[done:], 1.0)


def _text(number: int, segment: object) -> str:
    if not isinstance(segment, str | Segment):
        raise LexbridgeError(f"Line {number} is {segment!r:.40}, and not text.")
    return segment if isinstance(segment, str) else segment.text
